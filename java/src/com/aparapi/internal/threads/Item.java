package com.aparapi.internal.threads;

import com.aparapi.Kernel;

/** A copy of the kernel with its own ids and private arrays, which runs one work item after another. */
final class Item {
    static final ThreadLocal<Item> RUNNING = new ThreadLocal<>();

    /** The most items between two looks at whether another has failed. */
    private static final int LONGEST_BATCH = 256;
    /** The JVM compiles a loop's method only once that has been called some hundred times. */
    private static final int LIGHT_BATCH = 2048;

    final Kernel copy;
    final JavaLaunch launch;

    private final Object[] privateArrays;
    private final int longestBatch;
    private int nextBatch;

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
        longestBatch = privateArrays.length > 0 ? 1 : launch.hasLightItems ? LIGHT_BATCH : LONGEST_BATCH;
        nextBatch = launch.hasLightItems ? longestBatch : 1;
        Kernel.KernelState state = copy.getKernelState();
        state.setRange(launch.range);
        state.setPassId(pass);
        state.setWorker(worker);
    }

    /** Runs items of the range from this one on, row by row. False if the launch has failed, here or elsewhere. */
    boolean run(int x, int y, int z, long count) {
        Item outer = RUNNING.get();
        try {
            RUNNING.set(this);
            runBatches(x, y, z, count);
        } catch (Throwable e) {
            launch.fail(copy, e);
        } finally {
            RUNNING.set(outer);
        }
        return !launch.hasFailed();
    }

    private void runBatches(int firstX, int firstY, int firstZ, long count) throws Throwable {
        int width = launch.range.getGlobalSize(0);
        int height = launch.range.getGlobalSize(1);
        int x = firstX;
        int y = firstY;
        int z = firstZ;
        for (long left = count; left > 0 && !launch.hasFailed();) {
            int most = (int) Math.min(left, nextBatch);
            int across = Math.min(most, width - x);
            int down = across < width ? 1 : Math.min(most / width, height - y);
            for (Object array : privateArrays) {
                ZeroArrays.clear(array);
            }
            launch.loop.run(copy, x, x + across, y, y + down, z);
            left -= across * down;
            nextBatch += Math.min(across * down, longestBatch - nextBatch);
            x += across;
            if (x == width) {
                x = 0;
                y = (y + down) % height;
                z += y == 0 ? 1 : 0;
            }
        }
    }
}
