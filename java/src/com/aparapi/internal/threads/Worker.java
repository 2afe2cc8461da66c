package com.aparapi.internal.threads;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.exception.AparapiBrokenBarrierException;
import com.aparapi.internal.kernel.KernelRunner;
import com.aparapi.internal.parallel.Crew;
import com.aparapi.internal.parallel.Shares;
import java.util.concurrent.Phaser;

/**
 * Runs chunks of one pass, a group or a row at a time.
 *
 * <p>A group starts with its first item alone. If that ends without a barrier, the others follow on the same thread.
 * If it reaches one, the others each get a thread, and the group goes on as a team.
 */
public final class Worker implements Runnable, Shares.Taker {
    private final JavaLaunch launch;
    /** Null if it runs every item in order. */
    private final Shares shares;
    private final int number;
    private final Object[] localArrays;
    /** One for each item of a group if there may be barriers, and otherwise one in all. */
    private final Item[] items;

    /** The group that is running. At the edge of a range that its size does not divide, it is smaller. */
    private final int[] origin = new int[3];
    private final int[] extent = {1, 1, 1};
    private boolean isFirstItem;
    private Team team;

    /** Unwinds an item once the launch has failed. It is an error so that kernels do not catch it. */
    private static final class Stop extends Error {
        private static final long serialVersionUID = 1;

        Stop() {
            super(null, null, false, false);
        }
    }

    /** The items of a group, a thread each. Ending counts as arriving, which exposes a barrier that only some reach. */
    private final class Team extends Phaser {
        private final Crew crew = new Crew(false);
        private final StallWatch watch;
        private volatile boolean someoneEnded;

        Team(int size) {
            super(size);
            watch = new StallWatch(size, this::abandon);
        }

        void start() {
            watch.enter(0);
            if (launch.isInsideInitializer) {
                watch.start();
            }
            for (int i = 1; i < getRegisteredParties(); i++) {
                int item = i;
                int x = origin[0] + i % extent[0];
                int y = origin[1] + i / extent[0] % extent[1];
                int z = origin[2] + i / extent[0] / extent[1];
                crew.start(() -> {
                    watch.enter(item);
                    end(items[item].run(x, y, z, 1));
                    watch.leave(item);
                });
            }
        }

        void join() {
            crew.join();
            watch.stop();
        }

        private void abandon(Throwable cause) {
            launch.fail(items[0].copy, cause);
            forceTermination();
            crew.abandon();
        }

        void end(boolean succeeded) {
            someoneEnded = true;
            if (succeeded) {
                arrive();
            } else {
                forceTermination();
            }
        }

        /** False if the rest of the group will never come. arriveAndAwaitAdvance would hide that from the last item. */
        boolean await() {
            return awaitAdvance(arrive()) >= 0;
        }

        @Override
        protected boolean onAdvance(int phase, int parties) {
            return someoneEnded;
        }
    }

    Worker(JavaLaunch launch, int pass, Shares shares, int number) {
        this.launch = launch;
        this.shares = shares;
        this.number = number;
        localArrays = new Object[launch.layout.localArrays.size()];
        for (int i = 0; i < localArrays.length; i++) {
            localArrays[i] = launch.layout.localArrays.get(i).make(launch.kernel, launch.groupSize);
        }
        items = new Item[launch.layout.mayHaveBarriers ? launch.groupSize : 1];
        for (int i = 0; i < items.length; i++) {
            items[i] = new Item(launch, this, localArrays, pass);
        }
    }

    /** The copy of a kernel that is running an item on this thread, or else the kernel itself. */
    public static Kernel copyOnThisThread(Kernel kernel) {
        Item item = Item.RUNNING.get();
        return item != null && item.launch.kernel == kernel ? item.copy : kernel;
    }

    /** The runner of the kernel that the program executed. */
    public KernelRunner runner() {
        return launch.runner;
    }

    /** Waits for the rest of the calling item's group. */
    public void barrier() {
        if (team == null && isFirstItem && launch.groupSize > 1) {
            team = new Team(extent[0] * extent[1] * extent[2]);
            team.start();
        }
        if (team == null ? launch.groupSize > 1 : !team.await()) {
            leaveIfFailed();
            throw new AparapiBrokenBarrierException("only part of the group reached this barrier");
        }
    }

    public void leaveIfFailed() {
        if (launch.hasFailed()) {
            throw new Stop();
        }
    }

    @Override
    public void run() {
        shares.deal(number, this);
    }

    @Override
    public boolean take(long first, long end) {
        if (launch.dealsGroups) {
            runGroups(first, end);
        } else {
            runItems(first, end);
        }
        return !launch.hasFailed();
    }

    /** Runs a whole pass of one-item groups, with x as the outermost loop. */
    void runInOrder(int pass) {
        Range range = launch.range;
        items[0].copy.getKernelState().setPassId(pass);
        if (!launch.dealsGroups && launch.units() == range.getGlobalSize(0)) {
            runItems(0, launch.units());
            return;
        }
        long depth = range.getGlobalSize(2);
        long plane = range.getGlobalSize(1) * depth;
        for (long i = 0; i < launch.units() && !launch.hasFailed(); i++) {
            runGroup((int) (i / plane), (int) (i % plane / depth), (int) (i % depth));
        }
    }

    private void runItems(long first, long end) {
        int width = launch.range.getGlobalSize(0);
        int height = launch.range.getGlobalSize(1);
        items[0].run((int) (first % width), (int) (first / width % height), (int) (first / width / height),
                end - first);
    }

    private void runGroups(long first, long end) {
        int across = launch.range.getNumGroups(0);
        int down = launch.range.getNumGroups(1);
        for (long group = first; group < end && !launch.hasFailed(); group++) {
            runGroup((int) (group % across), (int) (group / across % down), (int) (group / across / down));
        }
    }

    private void runGroup(int groupX, int groupY, int groupZ) {
        locate(0, groupX);
        locate(1, groupY);
        locate(2, groupZ);
        ZeroArrays.clear(localArrays);

        isFirstItem = true;
        boolean succeeded = items[0].run(origin[0], origin[1], origin[2], 1);
        isFirstItem = false;
        if (team != null) {
            team.end(succeeded);
            team.join();
            team = null;
            return;
        }
        for (int row = 0; row < extent[1] * extent[2] && succeeded; row++) {
            int done = row == 0 ? 1 : 0;
            succeeded = items[0].run(
                    origin[0] + done, origin[1] + row % extent[1], origin[2] + row / extent[1], extent[0] - done);
        }
    }

    private void locate(int dimension, int group) {
        int size = launch.range.getLocalSize(dimension);
        origin[dimension] = group * size;
        extent[dimension] = Math.min(size, launch.range.getGlobalSize(dimension) - origin[dimension]);
    }
}
