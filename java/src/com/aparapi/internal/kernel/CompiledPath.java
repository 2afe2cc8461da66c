package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.internal.engine.EngineException;
import com.aparapi.internal.engine.EngineKernel;
import com.aparapi.internal.threads.ScratchArrays;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** One kernel's dealings with the engine, and whether the engine or Java threads have its current data. */
final class CompiledPath {
    final EngineKernel engine = new EngineKernel();

    private final Kernel kernel;
    private final BytecodePath bytecode;
    private final int[] sizes = new int[6];
    /** Those that have run since the engine took the data over. */
    private final List<String> entries = new ArrayList<>();
    /** Explicit mode can be left at any time, but entered only before the first run. */
    private boolean hasRunImplicitly;
    private volatile boolean keepsArrays;
    /** Bytecode has proved unable to run what the engine declines. */
    private boolean insists;
    private Way lastWay;

    private enum Way { COMPILED, BYTECODE_ON_TRIAL, BYTECODE_INSTEAD }

    CompiledPath(Kernel kernel, KernelRunner runner) {
        this.kernel = kernel;
        bytecode = new BytecodePath(kernel, runner, engine);
    }

    /** Returns the nanoseconds that went into compiling. */
    long execute(String entry, Range range, int passes, Device device, boolean explicit) throws EngineException {
        boolean keeps = explicit && !hasRunImplicitly;
        if (keeps == keepsArrays && bytecode.takeTurn(entry, range, passes, device)) {
            lastWay = Way.BYTECODE_ON_TRIAL;
            return 0;
        }
        for (int d = 0; d < 3; d++) {
            sizes[d] = range.getGlobalSize(d);
            sizes[3 + d] = range.getLocalSize(d);
        }
        if (keepsArrays && !keeps) {
            engine.fetchAll();
        }
        if (keeps != keepsArrays) {
            keepsArrays = keeps;
        }
        hasRunImplicitly = !keeps;
        long compileNanos = launch(entry, passes, device);
        if (!entries.contains(entry)) {
            entries.add(entry);
        }
        lastWay = engine.hasDeclined() ? Way.BYTECODE_INSTEAD : Way.COMPILED;
        if (engine.hasDeclined() && !bytecode.runInstead(entry, range, passes)) {
            insists = true;
            compileNanos += execute(entry, range, passes, device, explicit);
        }
        return compileNanos;
    }

    /** Follows each execute that has not failed, with its time, or 0 if that included compiling. */
    void learn(String entry, Range range, int passes, Device device, long nanos) {
        if (lastWay == Way.COMPILED) {
            bytecode.afterCompiled(entry, range, passes, device, nanos);
        } else if (lastWay == Way.BYTECODE_ON_TRIAL) {
            bytecode.afterTurn(entry, nanos);
        }
    }

    /** Where the last execute ran. */
    Device lastDevice() {
        return lastWay == Way.BYTECODE_ON_TRIAL ? EngineDevices.cpu() : EngineDevices.named(engine.lastDevice());
    }

    /** Data that does not fit on a GPU stays on the CPU, unless WEFT_DEVICE insists. */
    private long launch(String entry, int passes, Device device) throws EngineException {
        try {
            return engine.execute(kernel, entry, EngineDevices.nameOf(device), sizes, passes, keepsArrays, !insists);
        } catch (EngineException e) {
            Device cpu = EngineDevices.actual(EngineDevices.cpu());
            boolean lacksMemory = e.reason() == EngineException.Reason.MEMORY;
            if (!lacksMemory || engine.lastDevice() == null
                    || cpu.equals(EngineDevices.named(engine.lastDevice()))) {
                throw e;
            }
            String name = kernel.getClass().getName();
            Fallback.warnOnce(name + " memory", name + ": " + e.getMessage() + "; running on the CPU instead");
            return launch(entry, passes, cpu);
        }
    }

    /** Even before the first run, which tells the engine that the program moves an array of objects itself. */
    void put(Object array, int offset, int count) {
        if (!hasRunImplicitly) {
            engine.put(array, offset, count);
        }
    }

    void get(Object array, int offset, int count) {
        try {
            if (keepsArrays) {
                engine.get(array, offset, count);
            }
        } catch (EngineException e) {
            throw EngineDevices.failure(e);
        }
    }

    /** Brings back all that is on a device, for Java threads to continue from. */
    void handOver(ScratchArrays scratch) {
        try {
            engine.fetchAll();
            scratch.takeFrom(engine);
        } catch (EngineException e) {
            throw EngineDevices.failure(e);
        }
        keepsArrays = false;
        entries.clear();
        bytecode.forget();
    }

    void cleanUpArrays() {
        try {
            List<Field> fields = new ArrayList<>();
            for (String entry : entries) {
                fields.addAll(engine.compile(kernel, entry).arrayFields);
            }
            for (Field field : fields) {
                if (!Modifier.isFinal(field.getModifiers())) {
                    field.setAccessible(true);
                    field.set(kernel, Array.newInstance(field.getType().getComponentType(), 1));
                }
            }
        } catch (EngineException | IllegalAccessException e) {
            throw new IllegalStateException("cannot clean up the arrays of " + kernel.getClass().getName(), e);
        }
    }
}
