package com.aparapi.internal.threads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.internal.kernel.KernelRunner;

/** Runs items on the calling thread, and on the kernel object itself rather than on copies. */
public final class InPlaceLaunch {
    private InPlaceLaunch() { }

    /** A {@link Kernel.Entry} is tied to that object. */
    public static void run(Kernel kernel, Kernel.Entry entry, Range range) {
        Kernel.KernelState state = kernel.getKernelState();
        state.setRange(range);
        try {
            for (int x = 0; x < range.getGlobalSize(0); x++) {
                for (int y = 0; y < range.getGlobalSize(1); y++) {
                    for (int z = 0; z < range.getGlobalSize(2); z++) {
                        state.place(x, y, z);
                        entry.run();
                    }
                }
            }
        } catch (RuntimeException e) {
            throw JavaLaunch.failureOf(kernel, e);
        } finally {
            state.leave();
        }
    }

    /** For an entry point that is known to have no barrier, and to store nothing in the kernel object. */
    public static void run(Kernel kernel, KernelRunner runner, ItemLoop loop, Range range, int passes) {
        Kernel.KernelState state = kernel.getKernelState();
        Range hostsRange = state.getRange();
        int hostsPass = state.getPassId();
        state.setRange(range);
        try {
            for (int pass = 0; pass < passes && runner.startPass(pass); pass++) {
                state.setPassId(pass);
                for (int z = 0; z < range.getGlobalSize(2); z++) {
                    loop.run(kernel, 0, range.getGlobalSize(0), 0, range.getGlobalSize(1), z);
                }
            }
        } catch (Throwable e) {
            throw JavaLaunch.failureOf(kernel, e);
        } finally {
            state.leave();
            state.setRange(hostsRange);
            state.setPassId(hostsPass);
        }
    }
}
