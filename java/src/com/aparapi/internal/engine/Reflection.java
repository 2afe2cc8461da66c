package com.aparapi.internal.engine;

import com.aparapi.internal.kernel.MemorySpace;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicReference;

/**
 * What the translator asks about classes. Names are spelled as in class files. The message of an exception from here
 * is the construct that keeps a kernel from being compiled.
 */
final class Reflection {
    /** An initializer runs when the kernel is translated, but fails only where a work item reaches it. */
    private static final class FailedInitializers extends ClassValue<AtomicReference<Error>> {
        static final FailedInitializers ALL = new FailedInitializers();

        @Override
        protected AtomicReference<Error> computeValue(Class<?> type) {
            return new AtomicReference<>();
        }
    }

    private Reflection() { }

    static Class<?> findClass(Class<?> from, String name) throws ClassNotFoundException {
        String dotted = name.replace('/', '.');
        try {
            return Class.forName(dotted, false, from.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            throw new ClassNotFoundException("a use of " + dotted + ", which cannot be loaded", e);
        }
    }

    static String nameOf(Class<?> type) {
        return type.getName().replace('.', '/');
    }

    static byte[] readClass(Class<?> type) throws IOException {
        try (InputStream in = openResource(type, nameOf(type) + ".class")) {
            if (in == null) {
                throw new IOException(
                        "a use of " + type.getName() + ", whose class loader does not give its class file");
            }
            return in.readAllBytes();
        }
    }

    /** From the class's own loader, and only then from its parents, which may have another class of that name. */
    static InputStream openResource(Class<?> type, String name) throws IOException {
        InputStream own = type.getModule().getResourceAsStream(name);
        return own != null ? own : type.getResourceAsStream("/" + name);
    }

    static boolean initialize(Class<?> type) {
        try {
            Class.forName(type.getName(), true, type.getClassLoader());
        } catch (ClassNotFoundException hidden) {
            return true; // it has instances, or nothing could have named it
        } catch (VirtualMachineError e) {
            throw e;
        } catch (Error e) {
            FailedInitializers.ALL.get(type).compareAndSet(null, e);
            return false;
        }
        return true;
    }

    /** As in Java: the initializer's own failure once, and from then on a missing class. */
    static Error failureToInitialize(Class<?> type) {
        Error later = new NoClassDefFoundError("Could not initialize class " + type.getName());
        Error first = FailedInitializers.ALL.get(type).getAndSet(later);
        return first == null || first instanceof NoClassDefFoundError ? later : first;
    }

    static int[] readSpace(Field field) {
        try {
            MemorySpace space = MemorySpace.of(field);
            return new int[] {space.kind.ordinal(), space.privateLength, space.groupMultiplier, space.groupDivisor};
        } catch (IllegalStateException e) {
            throw new IllegalStateException("a wrong declaration: " + e.getMessage(), e);
        }
    }
}
