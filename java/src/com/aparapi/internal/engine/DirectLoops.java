package com.aparapi.internal.engine;

import java.lang.invoke.VarHandle;

/**
 * Each field has {@linkplain ClassCopier a copy of this class}, whose handle is therefore a constant, which the JIT
 * compiler turns into plain loads and stores. Method handles would do too, but take longer to warm up.
 */
public final class DirectLoops implements FieldLoops {
    private static final VarHandle FIELD = (VarHandle) ClassCopier.constantOf(DirectLoops.class);
    private static final char TYPE = PrimitiveArrays.letterOf(FIELD.varType());

    @Override
    public void gather(Object[] holders, int from, int to, Object values) {
        for (int i = from; i < to; i++) {
            PrimitiveArrays.set(values, TYPE, i, read(holders[i]));
        }
    }

    @Override
    public void scatter(Object[] holders, int from, int to, Object values, Object before) {
        for (int i = from; i < to; i++) {
            long bits = PrimitiveArrays.get(values, TYPE, i);
            if (before == null || bits != PrimitiveArrays.get(before, TYPE, i)) {
                write(holders[i], bits);
            }
        }
    }

    @Override
    public boolean holds(Object[] holders, int from, int to, Object[] references) {
        int i = from;
        while (i < to && FIELD.get(holders[i]) == references[i]) {
            i++;
        }
        return i == to;
    }

    private static long read(Object holder) {
        switch (TYPE) {
            case 'Z': return (boolean) FIELD.get(holder) ? 1 : 0;
            case 'B': return (byte) FIELD.get(holder);
            case 'C': return (char) FIELD.get(holder);
            case 'S': return (short) FIELD.get(holder);
            case 'I': return (int) FIELD.get(holder);
            case 'F': return Float.floatToRawIntBits((float) FIELD.get(holder));
            case 'D': return Double.doubleToRawLongBits((double) FIELD.get(holder));
            default: return (long) FIELD.get(holder);
        }
    }

    private static void write(Object holder, long bits) {
        switch (TYPE) {
            case 'Z':
                FIELD.set(holder, bits != 0);
                break;
            case 'B':
                FIELD.set(holder, (byte) bits);
                break;
            case 'C':
                FIELD.set(holder, (char) bits);
                break;
            case 'S':
                FIELD.set(holder, (short) bits);
                break;
            case 'I':
                FIELD.set(holder, (int) bits);
                break;
            case 'F':
                FIELD.set(holder, Float.intBitsToFloat((int) bits));
                break;
            case 'D':
                FIELD.set(holder, Double.longBitsToDouble(bits));
                break;
            default:
                FIELD.set(holder, bits);
        }
    }
}
