package com.aparapi.internal.threads;

import com.aparapi.Kernel;
import com.aparapi.internal.engine.ClassCopier;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Each entry point has {@linkplain ClassCopier a copy of this class}, whose call has therefore one target. The JIT
 * compiler inlines that, and treats the whole as a loop that the program had written.
 */
public final class DirectItemLoop extends ItemLoop {
    private static final ItemLoop MODEL = (ItemLoop) ClassCopier.constantOf(DirectItemLoop.class);
    private static final Class<? extends Kernel> KERNEL_CLASS = MODEL.kernelClass;
    /** Null for {@code run}. */
    private static final MethodHandle ENTRY;

    static {
        try {
            ENTRY = "run".equals(MODEL.entry.getName()) ? null : MethodHandles.lookup().unreflect(MODEL.entry)
                    .asType(MethodType.methodType(void.class, Kernel.class));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    public DirectItemLoop() {
        super(MODEL.kernelClass, MODEL.entry);
    }

    @Override
    protected void run(Kernel any, int firstX, int endX, int firstY, int endY, int z) throws Throwable {
        // With a cast inside the loop, the compiler would not see that the id is read where it was just stored.
        Kernel kernel = KERNEL_CLASS.cast(any);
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
