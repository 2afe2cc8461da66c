package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/**
 * Finds out whether one entry point of a class, at one size, is faster as bytecode than compiled.
 *
 * <p>Once compiled executes have spent enough on what bytecode would avoid, that gets a stake, which pays for its slow
 * first runs. It stays in use for as long as it has not lost the stake, and compiled code is timed again ever more
 * rarely. After a loss the wait grows faster than the stake, so lost trials take an ever smaller share of the time.
 *
 * <p>Threads use it with no lock, since a lost update can only delay or hasten a change.
 */
final class BytecodeTrial {
    private static final long FIRST_WAIT_NANOS = 16_000_000;
    private static final long FIRST_STAKE_NANOS = 16_000_000;
    /** Until the JVM has compiled the loop, threads would contend for its counters, and take its compiler's core. */
    private static final long LONE_NANOS = 10_000_000;
    private static final int GROWTH = 4;

    /** By entry point, and then by size. */
    private static final ClassValue<ConcurrentMap<String, BytecodeTrial[]>> ALL = new ClassValue<>() {
        @Override
        protected ConcurrentMap<String, BytecodeTrial[]> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private int losses;
    private long avoidableNanos;
    private long compiledNanos;
    /** What is left of the stake. Not positive while compiled code is in use. */
    private long credit;
    private long bytecodeNanos;
    private long bytecodeRuns;
    private long nextTiming;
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

    /** Returns whether that starts a turn of bytecode. */
    boolean afterCompiled(long nanos, long avoidable) {
        // One that follows bytecode finds the caches cold, and any may be interrupted.
        compiledNanos = compiledNanos == 0 ? nanos : Math.min(nanos, compiledNanos + compiledNanos / 8);
        if (credit > 0 || !isPromising(nanos, avoidable)) {
            return false;
        }
        avoidableNanos += Math.min(compiledNanos, avoidable);
        if (isOver || avoidableNanos < FIRST_WAIT_NANOS << 2 * losses) {
            return false;
        }
        avoidableNanos = 0;
        credit = stake();
        bytecodeRuns = 0;
        nextTiming = GROWTH;
        return true;
    }

    boolean picksBytecode() {
        if (credit > 0 && bytecodeRuns >= nextTiming) {
            nextTiming *= GROWTH;
            return false;
        }
        return credit > 0;
    }

    /** Returns whether that ends its turn. */
    boolean afterBytecode(long nanos) {
        bytecodeNanos += nanos;
        bytecodeRuns++;
        credit = Math.min(stake(), credit + compiledNanos - nanos);
        losses += credit > 0 ? 0 : 1;
        return credit <= 0;
    }

    /** Leaves it to compiled code for good. */
    void end() {
        isOver = true;
        credit = 0;
    }

    private long stake() {
        return FIRST_STAKE_NANOS << losses;
    }
}
