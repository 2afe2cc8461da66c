package com.aparapi.internal.engine;

import java.util.concurrent.RecursiveAction;

/** Spreads work on a pool's members over the cores, if there is enough of it. */
final class Slices extends RecursiveAction {
    private static final long serialVersionUID = 1;
    /** The positions that are worth a task. */
    private static final int SLICE = 1 << 14;
    /** Objects that stay in a core's first cache while one field after another is moved. */
    private static final int BLOCK = 512;

    /** Implemented by classes, since a program's first lambda costs it tens of milliseconds. */
    interface Work {
        boolean doMembers(int from, int to);
    }

    private final transient Pool pool;
    private final transient Work work;
    private final int from;
    private final int to;
    private boolean isTrue;

    private Slices(Pool pool, Work work, int from, int to) {
        this.pool = pool;
        this.work = work;
        this.from = from;
        this.to = to;
    }

    /** Does all of the work, and returns whether every part of it gave true. */
    static boolean run(Pool pool, int from, int to, Work work) {
        if (to - from >= 2 && pool.start(to) - pool.start(from) > SLICE) {
            int middle = (from + to) >>> 1;
            Slices first = new Slices(pool, work, from, middle);
            Slices second = new Slices(pool, work, middle, to);
            invokeAll(first, second);
            return first.isTrue && second.isTrue;
        }
        boolean isTrue = true;
        for (int start = from; start < to; start += BLOCK) {
            isTrue &= work.doMembers(start, Math.min(start + BLOCK, to));
        }
        return isTrue;
    }

    @Override
    protected void compute() {
        isTrue = run(pool, from, to, work);
    }
}
