package com.aparapi.internal.engine;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Makes up the objects that {@link Explain} needs, since a translation depends on what a kernel's fields hold. The
 * kernel comes from its simplest constructor that accepts made-up arguments, and has its null fields filled. No other
 * constructor runs, since an enclosing object may be a whole application.
 */
final class StandIns {
    /** The same as the command's own made-up numbers. */
    private static final int SIDE = 256;
    private static final int SHORT_LENGTH = 4;
    /** Ends the making of linked objects. */
    private static final int DEEPEST = 4;

    private StandIns() {
    }

    static Object kernelOf(Class<?> type) throws ReflectiveOperationException {
        Constructor<?>[] constructors = type.getDeclaredConstructors();
        Arrays.sort(constructors, Comparator.comparingInt(Constructor::getParameterCount));
        Object kernel = null;
        for (int i = 0; kernel == null && i < constructors.length; i++) {
            kernel = tryConstructor(constructors[i]);
        }
        if (type.getEnclosingClass() != null) {
            fillFields(null, type.getEnclosingClass(), 0);
        }
        return filled(kernel == null ? Native.allocate(type) : kernel, 0);
    }

    /** Null if it throws. */
    private static Object tryConstructor(Constructor<?> constructor) throws ReflectiveOperationException {
        Class<?>[] types = constructor.getParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            arguments[i] = make(types[i], 1);
        }
        constructor.setAccessible(true);
        try {
            return constructor.newInstance(arguments);
        } catch (InvocationTargetException e) {
            return null;
        }
    }

    /** Null where there is no telling what to make. */
    private static Object make(Class<?> type, int depth) throws ReflectiveOperationException {
        if (type.isPrimitive()) {
            return number(type);
        }
        if (depth > DEEPEST) {
            return null;
        }
        if (type.isArray()) {
            return array(type.getComponentType(), depth);
        }
        if (type.isEnum()) {
            return Arrays.stream(type.getEnumConstants()).findFirst().orElse(null);
        }
        if (type == AtomicInteger.class) {
            return new AtomicInteger();
        }
        if (!isUsers(type) || Modifier.isAbstract(type.getModifiers())) {
            return null;
        }
        try {
            return filled(Native.allocate(type), depth);
        } catch (LinkageError e) {
            return null; // such as a window with no display, which the kernel hardly uses
        }
    }

    private static boolean isUsers(Class<?> type) {
        return type.getClassLoader() != null && !type.getName().startsWith("com.aparapi.internal.")
                && !type.getPackageName().equals("com.aparapi");
    }

    private static Object number(Class<?> type) {
        if (type == int.class || type == long.class) {
            return SIDE;
        }
        // Reflection widens a byte to the other numbers.
        return type == boolean.class ? Boolean.TRUE : type == char.class ? (Object) 'a' : (Object) (byte) 1;
    }

    private static Object array(Class<?> element, int depth) throws ReflectiveOperationException {
        Object array = Array.newInstance(element, depth <= 2 ? SIDE : SHORT_LENGTH);
        for (int i = 0; !element.isPrimitive() && i < Array.getLength(array); i++) {
            Array.set(array, i, make(element, depth + 1));
        }
        return array;
    }

    private static Object filled(Object object, int depth) throws ReflectiveOperationException {
        for (Class<?> owner = object.getClass(); isUsers(owner); owner = owner.getSuperclass()) {
            fillFields(object, owner, depth);
        }
        return object;
    }

    /** With no object, only the static ones. */
    private static void fillFields(Object object, Class<?> owner, int depth) throws ReflectiveOperationException {
        for (Field field : owner.getDeclaredFields()) {
            boolean isStatic = Modifier.isStatic(field.getModifiers());
            boolean isOpen = isStatic ? !Modifier.isFinal(field.getModifiers()) : object != null;
            if (isOpen && field.trySetAccessible() && field.get(object) == null) {
                try {
                    field.set(object, make(field.getType(), depth + 1));
                } catch (IllegalAccessException e) {
                    return; // a record's fields cannot be set
                }
            }
        }
    }
}
