package com.aparapi.internal.engine;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Arrays of any primitive type, which is named by its descriptor's letter. An element travels as its bits. */
public final class PrimitiveArrays {
    private static final List<Class<?>> TYPES = List.of(
            boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class);

    private PrimitiveArrays() { }

    /** L for a reference. */
    public static char letterOf(Class<?> type) {
        return "LZBCSIJFD".charAt(TYPES.indexOf(type) + 1);
    }

    static int sizeOf(Class<?> type) {
        return "11224848".charAt(TYPES.indexOf(type)) - '0';
    }

    public static long get(Object array, char type, int index) {
        switch (type) {
            case 'Z': return ((boolean[]) array)[index] ? 1 : 0;
            case 'B': return ((byte[]) array)[index];
            case 'C': return ((char[]) array)[index];
            case 'S': return ((short[]) array)[index];
            case 'I': return ((int[]) array)[index];
            case 'F': return Float.floatToRawIntBits(((float[]) array)[index]);
            case 'D': return Double.doubleToRawLongBits(((double[]) array)[index]);
            default: return ((long[]) array)[index];
        }
    }

    public static void set(Object array, char type, int index, long bits) {
        switch (type) {
            case 'Z':
                ((boolean[]) array)[index] = bits != 0;
                break;
            case 'B':
                ((byte[]) array)[index] = (byte) bits;
                break;
            case 'C':
                ((char[]) array)[index] = (char) bits;
                break;
            case 'S':
                ((short[]) array)[index] = (short) bits;
                break;
            case 'I':
                ((int[]) array)[index] = (int) bits;
                break;
            case 'F':
                ((float[]) array)[index] = Float.intBitsToFloat((int) bits);
                break;
            case 'D':
                ((double[]) array)[index] = Double.longBitsToDouble(bits);
                break;
            default:
                ((long[]) array)[index] = bits;
        }
    }

    /** Whether two arrays of one type differ in a range. */
    static boolean differ(Object a, Object b, char type, int from, int to) {
        switch (type) {
            case 'Z': return Arrays.mismatch((boolean[]) a, from, to, (boolean[]) b, from, to) >= 0;
            case 'B': return Arrays.mismatch((byte[]) a, from, to, (byte[]) b, from, to) >= 0;
            case 'C': return Arrays.mismatch((char[]) a, from, to, (char[]) b, from, to) >= 0;
            case 'S': return Arrays.mismatch((short[]) a, from, to, (short[]) b, from, to) >= 0;
            case 'I': return Arrays.mismatch((int[]) a, from, to, (int[]) b, from, to) >= 0;
            case 'F': return Arrays.mismatch((float[]) a, from, to, (float[]) b, from, to) >= 0;
            case 'D': return Arrays.mismatch((double[]) a, from, to, (double[]) b, from, to) >= 0;
            default: return Arrays.mismatch((long[]) a, from, to, (long[]) b, from, to) >= 0;
        }
    }

    /**
     * Stores in a row those of the values from `start` on that differ from `before`. Other threads may be writing its
     * other elements. The commonest types have loops of their own, for speed.
     */
    static void copyChanges(Object values, Object before, char type, int start, Object row) {
        if (type == 'I') {
            copyChanges((int[]) values, (int[]) before, start, (int[]) row);
        } else if (type == 'F') {
            copyChanges((float[]) values, (float[]) before, start, (float[]) row);
        } else if (type == 'D') {
            copyChanges((double[]) values, (double[]) before, start, (double[]) row);
        } else {
            for (int i = 0, length = Array.getLength(row); i < length; i++) {
                long bits = get(values, type, start + i);
                if (bits != get(before, type, start + i)) {
                    set(row, type, i, bits);
                }
            }
        }
    }

    private static void copyChanges(int[] values, int[] before, int start, int[] row) {
        for (int i = 0; i < row.length; i++) {
            if (values[start + i] != before[start + i]) {
                row[i] = values[start + i];
            }
        }
    }

    private static void copyChanges(float[] values, float[] before, int start, float[] row) {
        for (int i = 0; i < row.length; i++) {
            if (Float.floatToRawIntBits(values[start + i]) != Float.floatToRawIntBits(before[start + i])) {
                row[i] = values[start + i];
            }
        }
    }

    private static void copyChanges(double[] values, double[] before, int start, double[] row) {
        for (int i = 0; i < row.length; i++) {
            if (Double.doubleToRawLongBits(values[start + i]) != Double.doubleToRawLongBits(before[start + i])) {
                row[i] = values[start + i];
            }
        }
    }

    // ---- Nests: arrays of any depth, of primitives or of AtomicIntegers ----

    /** Zeros, as many as the nest has innermost elements. */
    static Object flatLike(Object nest) {
        Class<?> type = nest.getClass();
        while (type.isArray()) {
            type = type.getComponentType();
        }
        return Array.newInstance(type.isPrimitive() ? type : int.class, copyNest(nest, null, 0, false));
    }

    /** Copies between a nest and a flat array from `start` on, or only counts if that is null. Returns the end. */
    static int copyNest(Object nest, Object flat, int start, boolean toFlat) {
        if (nest instanceof AtomicInteger) {
            if (flat != null && toFlat) {
                ((int[]) flat)[start] = ((AtomicInteger) nest).get();
            } else if (flat != null) {
                ((AtomicInteger) nest).set(((int[]) flat)[start]);
            }
            return start + 1;
        }
        int end = start;
        if (nest instanceof Object[]) {
            for (Object part : (Object[]) nest) {
                end = copyNest(part, flat, end, toFlat);
            }
        } else if (nest != null) {
            end += Array.getLength(nest);
            if (flat != null) {
                System.arraycopy(toFlat ? nest : flat, toFlat ? 0 : start, toFlat ? flat : nest, toFlat ? start : 0,
                        end - start);
            }
        }
        return end;
    }
}
