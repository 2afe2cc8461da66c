package com.aparapi.internal.parallel;

import java.util.concurrent.ForkJoinWorkerThread;

/** Tells a program that has one thread, and so shares nothing, from others. */
public final class OtherThreads {
    /** Room for the JVM's own threads and a few idle pools. */
    private static final int MOST_THREADS = 64 + 2 * Runtime.getRuntime().availableProcessors();

    private OtherThreads() { }

    /** Whether any thread but this one could run the program's code before this one asks it to. */
    public static boolean mayRun() {
        ThreadGroup system = Thread.currentThread().getThreadGroup();
        while (system.getParent() != null) {
            system = system.getParent();
        }
        Thread[] threads = new Thread[MOST_THREADS];
        int count = system.enumerate(threads);
        for (int i = 0; i < count; i++) {
            if (threads[i] != Thread.currentThread() && !isIdleOrTheJvms(threads[i], system)) {
                return true;
            }
        }
        return count == MOST_THREADS;
    }

    private static boolean isIdleOrTheJvms(Thread thread, ThreadGroup system) {
        if (thread instanceof ForkJoinWorkerThread) {
            return ((ForkJoinWorkerThread) thread).getPool().isQuiescent();
        }
        ThreadGroup group = thread.getThreadGroup();
        return group == null || group == system || "InnocuousThreadGroup".equals(group.getName()) || Crew.owns(thread);
    }
}
