package com.aparapi.internal.threads;

import com.aparapi.Kernel;
import com.aparapi.internal.engine.ClassCopier;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;

/**
 * Each entry point has {@linkplain ClassCopier a copy of this class}, whose call has therefore one target. The JIT
 * compiler inlines that, and treats the whole as a loop that the program had written.
 */
public final class DirectItemLoop extends ItemLoop {
    /** Null for {@code run}. */
    private static final MethodHandle ENTRY;

    static {
        try {
            Method method = (Method) ClassCopier.constantOf(DirectItemLoop.class);
            ENTRY = method == null ? null
                    : MethodHandles.lookup().unreflect(method).asType(MethodType.methodType(void.class, Kernel.class));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    public DirectItemLoop() {
        super(null);
    }

    @Override
    protected void run(Kernel kernel, int firstX, int endX, int firstY, int endY, int z) throws Throwable {
        for (int y = firstY; y < endY; y++) {
            for (int x = firstX; x < endX; x++) {
                kernel.getKernelState().place(x, y, z);
                if (ENTRY == null) {
                    kernel.run();
                } else {
                    ENTRY.invokeExact(kernel);
                }
            }
        }
    }
}
