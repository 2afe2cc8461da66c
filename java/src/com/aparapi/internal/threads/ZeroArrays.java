package com.aparapi.internal.threads;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes and clears arrays of numbers or of {@link AtomicInteger}, in any number of dimensions. */
final class ZeroArrays {
    private ZeroArrays() { }

    static boolean canMake(Class<?> type) {
        return type.isArray() ? canMake(type.getComponentType()) : type.isPrimitive() || type == AtomicInteger.class;
    }

    /** Rows take their shape from the model's. The model may be null. */
    static Object make(Class<?> type, int length, Object model) {
        Object array = Array.newInstance(type.getComponentType(), length);
        if (array instanceof AtomicInteger[]) {
            Arrays.setAll((AtomicInteger[]) array, index -> new AtomicInteger());
        } else if (model instanceof Object[]) {
            for (int i = 0; i < Math.min(length, Array.getLength(model)); i++) {
                Array.set(array, i, like(Array.get(model, i)));
            }
        }
        return array;
    }

    /** Null for null. */
    static Object like(Object model) {
        return model == null ? null : make(model.getClass(), Array.getLength(model), model);
    }

    /** Goes by the first row at each level. Either may be null. */
    static boolean isLike(Object array, Object model) {
        if (array == null || model == null) {
            return array == model;
        }
        int length = Array.getLength(model);
        boolean hasRows = length > 0 && model.getClass().getComponentType().isArray();
        return Array.getLength(array) == length && (!hasRows || isLike(Array.get(array, 0), Array.get(model, 0)));
    }

    static void clear(Object array) {
        if (array instanceof int[]) {
            Arrays.fill((int[]) array, 0);
        } else if (array instanceof float[]) {
            Arrays.fill((float[]) array, 0);
        } else if (array instanceof long[]) {
            Arrays.fill((long[]) array, 0);
        } else if (array instanceof double[]) {
            Arrays.fill((double[]) array, 0);
        } else if (array instanceof byte[]) {
            Arrays.fill((byte[]) array, (byte) 0);
        } else if (array instanceof short[]) {
            Arrays.fill((short[]) array, (short) 0);
        } else if (array instanceof char[]) {
            Arrays.fill((char[]) array, (char) 0);
        } else if (array instanceof boolean[]) {
            Arrays.fill((boolean[]) array, false);
        } else if (array instanceof Object[]) {
            for (Object element : (Object[]) array) {
                clear(element);
            }
        } else if (array instanceof AtomicInteger) {
            ((AtomicInteger) array).setPlain(0);
        }
    }
}
