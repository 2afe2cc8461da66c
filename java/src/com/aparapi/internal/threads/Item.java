package com.aparapi.internal.threads;

import com.aparapi.Kernel;
import java.lang.reflect.InvocationTargetException;

/** A copy of the kernel with its own ids and private arrays, which runs one work item after another. */
final class Item {
    static final ThreadLocal<Item> RUNNING = new ThreadLocal<>();

    /** The most items between two looks at whether another has failed. */
    private static final int LONGEST_BATCH = 256;

    final Kernel copy;
    final JavaLaunch launch;

    private final Object[] privateArrays;
    private int nextBatch = 1;

    Item(JavaLaunch launch, Worker worker, Object[] localArrays, int pass) {
        this.launch = launch;
        copy = launch.kernel.clone();
        launch.scratch.installIn(copy);
        for (int i = 0; i < localArrays.length; i++) {
            launch.layout.localArrays.get(i).replace(copy, localArrays[i]);
        }
        privateArrays = new Object[launch.layout.privateArrays.size()];
        for (int i = 0; i < privateArrays.length; i++) {
            KernelLayout.ArrayField array = launch.layout.privateArrays.get(i);
            privateArrays[i] = array.make(launch.kernel, launch.groupSize);
            array.replace(copy, privateArrays[i]);
        }
        Kernel.KernelState state = copy.getKernelState();
        state.setRange(launch.range);
        state.setPassId(pass);
        state.setWorker(worker);
    }

    /** Sets all three kinds of id from the global ones. */
    static void place(Kernel.KernelState state, int x, int y, int z) {
        for (int d = 0; d < 3; d++) {
            int id = d == 0 ? x : d == 1 ? y : z;
            int size = state.getRange().getLocalSize(d);
            state.setGlobalId(d, id);
            state.setGroupId(d, id / size);
            state.setLocalId(d, id % size);
        }
    }

    /** Runs the items from x on, and returns false if the launch has failed, here or elsewhere. */
    boolean runRow(int x, int y, int z, int count) {
        Kernel.KernelState state = copy.getKernelState();
        place(state, x, y, z);
        Item outer = RUNNING.get();
        try {
            RUNNING.set(this);
            int done = 0;
            while (done < count && !launch.hasFailed()) {
                int batch = privateArrays.length == 0 ? Math.min(count - done, nextBatch) : 1;
                nextBatch = Math.min(LONGEST_BATCH, nextBatch + batch);
                if (launch.needsOnlyGlobalIds) {
                    runWithoutGroups(state.getGlobalIds(), x + done, batch);
                } else {
                    run(state, batch);
                }
                done += batch;
            }
        } catch (InvocationTargetException e) {
            launch.fail(copy, e.getCause());
        } catch (Throwable e) {
            launch.fail(copy, e);
        } finally {
            RUNNING.set(outer);
        }
        return !launch.hasFailed();
    }

    private void runWithoutGroups(int[] globalIds, int first, int count) {
        Kernel kernel = copy;
        for (int x = first, end = first + count; x < end; x++) {
            globalIds[0] = x;
            kernel.run();
        }
    }

    private void run(Kernel.KernelState state, int count) throws ReflectiveOperationException {
        int[] globalIds = state.getGlobalIds();
        int[] localIds = state.getLocalIds();
        int[] groupIds = state.getGroupIds();
        int width = launch.range.getLocalSize(0);
        Kernel kernel = copy;
        boolean callsRun = launch.entry == null;
        for (Object array : privateArrays) {
            ZeroArrays.clear(array);
        }
        int local = localIds[0];
        for (int x = globalIds[0], end = x + count; x < end; x++) {
            if (callsRun) {
                kernel.run();
            } else {
                launch.entry.invoke(kernel, (Object[]) null);
            }
            globalIds[0] = x + 1;
            if (++local == width) {
                local = 0;
                groupIds[0]++;
            }
            localIds[0] = local;
        }
    }
}
