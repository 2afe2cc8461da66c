package com.aparapi.internal.engine;

import java.io.IOException;

/**
 * Loads a class anew, with a constant for its static initializer. The JIT compiler then specializes each copy for its
 * constant, and for the classes that it alone has met. A copy is in a package of its own, and so can use only what is
 * public in the original's.
 */
public final class ClassCopier extends ClassLoader {
    private final Object constant;

    private ClassCopier(ClassLoader parent, Object constant) {
        super(parent);
        this.constant = constant;
    }

    /** An object of a new copy of the model. Null where class files or new loaders are not to be had. */
    public static <T> T instantiate(Class<? extends T> model, Class<T> supertype, Object constant) {
        try {
            byte[] bytes = Reflection.readClass(model);
            return new ClassCopier(model.getClassLoader(), constant)
                    .defineClass(model.getName(), bytes, 0, bytes.length)
                    .asSubclass(supertype).getConstructor().newInstance();
        } catch (IOException | ReflectiveOperationException | SecurityException e) {
            return null;
        }
    }

    public static Object constantOf(Class<?> copy) {
        return ((ClassCopier) copy.getClassLoader()).constant;
    }
}
