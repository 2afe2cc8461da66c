package com.aparapi.internal.threads;

import com.aparapi.Kernel;
import com.aparapi.internal.engine.EngineException;
import com.aparapi.internal.engine.EngineKernel;
import com.aparapi.internal.threads.KernelLayout.ArrayField;
import java.util.HashMap;
import java.util.Map;

/** The contents of a kernel's {@code @Scratch} fields while Java threads are its device. */
public final class ScratchArrays {
    private final Kernel kernel;
    private final Map<ArrayField, Object> contents = new HashMap<>();

    public ScratchArrays(Kernel kernel) {
        this.kernel = kernel;
    }

    /** Continues from what compiled entry points have left. */
    public void takeFrom(EngineKernel engine) throws EngineException {
        for (ArrayField array : KernelLayout.of(kernel).scratchArrays) {
            Object mine = contentsOf(array);
            if (mine != null) {
                engine.readScratch(array.field, mine);
            }
        }
    }

    public void giveTo(EngineKernel engine) {
        for (ArrayField array : KernelLayout.of(kernel).scratchArrays) {
            Object mine = contentsOf(array);
            if (mine != null) {
                engine.writeScratch(array.field, mine);
            }
        }
    }

    void installIn(Kernel copy) {
        for (ArrayField array : KernelLayout.of(kernel).scratchArrays) {
            array.replace(copy, contentsOf(array));
        }
    }

    /** Zeros at first, and again whenever the field's length, or that of its rows, changes. */
    private Object contentsOf(ArrayField array) {
        Object model = array.get(kernel);
        if (model == null || !array.isReplaceable) {
            return model;
        }
        Object mine = contents.get(array);
        if (!ZeroArrays.isLike(mine, model)) {
            mine = ZeroArrays.like(model);
            contents.put(array, mine);
        }
        return mine;
    }
}
