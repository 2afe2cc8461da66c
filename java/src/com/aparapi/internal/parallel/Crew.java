package com.aparapi.internal.parallel;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Tasks that all run at once, on threads of the one daemon pool that every kernel shares.
 *
 * <p>A task never waits for a thread, since items at a barrier wait for each other. A thread counts as idle before its
 * crew learns that it has finished, so unlike a cached executor the pool never outgrows the tasks that ran together.
 */
public final class Crew {
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(30);
    /** About what it takes to wake a thread, several times over. */
    private static final long SPIN_NANOS = 50_000;
    private static final Deque<PoolThread> IDLE = new ArrayDeque<>();
    private static final AtomicInteger THREADS_MADE = new AtomicInteger();

    private final Phaser running = new Phaser(1);
    private final long spinNanos;

    /** Threads that have a core each stay awake for a moment, since the next pass or execute may follow at once. */
    public Crew(boolean hasCoreForEach) {
        spinNanos = hasCoreForEach ? SPIN_NANOS : 0;
    }

    /** The task must not throw. */
    public void start(Runnable task) {
        PoolThread thread;
        synchronized (IDLE) {
            thread = IDLE.pollFirst();
        }
        if (thread == null) {
            thread = new PoolThread();
            thread.start();
        }
        running.register();
        thread.give(task, this);
    }

    /** Runs the first on the calling thread, and returns when all have ended. */
    public void runAll(List<? extends Runnable> tasks) {
        try {
            for (int i = 1; i < tasks.size(); i++) {
                start(tasks.get(i));
            }
            tasks.get(0).run();
        } finally {
            join();
        }
    }

    /** Waits for every task, even if interrupted. */
    public void join() {
        int phase = running.arrive();
        for (long start = System.nanoTime(); running.getPhase() == phase && System.nanoTime() - start < spinNanos;) {
            Thread.yield();
        }
        running.awaitAdvance(phase);
    }

    private static final class PoolThread extends Thread {
        private Runnable task;
        private volatile Crew owner;

        PoolThread() {
            super(null, null, "weft-java-" + THREADS_MADE.incrementAndGet(), 0, false);
            setDaemon(true);
        }

        void give(Runnable newTask, Crew newOwner) {
            setContextClassLoader(currentThread().getContextClassLoader());
            task = newTask;
            owner = newOwner;
            LockSupport.unpark(this);
        }

        @Override
        public void run() {
            for (long spinNanos = 0; awaitTask(spinNanos);) {
                task.run();
                Crew finished = owner;
                spinNanos = finished.spinNanos;
                task = null;
                owner = null;
                setContextClassLoader(null);
                synchronized (IDLE) {
                    IDLE.addFirst(this);
                }
                finished.running.arrive();
            }
        }

        /** False if the thread has been idle for long, and has left the pool. */
        private boolean awaitTask(long spinNanos) {
            long since = System.nanoTime();
            while (owner == null && System.nanoTime() - since < spinNanos) {
                Thread.yield();
            }
            while (owner == null) {
                interrupted(); // or parking would return at once
                LockSupport.parkNanos(IDLE_NANOS);
                if (System.nanoTime() - since >= IDLE_NANOS && owner == null && leavePool()) {
                    return false;
                }
            }
            return true;
        }

        private boolean leavePool() {
            synchronized (IDLE) {
                return IDLE.removeLastOccurrence(this);
            }
        }
    }
}
