package com.aparapi.internal.engine;

import java.util.concurrent.RecursiveAction;

/** Spreads work on a pool's members over the cores, if there is enough of it. */
final class Slices extends RecursiveAction {
    private static final long serialVersionUID = 1;
    /** Positions whose data stays in a core's cache. */
    private static final int SLICE = 1 << 15;

    /** Implemented by classes, since a program's first lambda costs it tens of milliseconds. */
    interface Work {
        void doMembers(int from, int to);
    }

    private final transient Pool pool;
    private final transient Work work;
    private final int from;
    private final int to;

    private Slices(Pool pool, Work work, int from, int to) {
        this.pool = pool;
        this.work = work;
        this.from = from;
        this.to = to;
    }

    static void run(Pool pool, int from, int to, Work work) {
        if (to - from < 2 || pool.start(to) - pool.start(from) <= SLICE) {
            work.doMembers(from, to);
        } else {
            int middle = (from + to) >>> 1;
            invokeAll(new Slices(pool, work, from, middle), new Slices(pool, work, middle, to));
        }
    }

    @Override
    protected void compute() {
        run(pool, from, to, work);
    }
}
