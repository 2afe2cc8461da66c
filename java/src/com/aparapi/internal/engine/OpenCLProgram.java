package com.aparapi.internal.engine;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Hand-written OpenCL C, built by a driver. It is freed by {@link #dispose}, or once it is collected. */
public final class OpenCLProgram {
    /** How an argument reaches a kernel. The native library knows these by their order. */
    public enum Passing { VALUE, LOCAL, IN, IN_OUT }

    /** One parameter of a kernel. */
    public static final class Parameter {
        final Passing passing;
        final int elementBytes;

        public Parameter(Passing passing, int elementBytes) {
            this.passing = passing;
            this.elementBytes = elementBytes;
        }
    }

    private static final Cleaner CLEANER = Cleaner.create();

    private final long handle;
    private final Cleaner.Cleanable cleanable;

    /** Builds it for the OpenCL device that is most like the named one. */
    public OpenCLProgram(String deviceName, String source) throws EngineException {
        Engine.requireLibrary();
        long built = Native.buildOpenCL(Native.findDevice(deviceName).handle, source.getBytes(StandardCharsets.UTF_8));
        handle = built;
        cleanable = CLEANER.register(this, () -> Native.freeOpenCL(built));
    }

    /** The range is its dimensions, three sizes and three local sizes. Each value is a Number or an array. */
    public void run(String kernel, int[] range, List<Parameter> parameters, Object[] values) throws EngineException {
        long[] layout = new long[3 * values.length];
        for (int i = 0; i < values.length; i++) {
            Parameter parameter = parameters.get(i);
            layout[3 * i] = parameter.passing.ordinal();
            if (parameter.passing == Passing.VALUE) {
                layout[3 * i + 1] = parameter.elementBytes;
                layout[3 * i + 2] = bitsOf((Number) values[i]);
            } else if (values[i] != null) {
                layout[3 * i + 1] = (long) parameter.elementBytes * Array.getLength(values[i]);
            }
        }
        try {
            Native.runOpenCL(handle, kernel, range, layout, values);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** No run may be under way, or follow. */
    public void dispose() {
        cleanable.clean();
    }

    /** For the native library. */
    static void show(String generatedSource) {
        System.out.println(generatedSource);
    }

    private static long bitsOf(Number number) {
        if (number instanceof Float) {
            return Float.floatToRawIntBits(number.floatValue());
        }
        return number instanceof Double ? Double.doubleToRawLongBits(number.doubleValue()) : number.longValue();
    }
}
