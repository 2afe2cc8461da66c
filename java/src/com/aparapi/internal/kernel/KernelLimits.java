package com.aparapi.internal.kernel;

import com.aparapi.internal.engine.EngineDevice;
import com.aparapi.internal.engine.EngineKernel;

/** The answers to a kernel's queries about one device. */
public final class KernelLimits {
    static final KernelLimits ON_JAVA = new KernelLimits(0, 1, 0, 0);

    /** A warp on a GPU, and a whole number of vectors on any CPU. */
    private static final int LANES = 32;

    public final int maxGroupSize;
    public final int groupSizeMultiple;
    public final long localBytes;
    public final long privateBytes;

    private KernelLimits(int maxGroupSize, int groupSizeMultiple, long localBytes, long privateBytes) {
        this.maxGroupSize = maxGroupSize;
        this.groupSizeMultiple = groupSizeMultiple;
        this.localBytes = localBytes;
        this.privateBytes = privateBytes;
    }

    KernelLimits(EngineKernel.Needs needs) {
        this(EngineDevice.MAX_GROUP_SIZE, LANES, needs.localBytes, needs.privateBytes);
    }
}
