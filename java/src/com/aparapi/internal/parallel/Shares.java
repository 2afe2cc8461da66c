package com.aparapi.internal.parallel;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Deals units of work in chunks. Each worker starts with a share of its own, the same each time so that its data
 * stays in its cache, and then helps with the others'.
 */
public final class Shares {
    /** A worker, and what it does with the units from `first` up to `end`. */
    public interface Taker {
        /** False if it wants no more. */
        boolean take(long first, long end);
    }

    /** In a share: enough for the workers to end together. */
    public static final int MOST_CHUNKS = 32;

    /** Keeps the counters in different cache lines. */
    private static final int SPACING = 16;

    private final long units;
    private final int count;
    private final long chunk;
    private final AtomicLongArray taken;

    /** There is at least one unit. */
    public Shares(long units, int count, int chunksInShare) {
        this.units = units;
        this.count = count;
        chunk = (units - 1) / count / chunksInShare + 1;
        taken = new AtomicLongArray(SPACING * (count + 1));
    }

    public void deal(int worker, Taker taker) {
        for (int turn = 0; turn < count; turn++) {
            int share = (worker + turn) % count;
            int counter = SPACING * (share + 1);
            long start = startOf(share);
            long end = startOf(share + 1);
            for (long first; (first = start + taken.getAndAdd(counter, chunk)) < end;) {
                if (!taker.take(first, Math.min(first + chunk, end))) {
                    return;
                }
            }
        }
    }

    private long startOf(int share) {
        return units / count * share + Math.min(share, units % count);
    }
}
