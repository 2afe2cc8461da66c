package com.aparapi.internal.engine;

/** A device of the engine. The limits are the same on all of them. */
public final class EngineDevice {
    public static final int MAX_GROUP_SIZE = 1024;
    public static final int MAX_LOCAL_BYTES = 48 * 1024;

    /** As WEFT_DEVICE spells it: "cpu", "cuda:0", "cpu+cuda:0". */
    public final String id;

    public final String name;
    public final boolean isGpu;
    public final int computeUnits;
    public final long memoryBytes;

    final long handle;
    final boolean isAuto;
    final boolean isCpu;

    EngineDevice(long handle, String id, String name, boolean isGpu, int computeUnits, long memoryBytes) {
        this.handle = handle;
        this.id = id;
        this.isAuto = "auto".equals(id);
        this.isCpu = "cpu".equals(id);
        this.name = name;
        this.isGpu = isGpu;
        this.computeUnits = computeUnits;
        this.memoryBytes = memoryBytes;
    }

    /** Whether both are one GPU, as CUDA and OpenCL may each see it. */
    public boolean isSameCard(EngineDevice other) {
        return isGpu && other.isGpu && Native.areOneCard(handle, other.handle);
    }
}
