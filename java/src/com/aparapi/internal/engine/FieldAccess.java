package com.aparapi.internal.engine;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Reads and writes one field in many objects, with a number as its bits. Reflection is faster than JNI at it. */
final class FieldAccess {
    private enum Way { REFLECTION, NATIVE, ATOMIC_INTEGER, ATOMIC_LONG }

    final Field field;
    private final char type;
    private final boolean isStatic;
    private final Way way;

    FieldAccess(Field field) {
        this.field = field;
        type = PrimitiveArrays.letterOf(field.getType());
        isStatic = Modifier.isStatic(field.getModifiers());
        if (field.getDeclaringClass() == AtomicInteger.class) {
            way = Way.ATOMIC_INTEGER;
        } else if (field.getDeclaringClass() == AtomicLong.class) {
            way = Way.ATOMIC_LONG;
        } else {
            boolean isOpen = field.getDeclaringClass().getModule()
                    .isOpen(field.getDeclaringClass().getPackageName(), FieldAccess.class.getModule());
            way = isOpen && field.getDeclaringClass().getClassLoader() != null && field.trySetAccessible()
                    ? Way.REFLECTION : Way.NATIVE;
        }
    }

    Object readReference(Object holder) {
        try {
            return way == Way.NATIVE ? Native.readReference(field, holder) : field.get(holder);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Copies the field of each holder in a range to the same place in an array. */
    void gather(Object[] holders, int from, int to, Object values) {
        try {
            for (int i = from; i < to; i++) {
                PrimitiveArrays.set(values, type, i, read(holders[i]));
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The reverse, but for the values that are as in `before`, which may be null. */
    void scatter(Object[] holders, int from, int to, Object values, Object before) {
        try {
            for (int i = from; i < to; i++) {
                long bits = PrimitiveArrays.get(values, type, i);
                if (before == null || bits != PrimitiveArrays.get(before, type, i)) {
                    write(holders[i], bits);
                }
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private long read(Object holder) throws IllegalAccessException {
        if (way == Way.ATOMIC_INTEGER) {
            return ((AtomicInteger) holder).get();
        }
        if (way != Way.REFLECTION) {
            return way == Way.NATIVE ? Native.readNumber(field, type, isStatic, holder) : ((AtomicLong) holder).get();
        }
        switch (type) {
            case 'Z': return field.getBoolean(holder) ? 1 : 0;
            case 'F': return Float.floatToRawIntBits(field.getFloat(holder));
            case 'D': return Double.doubleToRawLongBits(field.getDouble(holder));
            default: return field.getLong(holder);
        }
    }

    private void write(Object holder, long bits) throws IllegalAccessException {
        if (way == Way.ATOMIC_INTEGER) {
            ((AtomicInteger) holder).lazySet((int) bits);
        } else if (way == Way.ATOMIC_LONG) {
            ((AtomicLong) holder).lazySet(bits);
        } else if (way == Way.NATIVE) {
            Native.writeNumber(field, type, isStatic, holder, bits);
        } else {
            reflect(holder, bits);
        }
    }

    private void reflect(Object holder, long bits) throws IllegalAccessException {
        switch (type) {
            case 'Z':
                field.setBoolean(holder, bits != 0);
                break;
            case 'B':
                field.setByte(holder, (byte) bits);
                break;
            case 'C':
                field.setChar(holder, (char) bits);
                break;
            case 'S':
                field.setShort(holder, (short) bits);
                break;
            case 'I':
                field.setInt(holder, (int) bits);
                break;
            case 'F':
                field.setFloat(holder, Float.intBitsToFloat((int) bits));
                break;
            case 'D':
                field.setDouble(holder, Double.longBitsToDouble(bits));
                break;
            default:
                field.setLong(holder, bits);
        }
    }
}
