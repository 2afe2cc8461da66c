package com.aparapi.internal.threads;

import com.aparapi.Kernel;
import com.aparapi.internal.engine.ClassCopier;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/** Calls one entry point of one kernel class for each item of a rectangle. This class does it by reflection. */
public class ItemLoop {
    private static final ClassValue<ConcurrentMap<String, ItemLoop>> ALL = new ClassValue<>() {
        @Override
        protected ConcurrentMap<String, ItemLoop> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    public final Class<? extends Kernel> kernelClass;
    public final Method entry;

    protected ItemLoop(Class<? extends Kernel> kernelClass, Method entry) {
        this.kernelClass = kernelClass;
        this.entry = entry;
    }

    /** The entry point is null for {@code run}. */
    public static ItemLoop of(Kernel kernel, Method entry) {
        ConcurrentMap<String, ItemLoop> loops = ALL.get(kernel.getClass());
        String name = entry == null ? "run" : entry.getName();
        if (!loops.containsKey(name)) {
            ItemLoop reflective = new ItemLoop(kernel.getClass(), entry != null ? entry : runMethod());
            ItemLoop direct = ClassCopier.instantiate(DirectItemLoop.class, ItemLoop.class, reflective);
            loops.putIfAbsent(name, direct != null ? direct : reflective);
        }
        return loops.get(name);
    }

    private static Method runMethod() {
        try {
            return Kernel.class.getMethod("run");
        } catch (NoSuchMethodException impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** Throws whatever an item does, and leaves the kernel's state at the last item that was begun. */
    protected void run(Kernel kernel, int firstX, int endX, int firstY, int endY, int z) throws Throwable {
        try {
            for (int y = firstY; y < endY; y++) {
                for (int x = firstX; x < endX; x++) {
                    kernel.getKernelState().place(x, y, z);
                    entry.invoke(kernel);
                }
            }
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
