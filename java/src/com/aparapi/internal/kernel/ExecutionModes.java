package com.aparapi.internal.kernel;

import com.aparapi.Config;
import com.aparapi.Kernel.EXECUTION_MODE;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/** A kernel's execution mode, and the list of those to try after it. */
public final class ExecutionModes {
    private static final List<EXECUTION_MODE> INITIAL = parse(Config.executionMode);

    private List<EXECUTION_MODE> modes = INITIAL;
    private int next;
    private volatile EXECUTION_MODE current = EXECUTION_MODE.AUTO;

    ExecutionModes() {
        advance();
    }

    ExecutionModes(ExecutionModes other) {
        modes = other.modes;
        next = other.next;
        current = other.current;
    }

    public EXECUTION_MODE current() {
        return current;
    }

    public void set(EXECUTION_MODE mode) {
        current = Objects.requireNonNull(mode, "mode");
    }

    public void setOnly(EXECUTION_MODE mode) {
        modes = List.of();
        add(mode);
    }

    /** Starts again from the head of the list. */
    public void add(EXECUTION_MODE... more) {
        Set<EXECUTION_MODE> all = new LinkedHashSet<>(modes);
        all.addAll(Arrays.asList(more));
        modes = List.copyOf(all);
        next = 0;
        advance();
    }

    public boolean hasNext() {
        return next < modes.size();
    }

    public void advance() {
        if (hasNext()) {
            current = modes.get(next++);
        }
    }

    boolean isJava() {
        return current == EXECUTION_MODE.JTP || current == EXECUTION_MODE.SEQ;
    }

    /** Moves on to the next mode that is real Java: the devices all share one compiler. */
    void leaveEngine() {
        while (!isJava()) {
            current = hasNext() ? modes.get(next++) : EXECUTION_MODE.JTP;
        }
    }

    private static List<EXECUTION_MODE> parse(String property) {
        List<EXECUTION_MODE> parsed = new ArrayList<>();
        for (String name : property == null || property.isBlank() ? new String[0] : property.split(",")) {
            try {
                parsed.add(EXECUTION_MODE.valueOf(name.trim().toUpperCase(Locale.ROOT)));
            } catch (IllegalArgumentException e) {
                Fallback.warn("ignoring \"" + name + "\" in the property com.aparapi.executionMode, which takes "
                        + Arrays.toString(EXECUTION_MODE.values()));
            }
        }
        return parsed;
    }
}
