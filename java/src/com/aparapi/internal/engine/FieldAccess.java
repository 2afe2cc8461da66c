package com.aparapi.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Reads and writes one field in many objects, with a number as its bits. Reflection is faster than JNI at it, and
 * {@link DirectLoops} faster still, once they have been made.
 */
final class FieldAccess implements FieldLoops {
    /** Reflection takes about as long for these as it takes to make direct loops, and for the JVM to compile them. */
    private static final int VISITS_WORTH_DIRECT_LOOPS = 1 << 22;

    private enum Way { REFLECTION, NATIVE, ATOMIC_INTEGER, ATOMIC_LONG }

    final Field field;
    private final char type;
    private final boolean isStatic;
    private final Way way;
    private final AtomicLong visits = new AtomicLong();
    private volatile FieldLoops direct;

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

    /** Of an AtomicInteger or an AtomicLong, which {@link AtomicMerge} writes. */
    boolean isAtomic() {
        return way == Way.ATOMIC_INTEGER || way == Way.ATOMIC_LONG;
    }

    /** Null while there are none. */
    private FieldLoops directLoops(int count) {
        if (direct == null && way == Way.REFLECTION && !isStatic) {
            long earlier = visits.getAndAdd(count);
            if (earlier < VISITS_WORTH_DIRECT_LOOPS && earlier + count >= VISITS_WORTH_DIRECT_LOOPS) {
                direct = makeDirectLoops();
            }
        }
        return direct;
    }

    private FieldLoops makeDirectLoops() {
        try {
            VarHandle handle = MethodHandles.privateLookupIn(field.getDeclaringClass(), MethodHandles.lookup())
                    .unreflectVarHandle(field);
            return ClassCopier.instantiate(DirectLoops.class, FieldLoops.class, handle);
        } catch (IllegalAccessException e) {
            return null; // its module is open to ours, but not read by it
        }
    }

    @Override
    public void gather(Object[] holders, int from, int to, Object values) {
        if (directLoops(to - from) != null) {
            direct.gather(holders, from, to, values);
            return;
        }
        try {
            for (int i = from; i < to; i++) {
                PrimitiveArrays.set(values, type, i, read(holders[i]));
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void scatter(Object[] holders, int from, int to, Object values, Object before) {
        if (directLoops(to - from) != null) {
            direct.scatter(holders, from, to, values, before);
            return;
        }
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

    @Override
    public boolean holds(Object[] holders, int from, int to, Object[] references) {
        if (directLoops(to - from) != null) {
            return direct.holds(holders, from, to, references);
        }
        int i = from;
        while (i < to && readReference(holders[i]) == references[i]) {
            i++;
        }
        return i == to;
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
        if (way == Way.NATIVE) {
            Native.writeNumber(field, type, isStatic, holder, bits);
            return;
        }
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
