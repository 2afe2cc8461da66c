package com.aparapi.internal.threads;

import com.aparapi.Kernel;
import com.aparapi.Range;

/** Runs a {@link Kernel.Entry}, which is tied to the kernel object itself and so cannot run on copies. */
public final class InPlaceLaunch {
    private InPlaceLaunch() { }

    public static void run(Kernel kernel, Kernel.Entry entry, Range range) {
        Kernel.KernelState state = kernel.getKernelState();
        state.setRange(range);
        try {
            for (int x = 0; x < range.getGlobalSize(0); x++) {
                for (int y = 0; y < range.getGlobalSize(1); y++) {
                    for (int z = 0; z < range.getGlobalSize(2); z++) {
                        Item.place(state, x, y, z);
                        entry.run();
                    }
                }
            }
        } catch (RuntimeException e) {
            throw JavaLaunch.failureOf(kernel, e);
        }
    }
}
