package com.aparapi.internal.engine;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

/**
 * Each field has {@linkplain ClassCopier a copy of this class}, whose handles are therefore constants, which the JIT
 * compiler turns into plain loads and stores. The field is accessible, and not static.
 */
public final class DirectLoops implements FieldLoops {
    private static final Field FIELD = (Field) ClassCopier.constantOf(DirectLoops.class);
    private static final char TYPE = PrimitiveArrays.letterOf(FIELD.getType());
    /** From a holder to a reference; or, for a number, from a holder to an array and an index. */
    private static final MethodHandle READ;
    /** Takes a holder, an array and an index. */
    private static final MethodHandle WRITE;

    static {
        try {
            Class<?> array = Array.newInstance(FIELD.getType(), 0).getClass();
            MethodHandle getter = MethodHandles.lookup().unreflectGetter(FIELD);
            READ = TYPE == 'L' ? getter.asType(MethodType.genericMethodType(1))
                    : MethodHandles.collectArguments(MethodHandles.arrayElementSetter(array), 2, getter)
                            .asType(MethodType.methodType(void.class, Object.class, int.class, Object.class));
            WRITE = TYPE == 'L' || Modifier.isFinal(FIELD.getModifiers()) ? null
                    : MethodHandles.collectArguments(MethodHandles.lookup().unreflectSetter(FIELD), 1,
                            MethodHandles.arrayElementGetter(array))
                            .asType(MethodType.methodType(void.class, Object.class, Object.class, int.class));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void gather(Object[] holders, int from, int to, Object values) {
        try {
            for (int i = from; i < to; i++) {
                READ.invokeExact(values, i, holders[i]);
            }
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void scatter(Object[] holders, int from, int to, Object values, Object before) {
        try {
            for (int i = from; i < to; i++) {
                if (before == null || PrimitiveArrays.get(values, TYPE, i) != PrimitiveArrays.get(before, TYPE, i)) {
                    WRITE.invokeExact(holders[i], values, i);
                }
            }
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public boolean holds(Object[] holders, int from, int to, Object[] references) {
        try {
            int i = from;
            while (i < to && (Object) READ.invokeExact(holders[i]) == references[i]) {
                i++;
            }
            return i == to;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
