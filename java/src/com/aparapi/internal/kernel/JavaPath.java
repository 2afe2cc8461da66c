package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.internal.threads.ItemLoop;
import com.aparapi.internal.threads.JavaLaunch;
import com.aparapi.internal.threads.ScratchArrays;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** Runs one kernel on the {@link JavaDevice}s. It exists while they have the kernel's current data. */
final class JavaPath {
    final ScratchArrays scratch;

    private final Kernel kernel;
    private final KernelRunner runner;

    JavaPath(Kernel kernel, KernelRunner runner) {
        this.kernel = kernel;
        this.runner = runner;
        scratch = new ScratchArrays(kernel);
    }

    /** Null for {@code run}, which needs no reflection. */
    static Method findEntry(Kernel kernel, String name) {
        if ("run".equals(name)) {
            return null;
        }
        try {
            Method method = kernel.getClass().getMethod(name);
            if (method.getReturnType() == void.class && !Modifier.isStatic(method.getModifiers())
                    && !method.getDeclaringClass().isAssignableFrom(Kernel.class)) {
                method.setAccessible(true);
                return method;
            }
        } catch (NoSuchMethodException e) {
            throw noSuchEntry(kernel, name);
        }
        throw noSuchEntry(kernel, name);
    }

    static ItemLoop loopFor(Kernel kernel, String name) {
        return ItemLoop.of(kernel, findEntry(kernel, name));
    }

    void execute(String entry, Range range, int passes, Device device) {
        if (device == JavaDevice.ALTERNATIVE_ALGORITHM) {
            for (int pass = 0; pass < passes && runner.startPass(pass); pass++) {
                kernel.executeFallbackAlgorithm(range, pass);
            }
        } else if (device == JavaDevice.SEQUENTIAL) {
            new JavaLaunch(kernel, runner, loopFor(kernel, entry), withSingleItems(range), scratch)
                    .runSequentially(passes);
        } else {
            new JavaLaunch(kernel, runner, loopFor(kernel, entry), range, scratch).runOnPool(passes);
        }
    }

    private static Range withSingleItems(Range range) {
        if (range.getWorkGroupSize() == 1) {
            return range;
        }
        if (!range.isLocalIsDerived()) {
            throw new IllegalStateException("sequential execution needs groups of one item, but the range is " + range);
        }
        Range single = Range.create3D(range.getGlobalSize(0), range.getGlobalSize(1), range.getGlobalSize(2), 1, 1, 1);
        single.setDims(range.getDims());
        return single;
    }

    private static IllegalArgumentException noSuchEntry(Kernel kernel, String name) {
        return new IllegalArgumentException(
                kernel.getClass().getName() + " has no entry point public void " + name + "()");
    }
}
