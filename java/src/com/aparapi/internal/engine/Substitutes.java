package com.aparapi.internal.engine;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.IntPredicate;

/**
 * What the translator compiles in place of methods of the JDK whose own bytecode it cannot: those of {@code Arrays}
 * with the same signature, and the iterator of {@code List.of}. The JVM never runs them.
 */
final class Substitutes {
    private interface Pair {
        void order(int lower, int upper);
    }

    private Substitutes() { }

    static <T> Iterator<T> iterator(List<T> list) {
        return new Iterator<>() {
            private int next;

            @Override public boolean hasNext() { return next < list.size(); }

            @Override public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return list.get(next++);
            }
        };
    }

    /** Batcher's merge exchange. Its steps do not depend on the data, so the lanes of a vector stay together. */
    private static void sortBy(int from, int to, int length, Pair pair) {
        if (from > to) {
            throw new IllegalArgumentException("fromIndex(" + from + ") > toIndex(" + to + ")");
        }
        if (from < 0 || to > length) {
            throw new ArrayIndexOutOfBoundsException(from < 0 ? from : to);
        }
        int count = to - from;
        int top = count < 2 ? 0 : Integer.highestOneBit(count - 1);
        for (int bit = top; bit > 0; bit >>= 1) {
            for (int span = top; span >= bit; span >>= 1) {
                orderAll(from, count, span == top ? bit : 2 * span - bit, bit, span == top ? 0 : bit, pair);
            }
        }
    }

    /** Each element whose index has `value` in `bit`, with the one at a distance above it. */
    private static void orderAll(int from, int count, int distance, int bit, int value, Pair pair) {
        for (int i = 0; i < count - distance; i++) {
            if ((i & bit) == value) {
                pair.order(from + i, from + i + distance);
            }
        }
    }

    private static boolean all(int count, IntPredicate test) {
        int i = 0;
        while (i < count && test.test(i)) {
            i++;
        }
        return i == count;
    }

    static void sort(byte[] a) { sort(a, 0, a.length); }

    static void sort(byte[] a, int from, int to) {
        sortBy(from, to, a.length, (i, j) -> {
            byte x = a[i];
            byte y = a[j];
            a[i] = x > y ? y : x;
            a[j] = x > y ? x : y;
        });
    }

    static void sort(short[] a) { sort(a, 0, a.length); }

    static void sort(short[] a, int from, int to) {
        sortBy(from, to, a.length, (i, j) -> {
            short x = a[i];
            short y = a[j];
            a[i] = x > y ? y : x;
            a[j] = x > y ? x : y;
        });
    }

    static void sort(char[] a) { sort(a, 0, a.length); }

    static void sort(char[] a, int from, int to) {
        sortBy(from, to, a.length, (i, j) -> {
            char x = a[i];
            char y = a[j];
            a[i] = x > y ? y : x;
            a[j] = x > y ? x : y;
        });
    }

    static void sort(int[] a) { sort(a, 0, a.length); }

    static void sort(int[] a, int from, int to) {
        sortBy(from, to, a.length, (i, j) -> {
            int x = a[i];
            int y = a[j];
            a[i] = x > y ? y : x;
            a[j] = x > y ? x : y;
        });
    }

    static void sort(long[] a) { sort(a, 0, a.length); }

    static void sort(long[] a, int from, int to) {
        sortBy(from, to, a.length, (i, j) -> {
            long x = a[i];
            long y = a[j];
            a[i] = x > y ? y : x;
            a[j] = x > y ? x : y;
        });
    }

    static void sort(float[] a) { sort(a, 0, a.length); }

    static void sort(float[] a, int from, int to) {
        sortBy(from, to, a.length, (i, j) -> {
            float x = a[i];
            float y = a[j];
            a[i] = Float.compare(x, y) > 0 ? y : x;
            a[j] = Float.compare(x, y) > 0 ? x : y;
        });
    }

    static void sort(double[] a) { sort(a, 0, a.length); }

    static void sort(double[] a, int from, int to) {
        sortBy(from, to, a.length, (i, j) -> {
            double x = a[i];
            double y = a[j];
            a[i] = Double.compare(x, y) > 0 ? y : x;
            a[j] = Double.compare(x, y) > 0 ? x : y;
        });
    }

    static boolean equals(byte[] a, byte[] b) {
        return a == null || b == null ? a == null && b == null
                : a.length == b.length && all(a.length, i -> a[i] == b[i]);
    }

    static boolean equals(char[] a, char[] b) {
        return a == null || b == null ? a == null && b == null
                : a.length == b.length && all(a.length, i -> a[i] == b[i]);
    }

    static boolean equals(int[] a, int[] b) {
        return a == null || b == null ? a == null && b == null
                : a.length == b.length && all(a.length, i -> a[i] == b[i]);
    }

    static boolean equals(long[] a, long[] b) {
        return a == null || b == null ? a == null && b == null
                : a.length == b.length && all(a.length, i -> a[i] == b[i]);
    }
}
