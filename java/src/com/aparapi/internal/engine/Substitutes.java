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

    private static boolean all(int count, IntPredicate test) {
        int i = 0;
        while (i < count && test.test(i)) {
            i++;
        }
        return i == count;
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
