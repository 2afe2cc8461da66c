package com.aparapi.internal.engine;

import com.aparapi.internal.parallel.Crew;
import com.aparapi.internal.parallel.Shares;
import java.util.Arrays;

/**
 * Spreads work on a pool's members over the cores, if there is enough of it. A fork-join pool would not do: its thread
 * runs other tasks of the program's while it waits, and one of those may execute the same kernel.
 */
final class Slices implements Runnable, Shares.Taker {
    /** The positions that are worth a thread. */
    private static final int SHARE = 1 << 14;
    /** Objects that stay in a core's first cache while one field after another is moved. */
    private static final int BLOCK = 512;

    /** Implemented by classes, since a program's first lambda costs it tens of milliseconds. */
    interface Work {
        boolean doMembers(int from, int to);
    }

    // An instance is one thread's part.
    private final Work work;
    private final int firstMember;
    private final Shares shares;
    private final int number;
    private boolean isTrue = true;
    private Throwable failure;

    private Slices(Work work, int firstMember, Shares shares, int number) {
        this.work = work;
        this.firstMember = firstMember;
        this.shares = shares;
        this.number = number;
    }

    /** Does all of the work, and returns whether every part of it gave true. */
    static boolean run(Pool pool, int from, int to, Work work) {
        int threads = Math.min(to - from, (pool.start(to) - pool.start(from) - 1) / SHARE + 1);
        if (threads < 2) {
            return doBlocks(work, from, to);
        }
        // A field's first use waits for its class's initializer, which this thread may be running.
        boolean isTrue = work.doMembers(from, from + 1);
        Slices[] parts = new Slices[Math.min(threads, Engine.threadCount())];
        Shares shares = new Shares(to - from - 1, parts.length, Shares.MOST_CHUNKS);
        for (int i = 0; i < parts.length; i++) {
            parts[i] = new Slices(work, from + 1, shares, i);
        }
        new Crew(true).share(Arrays.asList(parts));
        for (Slices part : parts) {
            isTrue &= part.outcome();
        }
        return isTrue;
    }

    private static boolean doBlocks(Work work, int from, int to) {
        boolean isTrue = true;
        for (int start = from; start < to; start += BLOCK) {
            isTrue &= work.doMembers(start, Math.min(start + BLOCK, to));
        }
        return isTrue;
    }

    @Override
    public void run() {
        try {
            shares.deal(number, this);
        } catch (RuntimeException | Error e) {
            failure = e;
        }
    }

    @Override
    public boolean take(long first, long end) {
        isTrue &= doBlocks(work, firstMember + (int) first, firstMember + (int) end);
        return true;
    }

    private boolean outcome() {
        if (failure instanceof Error) {
            throw (Error) failure;
        }
        if (failure != null) {
            throw (RuntimeException) failure;
        }
        return isTrue;
    }
}
