package com.aparapi.internal.kernel;

import com.aparapi.Config;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Tells the user that a kernel will not run compiled. Logging is slow to start, so no other class touches it. */
final class Fallback {
    private static final boolean IS_ERROR = "error".equals(System.getenv("WEFT_FALLBACK"));
    private static final Set<String> ANNOUNCED = ConcurrentHashMap.newKeySet();
    private static final Logger LOGGER = Logger.getLogger(Config.getLoggerName());

    static {
        String level = System.getProperty(Config.getLoggerName());
        try {
            if (level != null) {
                LOGGER.setLevel(Level.parse(level.toUpperCase(Locale.ROOT)));
            }
        } catch (IllegalArgumentException e) {
            warn("the property " + Config.getLoggerName() + " names no level: " + level);
        }
    }

    private Fallback() { }

    /**
     * Warns once for each topic.
     *
     * @throws IllegalStateException every time instead, under WEFT_FALLBACK=error
     */
    static void announce(String topic, String problem, Throwable cause) {
        if (IS_ERROR) {
            throw new IllegalStateException(problem + " (and WEFT_FALLBACK=error forbids Java threads)", cause);
        }
        warnOnce(topic, problem + "; running as plain Java instead");
    }

    static void warnOnce(String topic, String message) {
        if (ANNOUNCED.add(topic)) {
            warn(message);
        }
    }

    static void warn(String message) {
        LOGGER.logp(Level.WARNING, "Weft", null, message);
    }
}
