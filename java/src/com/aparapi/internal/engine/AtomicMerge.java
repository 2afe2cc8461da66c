package com.aparapi.internal.engine;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Writes back a launch's copy of its atomics, which other threads may have changed meanwhile. Where the kernel uses one
 * kind of operation, its effect is applied to whatever the value now is.
 */
final class AtomicMerge {
    // How a kernel changes a column: a bit for each operation in src/ir/builtins.h.
    private static final int STORE = 1 << 1;
    private static final int ADD = 1 << 4;
    private static final int MIN = 1 << 5;
    private static final int MAX = 1 << 6;
    private static final int AND = 1 << 9;
    private static final int OR = 1 << 10;
    private static final int XOR = 1 << 11;
    private static final int MERGEABLE = STORE | ADD | MIN | MAX | AND | OR | XOR;

    private AtomicMerge() { }

    static boolean canMerge(int changes) {
        return Integer.bitCount(changes) == 1 && (changes & MERGEABLE) != 0;
    }

    /**
     * With no `before`, stores every value. False if some atomic was changed by both sides in ways that do not add up;
     * it then keeps the other thread's value.
     */
    static boolean scatter(Object[] atomics, int from, int to, Object values, Object before, int changes) {
        char type = values instanceof int[] ? 'I' : 'J';
        boolean isReconciled = true;
        for (int i = from; i < to; i++) {
            long after = PrimitiveArrays.get(values, type, i);
            long old = before == null ? ~after : PrimitiveArrays.get(before, type, i);
            if (after != old && (before == null || changes == STORE)) {
                store(atomics[i], after);
            } else if (after != old) {
                isReconciled &= merge(atomics[i], old, after, changes);
            }
        }
        return isReconciled;
    }

    private static boolean merge(Object atomic, long before, long after, int changes) {
        long expected = before;
        long found = exchange(atomic, expected, after);
        while (found != expected && canMerge(changes)) {
            expected = found;
            found = exchange(atomic, expected, apply(changes, before, after, expected));
        }
        return found == expected;
    }

    /** Does to `now` what turned `before` into `after`. */
    private static long apply(int operation, long before, long after, long now) {
        switch (operation) {
            case ADD: return now + after - before;
            case MIN: return Math.min(now, after);
            case MAX: return Math.max(now, after);
            case AND: return now & (after | ~before);
            case OR: return now | after & ~before;
            default: return now ^ after ^ before;
        }
    }

    static long exchange(Object atomic, long expected, long value) {
        return atomic instanceof AtomicInteger
                ? ((AtomicInteger) atomic).compareAndExchange((int) expected, (int) value)
                : ((AtomicLong) atomic).compareAndExchange(expected, value);
    }

    private static void store(Object atomic, long value) {
        if (atomic instanceof AtomicInteger) {
            ((AtomicInteger) atomic).lazySet((int) value);
        } else {
            ((AtomicLong) atomic).lazySet(value);
        }
    }
}
