package com.aparapi.internal.threads;

import com.aparapi.internal.parallel.Crew;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;

/**
 * Notices when a group that a static initializer has started can go no further, since an item waits for that class.
 * The JVM shows such a thread as running Java code, yet it uses no time.
 */
final class StallWatch implements Runnable {
    private static final long MILLIS_BETWEEN_LOOKS = 250;
    private static final int LOOKS = 6;

    /** By item; 0 where it is not running. */
    private final AtomicLongArray threadIds;
    private final Consumer<Throwable> onStall;
    private final Semaphore stopped = new Semaphore(0);

    StallWatch(int items, Consumer<Throwable> onStall) {
        threadIds = new AtomicLongArray(items);
        this.onStall = onStall;
    }

    void start() { new Crew(false).start(this); }
    void stop() { stopped.release(); }
    void enter(int item) { threadIds.set(item, Thread.currentThread().getId()); }
    void leave(int item) { threadIds.set(item, 0); }

    @Override
    public void run() {
        try {
            long lastTime = 0;
            int idleLooks = 0;
            while (!stopped.tryAcquire(MILLIS_BETWEEN_LOOKS, TimeUnit.MILLISECONDS)) {
                long time = timeUsed(ManagementFactory.getThreadMXBean());
                idleLooks = time > 0 && time == lastTime ? idleLooks + 1 : 0;
                lastTime = time;
                if (idleLooks >= LOOKS && reportWaiter(ManagementFactory.getThreadMXBean())) {
                    return;
                }
            }
        } catch (InterruptedException | LinkageError | UnsupportedOperationException e) {
            return; // a task must not throw, and the launch may well succeed unwatched
        }
    }

    private long timeUsed(ThreadMXBean threads) {
        long sum = 0;
        for (int i = 0; i < threadIds.length(); i++) {
            long id = threadIds.get(i);
            sum += id == 0 ? 0 : threads.getThreadCpuTime(id);
        }
        return sum;
    }

    private boolean reportWaiter(ThreadMXBean threads) {
        for (int i = 0; i < threadIds.length(); i++) {
            long id = threadIds.get(i);
            ThreadInfo info = id == 0 ? null : threads.getThreadInfo(id, Integer.MAX_VALUE);
            if (info != null && info.getThreadState() == Thread.State.RUNNABLE && !info.isInNative()) {
                Throwable cause = new IllegalStateException("an item of its group uses a class whose static "
                        + "initializer is executing the kernel. With barriers, Java threads cannot do that: execute it "
                        + "afterwards, or move what it uses to another class");
                cause.setStackTrace(info.getStackTrace());
                onStall.accept(cause);
                return true;
            }
        }
        return false;
    }
}
