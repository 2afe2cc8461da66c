package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/**
 * Finds out whether one entry point, at one size, is faster as bytecode than compiled. It may be, if it does little for
 * each of many objects: compiled code works on copies of their fields, and only the JVM's can use them in place.
 *
 * <p>Time spent on copying earns credit, which pays for trying Java threads, whose first runs are slow. They stay in
 * use for as long as they have not lost it, and compiled code is timed again ever more rarely.
 */
final class BytecodeTrial {
    /** Java threads take about this long to do nothing. */
    private static final long LEAST_NANOS = 3_000;
    private static final long FIRST_STAKE_NANOS = 20_000_000;
    private static final int GROWTH = 4;

    /** By entry point, and then by the bit length of the work. */
    private static final ClassValue<ConcurrentMap<String, BytecodeTrial[]>> ALL = new ClassValue<>() {
        @Override
        protected ConcurrentMap<String, BytecodeTrial[]> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private long credit;
    private long stake = FIRST_STAKE_NANOS;
    private long compiledNanos;
    private boolean prefersBytecode;
    private long bytecodeRuns;
    private long nextTiming = GROWTH;

    /** Null if there is none. */
    static BytecodeTrial find(Kernel kernel, String entry, Range range, int passes) {
        BytecodeTrial[] trials = ALL.get(kernel.getClass()).get(entry);
        return trials == null ? null : trials[sizeClass(range, passes)];
    }

    /** Notes a compiled execute. `avoidable` is the part of it that Java threads would not have needed. */
    static void afterCompiled(Kernel kernel, String entry, Range range, int passes, long nanos, long avoidable) {
        BytecodeTrial trial = find(kernel, entry, range, passes);
        boolean isPromising = nanos > LEAST_NANOS && avoidable > nanos / 2;
        if (trial == null && isPromising && !hasOwnClone(kernel)) {
            ConcurrentMap<String, BytecodeTrial[]> entries = ALL.get(kernel.getClass());
            entries.putIfAbsent(entry, new BytecodeTrial[Long.SIZE + 1]);
            entries.get(entry)[sizeClass(range, passes)] = new BytecodeTrial();
        } else if (trial != null) {
            trial.afterCompiled(nanos, isPromising ? avoidable : 0);
        }
    }

    private static int sizeClass(Range range, int passes) {
        return Long.numberOfLeadingZeros(
                (long) range.getGlobalSize(0) * range.getGlobalSize(1) * range.getGlobalSize(2) * passes);
    }

    /** Java threads would call it. */
    private static boolean hasOwnClone(Kernel kernel) {
        return DeviceChoice.overrides(kernel.getClass(), "clone");
    }

    private synchronized void afterCompiled(long nanos, long earned) {
        compiledNanos = nanos;
        credit = earned == 0 ? 0 : Math.min(stake, credit + earned);
        prefersBytecode = earned > 0 && (prefersBytecode || credit == stake);
    }

    synchronized boolean picksBytecode() {
        if (prefersBytecode && bytecodeRuns >= nextTiming) {
            nextTiming *= GROWTH;
            return false;
        }
        return prefersBytecode;
    }

    synchronized void afterBytecode(long nanos) {
        bytecodeRuns++;
        credit = Math.min(stake, credit + compiledNanos - nanos);
        if (credit < 0) {
            prefersBytecode = false;
            credit = 0;
            stake *= 2;
        }
    }
}
