package com.aparapi.internal.parallel;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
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
    /** Yielding takes long beside a wait that is shorter than this. */
    private static final long UNYIELDING_NANOS = 5_000;
    private static final Deque<PoolThread> IDLE = new ArrayDeque<>();
    private static final AtomicInteger THREADS_MADE = new AtomicInteger();

    private final Phaser running = new Phaser(1);
    private final ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
    private final long spinNanos;

    /** A task that a thread has been given. It is the thread's once that has taken it. */
    private final class Offer {
        final Crew crew = Crew.this;
        final Runnable task;
        final PoolThread thread = idleThread();

        Offer(Runnable task) {
            this.task = task;
        }

        void finish() {
            synchronized (IDLE) {
                IDLE.addFirst(thread);
            }
            running.arrive();
        }
    }

    /** Threads that have a core each stay awake for a moment, since the next pass or execute may follow at once. */
    public Crew(boolean hasCoreForEach) {
        spinNanos = hasCoreForEach ? SPIN_NANOS : 0;
    }

    static boolean owns(Thread thread) {
        return thread instanceof PoolThread;
    }

    /** The task must not throw. */
    public void start(Runnable task) {
        offer(task);
    }

    /**
     * For tasks that take their work from one store until that is empty. Runs the first on the calling thread, and then
     * waits for those of the others that have begun, and drops the rest.
     */
    public void share(List<? extends Runnable> tasks) {
        Offer[] offers = new Offer[tasks.size() - 1];
        try {
            for (int i = 0; i < offers.length; i++) {
                offers[i] = offer(tasks.get(i + 1));
            }
            tasks.get(0).run();
        } finally {
            for (Offer offer : offers) {
                if (offer != null && offer.thread.offered.compareAndSet(offer, null)) {
                    offer.finish();
                }
            }
            join();
        }
    }

    /** Waits for every task, even if interrupted. */
    public void join() {
        int phase = running.arrive();
        for (long start = System.nanoTime(); running.getPhase() == phase && spin(start, spinNanos);) {
            continue;
        }
        running.awaitAdvance(phase);
    }

    /** Lets {@link #join} return, though tasks may still be running. */
    public void abandon() {
        running.forceTermination();
    }

    private Offer offer(Runnable task) {
        Offer offer = new Offer(task);
        running.register();
        offer.thread.offered.set(offer);
        if (offer.thread.isAsleep) {
            LockSupport.unpark(offer.thread);
        }
        return offer;
    }

    private static PoolThread idleThread() {
        PoolThread thread;
        synchronized (IDLE) {
            thread = IDLE.pollFirst();
        }
        if (thread == null) {
            thread = new PoolThread();
            thread.start();
        }
        return thread;
    }

    /** Lets a moment pass. False if the time is up. */
    private static boolean spin(long start, long limit) {
        long waited = System.nanoTime() - start;
        if (waited < UNYIELDING_NANOS) {
            Thread.onSpinWait();
        } else if (waited < limit) {
            Thread.yield();
        }
        return waited < limit;
    }

    private static final class PoolThread extends Thread {
        final AtomicReference<Offer> offered = new AtomicReference<>();
        volatile boolean isAsleep;
        /** As its last crew had it. */
        private long spinNanos = SPIN_NANOS;

        PoolThread() {
            super(null, null, "weft-java-" + THREADS_MADE.incrementAndGet(), 0, false);
            setDaemon(true);
            setContextClassLoader(null);
        }

        @Override
        public void run() {
            while (awaitOffer()) {
                takeOffer();
            }
        }

        /** Once it returns, nothing on this thread's stack keeps the kernel alive. */
        private void takeOffer() {
            Offer offer = offered.getAndSet(null);
            if (offer != null) {
                spinNanos = offer.crew.spinNanos;
                setContextClassLoader(offer.crew.contextLoader);
                offer.task.run();
                setContextClassLoader(null);
                offer.finish();
            }
        }

        /** False if the thread has been idle for long, and has left the pool. The offer may be gone again. */
        private boolean awaitOffer() {
            long since = System.nanoTime();
            while (offered.get() == null && spin(since, spinNanos)) {
                continue;
            }
            if (offered.get() != null) {
                return true;
            }
            isAsleep = true;
            if (offered.get() == null) {
                interrupted(); // or parking would return at once
                LockSupport.parkNanos(IDLE_NANOS);
            }
            isAsleep = false;
            return System.nanoTime() - since < IDLE_NANOS || !leavePool();
        }

        private boolean leavePool() {
            synchronized (IDLE) {
                return IDLE.removeLastOccurrence(this);
            }
        }
    }
}
