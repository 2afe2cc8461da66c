package com.aparapi.internal.kernel;

/** The moments of a run, in order. Weft counts all of compiling towards {@code OPENCL_COMPILED}. */
public enum ProfilingEvent {
    START, CLASS_MODEL_BUILT, INIT_JNI, OPENCL_GENERATED, OPENCL_COMPILED, PREPARE_EXECUTE, EXECUTED;

    public static String[] getStagesNames() {
        String[] names = new String[values().length];
        for (ProfilingEvent event : values()) {
            names[event.ordinal()] = event.name();
        }
        return names;
    }
}
