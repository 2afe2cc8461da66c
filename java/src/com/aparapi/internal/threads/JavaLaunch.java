package com.aparapi.internal.threads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.exception.AparapiKernelFailedException;
import com.aparapi.internal.kernel.KernelRunner;
import com.aparapi.internal.parallel.Crew;
import com.aparapi.internal.parallel.Shares;
import java.util.Arrays;

/**
 * One execute as real Java.
 *
 * <p>For each pass, a {@link Worker} for each core, the calling thread first, takes chunks of the range and runs them
 * on copies of the kernel. A chunk counts whole groups if the kernel may have barriers or has local arrays, and
 * otherwise items, so that even a single group keeps every core busy.
 */
public final class JavaLaunch {
    /** Items at a barrier need a thread each, so fewer groups run at once when they are large. */
    private static final int THREAD_BUDGET = 2048;
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    final Kernel kernel;
    final KernelRunner runner;
    final ItemLoop loop;
    final Range range;
    final KernelLayout layout;
    final ScratchArrays scratch;
    final int groupSize;
    final boolean dealsGroups;
    boolean hasLightItems;
    /** False where that makes no difference. */
    boolean isInsideInitializer;

    /** The groups or items of a pass. */
    private final long units;
    private volatile AparapiKernelFailedException failure;

    /** The range has at least one item. */
    public JavaLaunch(Kernel kernel, KernelRunner runner, ItemLoop loop, Range range, ScratchArrays scratch) {
        this.kernel = kernel;
        this.runner = runner;
        this.loop = loop;
        this.range = range;
        this.scratch = scratch;
        layout = KernelLayout.of(kernel);
        dealsGroups = layout.mayHaveBarriers || !layout.localArrays.isEmpty();
        int size = 1;
        long count = 1;
        for (int d = 0; d < 3; d++) {
            size = Math.multiplyExact(size, range.getLocalSize(d));
            count = Math.multiplyExact(count, dealsGroups ? range.getNumGroups(d) : range.getGlobalSize(d));
        }
        groupSize = size;
        units = count;
    }

    /** In a static initializer the calling thread works alone, since another that used the class would wait for it. */
    public void runOnPool(int passes) {
        int count = workerCount();
        isInsideInitializer = (count > 1 || layout.mayHaveBarriers) && Initializers.isInsideOne();
        run(passes, isInsideInitializer ? 1 : count, Shares.MOST_CHUNKS);
    }

    /** Whether Java threads need nothing for a kernel of the class but plain copies of it. */
    public static boolean isPlain(Class<?> kernelClass) {
        try {
            KernelLayout layout = KernelLayout.of(kernelClass);
            return !layout.mayHaveBarriers && layout.localArrays.isEmpty() && layout.privateArrays.isEmpty()
                    && layout.scratchArrays.isEmpty();
        } catch (LinkageError | IllegalStateException e) {
            return false; // some field names a class that is absent, or is wrongly declared
        }
    }

    /** For a plain kernel, outside all static initializers. */
    public void runLightly(int passes, int threads, int chunksInShare) {
        hasLightItems = true;
        run(passes, (int) Math.min(units, threads), chunksInShare);
    }

    /** Each pass starts from new copies, so it does not see what the last one stored in scalar fields. */
    private void run(int passes, int workerCount, int chunksInShare) {
        Worker[] workers = new Worker[workerCount];
        for (int pass = 0; pass < passes && runner.startPass(pass); pass++) {
            Shares shares = new Shares(units, workers.length, chunksInShare);
            // Programs may override clone(), and expect it on the thread that holds the kernel's lock.
            for (int i = 0; i < workers.length; i++) {
                workers[i] = new Worker(this, pass, shares, i);
            }
            new Crew(!layout.mayHaveBarriers).share(Arrays.asList(workers));
            throwIfFailed();
        }
    }

    /** One copy runs every pass on the calling thread. Groups have one item. */
    public void runSequentially(int passes) {
        Worker worker = new Worker(this, 0, null, 0);
        for (int pass = 0; pass < passes && runner.startPass(pass); pass++) {
            worker.runInOrder(pass);
            throwIfFailed();
        }
    }

    private int workerCount() {
        if (layout.sharesArrays()) {
            return 1;
        }
        long count = Math.min(units, CORES);
        return (int) (layout.mayHaveBarriers ? Math.max(1, Math.min(count, THREAD_BUDGET / groupSize)) : count);
    }

    long units() {
        return units;
    }

    boolean hasFailed() {
        return failure != null;
    }

    /** Keeps the first failure. */
    synchronized void fail(Kernel copy, Throwable cause) {
        if (failure == null) {
            failure = failureOf(copy, cause);
        }
    }

    private void throwIfFailed() {
        if (failure != null) {
            failure.fillInStackTrace();
            throw failure;
        }
    }

    /** Describes the item that the kernel object was running. */
    static AparapiKernelFailedException failureOf(Kernel kernel, Throwable cause) {
        return new AparapiKernelFailedException(kernel.getClass().getName() + " failed in the work item at "
                + kernel.getKernelState().describe() + ": " + cause, cause);
    }
}
