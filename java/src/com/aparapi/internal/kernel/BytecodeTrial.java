package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/**
 * Finds out whether one entry point of a class, at one size, is faster as bytecode than compiled.
 *
 * <p>Bytecode is slow until the JVM has compiled it, which may be at any time, so it gets many short turns. Each starts
 * with a stake, and lasts until that and any winnings are lost. Before the next, compiled executes must spend a
 * multiple of the loss on what bytecode would avoid. The multiple grows with all that has been lost, so a hopeless
 * trial takes an ever smaller share of the time. During a turn, compiled code is timed again ever more rarely.
 *
 * <p>Threads use it with no lock, since a lost update can only delay or hasten a change.
 */
final class BytecodeTrial {
    private static final long FIRST_WAIT_NANOS = 16_000_000;
    private static final long STAKE_NANOS = 3_000_000;
    /** Winnings that outlast a pause for garbage collection. */
    private static final long MOST_CREDIT_NANOS = 200_000_000;
    private static final long LOSS_FOR_A_MULTIPLE_NANOS = 6_000_000;
    private static final long LARGEST_MULTIPLE = 1000;
    /** The first run loads classes, which says nothing of its speed. */
    private static final long SET_UP_NANOS = 20_000_000;
    /** Until the JVM has compiled the loop, threads would contend for its counters, and take its compiler's core. */
    private static final long LONE_NANOS = 10_000_000;
    /** In a row, since the first finds the caches cold and the threads asleep. */
    private static final int TIMINGS = 4;
    private static final int GROWTH = 4;

    /** By entry point, and then by size. */
    private static final ClassValue<ConcurrentMap<String, BytecodeTrial[]>> ALL = new ClassValue<>() {
        @Override
        protected ConcurrentMap<String, BytecodeTrial[]> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private long waitNanos = FIRST_WAIT_NANOS;
    private long lostNanos;
    private long compiledNanos;
    /** Positive during a turn. */
    private long credit;
    private long bytecodeNanos;
    private long timingInterval;
    /** The value of bytecodeNanos at which compiled code is timed again. */
    private long nextTiming;
    private int timingsLeft;
    private boolean hasWon;
    private boolean isOver;

    /** An entry point's trials, which are null until they are needed. */
    static BytecodeTrial[] tableOf(Kernel kernel, String entry) {
        ConcurrentMap<String, BytecodeTrial[]> entries = ALL.get(kernel.getClass());
        if (!entries.containsKey(entry)) {
            entries.putIfAbsent(entry, new BytecodeTrial[Long.SIZE + 1]);
        }
        return entries.get(entry);
    }

    static int indexOf(Range range, int passes) {
        return Long.numberOfLeadingZeros(
                (long) range.getGlobalSize(0) * range.getGlobalSize(1) * range.getGlobalSize(2) * passes);
    }

    /** Whether it is worth trying to do without this part of a compiled execute. */
    static boolean isPromising(long nanos, long avoidable) {
        return avoidable > nanos / 2;
    }

    /** How much work to plan for in an execute as bytecode, by the measure of a compiled one. */
    long nanosToShare() {
        return bytecodeNanos < LONE_NANOS ? 0 : compiledNanos;
    }

    /** Whether bytecode has doubled its stake in the present turn. */
    boolean hasWon() {
        return hasWon;
    }

    void afterCompiled(long nanos, long avoidable) {
        if (credit > 0) {
            compiledNanos = Math.min(nanos, compiledNanos);
            timingsLeft--;
            return;
        }
        // An average, but for executes that were interrupted, and those from before the JVM had warmed up.
        boolean startsAgain = compiledNanos == 0 || nanos < compiledNanos / 2;
        compiledNanos += startsAgain ? nanos - compiledNanos : (Math.min(nanos, 2 * compiledNanos) - compiledNanos) / 8;
        waitNanos -= isPromising(nanos, avoidable) ? Math.min(compiledNanos, avoidable) : 0;
        if (waitNanos <= 0 && !isOver) {
            credit = STAKE_NANOS;
            timingsLeft = 0;
            timingInterval = Math.max(FIRST_WAIT_NANOS, TIMINGS * TIMINGS * compiledNanos);
            nextTiming = bytecodeNanos + timingInterval;
        }
    }

    boolean picksBytecode() {
        return credit > 0 && timingsLeft <= 0;
    }

    void afterBytecode(long nanos) {
        long counted = bytecodeNanos > 0 ? nanos : Math.max(compiledNanos, nanos - SET_UP_NANOS);
        bytecodeNanos += counted;
        if (bytecodeNanos > nextTiming) {
            timingsLeft = TIMINGS;
            timingInterval *= GROWTH;
            nextTiming = bytecodeNanos + timingInterval;
        }
        credit = Math.min(MOST_CREDIT_NANOS, credit + compiledNanos - counted);
        hasWon = credit > (hasWon ? 0 : 2 * STAKE_NANOS);
        if (credit == MOST_CREDIT_NANOS) {
            lostNanos = 0;
        } else if (credit <= 0) {
            long loss = STAKE_NANOS - credit;
            lostNanos += loss;
            waitNanos = loss * Math.min(LARGEST_MULTIPLE, 2 + lostNanos / LOSS_FOR_A_MULTIPLE_NANOS);
        }
    }

    /** Leaves it to compiled code for good. */
    void end() {
        isOver = true;
        credit = 0;
    }
}
