package weft;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;
import static weft.support.Checks.assertEach;
import static weft.support.Checks.assertFaults;
import static weft.support.Checks.executeDuring;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;
import weft.support.Checks;

/** A kernel shares its data, and the garbage collector, with other threads. */
public class SharingTest {
    @Rule public final Timeout timeout = Timeout.seconds(120);

    @Test
    public void updatesOfAtomicsAddUpWithTheHosts() {
        AtomicInteger sum = new AtomicInteger(5);
        AtomicLong wide = new AtomicLong(-1);
        AtomicInteger most = new AtomicInteger();
        AtomicInteger least = new AtomicInteger();
        AtomicInteger set = new AtomicInteger();
        AtomicInteger cleared = new AtomicInteger(-1);
        AtomicInteger flipped = new AtomicInteger();
        executeDuring(new Kernel() {
            @Override public void run() {
                int i = getGlobalId();
                if (getPassId() == 0) {
                    sum.incrementAndGet();
                    wide.addAndGet(1L << 40);
                    atomicMax(most, i);
                    atomicMin(least, -i);
                    atomicOr(set, 1 << i);
                    atomicAnd(cleared, ~(1 << i));
                    atomicXor(flipped, 1 << i);
                }
            }
        }, 8, () -> {
            sum.addAndGet(Integer.MAX_VALUE);
            wide.addAndGet(3);
            most.accumulateAndGet(100, Math::max);
            least.accumulateAndGet(-2, Math::min);
            set.updateAndGet(bits -> bits | 0x100);
            cleared.updateAndGet(bits -> bits & ~0x100);
            flipped.updateAndGet(bits -> bits ^ 0x101);
        });
        assertEquals(Integer.MAX_VALUE + 13, sum.get());
        assertEquals((8L << 40) + 2, wide.get());
        assertEquals(100, most.get());
        assertEquals(-7, least.get());
        assertEquals(0x1ff, set.get());
        assertEquals(~0x1ff, cleared.get());
        assertEquals(0x1fe, flipped.get());
    }

    @Test
    public void aNumberThatBothHaveDrawnIsReportedIfTheLaunchCannotBeUndone() {
        AtomicInteger tickets = new AtomicInteger();
        Kernel kernel = new Kernel() {
            @Scratch final int[] drawn = new int[1];

            int draw() { return tickets.getAndIncrement(); }

            @Override public void run() { drawn[0] = draw(); }
        };
        assertFaults(ConcurrentModificationException.class, () -> executeDuring(kernel, 1, tickets::incrementAndGet));
        assertEquals(1, tickets.get());
    }

    @Test
    public void lightKernelsKeepTakingTurnsAtTheirAtomics() {
        AtomicInteger[] counts = new AtomicInteger[20000];
        Arrays.setAll(counts, i -> new AtomicInteger());
        int executes = 250;
        Runnable counting = () -> {
            Kernel kernel = new Kernel() {
                @Override public void run() {
                    AtomicInteger count = counts[getGlobalId()];
                    atomicXchg(count, atomicGet(count) + 1);
                }
            };
            for (int i = 0; i < executes; i++) {
                kernel.execute(counts.length);
            }
        };
        CompletableFuture<Void> other = CompletableFuture.runAsync(counting);
        counting.run();
        other.join();
        assertTrue(Arrays.stream(counts).allMatch(count -> count.get() == 2 * executes));
    }

    /** Its one item takes about a nanosecond for each step. */
    private static final class LongItem extends Kernel {
        final int[] flat = new int[64];
        final int[][] rows = new int[2][64];
        final AtomicIntegerArray sums = new AtomicIntegerArray(1);
        long steps = 1000;

        @Override public void run() {
            long state = 1;
            for (long step = 0; step < steps; step++) {
                state = (state ^ state >>> 29) * 0x9e3779b97f4a7c15L;
                flat[2 * (int) (state >>> 59)] = 1;
            }
            rows[1][0] = flat[0];
            sums.addAndGet(0, 10);
        }
    }

    @Test
    public void aLongItemLetsTheCollectorInAndLosesNoOtherThreadsStores() {
        assumeTrue(Checks.isOnCpu());
        LongItem kernel = new LongItem();
        kernel.execute(1);
        kernel.rows[1][0] = 0;
        kernel.flat[0] = 0;
        kernel.steps = 500_000_000;
        CompletableFuture<Void> launch = collectDuringItemOf(kernel);
        kernel.flat[1] = 2;
        kernel.rows[1][1] = 2;
        kernel.sums.incrementAndGet(0);
        assertTrue(kernel.isExecuting() && kernel.rows[1][0] == 0);
        launch.join();
        assertEach(kernel.flat, i -> i == 1 ? 2 : 1 - i % 2);
        assertEach(kernel.rows[1], i -> i < 2 ? i + 1 : 0);
        assertEquals(21, kernel.sums.get(0));
    }

    @Test
    public void soDoesOneThatTheDataMakesLong() {
        assumeTrue(Checks.isOnCpu());
        long[] state = {1000, 0};
        Kernel kernel = new Kernel() {
            @Override public void run() {
                long mixed = 1;
                for (long step = 0, steps = state[0]; step < steps; step++) {
                    mixed = (mixed ^ mixed >>> 29) * 0x9e3779b97f4a7c15L;
                }
                state[1] = mixed;
            }
        };
        kernel.execute(1);
        state[0] = 500_000_000;
        state[1] = 0;
        CompletableFuture<Void> launch = collectDuringItemOf(kernel);
        assertEquals(0, state[1]);
        launch.join();
        assertTrue(state[1] != 0);
    }

    @Test
    public void soDoesOneThatWaitsForTheHost() {
        assumeTrue(Checks.isOnCpu());
        AtomicIntegerArray signals = new AtomicIntegerArray(2);
        CompletableFuture<Void> launch = collectDuringItemOf(new Kernel() {
            @Override public void run() {
                int signal;
                do {
                    signal = signals.get(0);
                } while (signal == 0);
                signals.set(1, signal);
            }
        });
        signals.set(0, 5);
        launch.join();
        assertEquals(5, signals.get(1));
    }

    @Test
    public void soDoesOneThatDrawsANumber() {
        assumeTrue(Checks.isOnCpu());
        AtomicIntegerArray tickets = new AtomicIntegerArray(1);
        long[] results = new long[2];
        CompletableFuture<Void> launch = collectDuringItemOf(new Kernel() {
            @Override public void run() {
                long mixed = 1;
                for (int step = 0; step < 400_000_000; step++) {
                    mixed = (mixed ^ mixed >>> 29) * 0x9e3779b97f4a7c15L;
                }
                results[tickets.getAndAdd(0, mixed == 0 ? 2 : 1)] = mixed;
            }
        });
        assertEquals(0, tickets.getAndIncrement(0));
        launch.join();
        assertTrue(results[0] == 0 && results[1] != 0);
    }

    /** Choosing the device comes before the engine hears of the execute. */
    @Test
    public void aCancelCountsFromTheStartOfAnExecute() {
        class Early extends Checks.Counter {
            boolean cancels = true;

            Early() { super(4); }

            @Override public boolean isAllowDevice(Device device) {
                if (cancels) {
                    cancelMultiPass();
                }
                return true;
            }
        }
        Early kernel = new Early();
        kernel.execute(Range.create(4), 1000);
        assertEach(kernel.counts, i -> 1);
        kernel.cancels = false;
        kernel.execute(Range.create(4), 3);
        assertEach(kernel.counts, i -> 4);
    }

    private static CompletableFuture<Void> collectDuringItemOf(Kernel kernel) {
        CompletableFuture<Void> launch = CompletableFuture.runAsync(() -> kernel.execute(1));
        while (kernel.getCurrentPass() < 0 && !launch.isDone()) {
            Thread.yield();
        }
        Checks.awaitCollections(1);
        return launch;
    }

    private static final class Particle {
        final int step;
        boolean isOdd;
        byte small;
        char letter;
        short middling;
        long large;
        float single;
        double position;
        Particle partner = this;

        Particle(int step) {
            this.step = step;
        }
    }

    /** Enough executes for direct loops to be made, and for Java threads to be tried. */
    @Test
    public void manyLightExecutesOnObjectsCountEachOnce() {
        Particle[] particles = new Particle[40000];
        Arrays.setAll(particles, i -> new Particle(i % 3));
        class Stepper extends Kernel {
            @Override public void run() {
                Particle particle = particles[getGlobalId()];
                int step = particle.partner.step;
                particle.isOdd ^= step == 1;
                particle.small += (byte) step;
                particle.letter -= (char) step;
                particle.middling -= (short) step;
                particle.large += (long) step << 40;
                particle.single += step;
                particle.position -= step;
            }
        }
        class Rounding extends Stepper {
            @Override public void run() {
                if (exp(getGlobalId() % 2) > 0) {
                    super.run();
                }
            }
        }
        int executes = 2 * 121 + 1;
        Kernel[] kernels = {new Rounding(), new Stepper()};
        for (int i = 0; i < executes; i++) {
            kernels[i % 2].execute(particles.length);
        }
        particles[0].partner = particles[2];
        kernels[0].execute(1);
        for (int i = 0; i < particles.length; i++) {
            Particle particle = particles[i];
            int total = i == 0 ? 2 : i % 3 * executes;
            assertEquals(i % 3 == 1, particle.isOdd);
            assertEquals((byte) total, particle.small);
            assertEquals((char) -total, particle.letter);
            assertEquals(-total, particle.middling);
            assertEquals((long) total << 40, particle.large);
            assertEquals(total, particle.single, 0);
            assertEquals(-total, particle.position, 0);
        }
    }

    /** Once it is tried as bytecode, the lambda calls the original and not a thread's copy. */
    @Test
    public void aLightKernelThatReachesItselfThroughAFieldKeepsItsIds() {
        Particle[] particles = new Particle[20000];
        Arrays.setAll(particles, Particle::new);
        Kernel kernel = new Kernel() {
            final IntSupplier id = () -> getGlobalId();

            @Override public void run() { particles[id.getAsInt()].large++; }
        };
        int executes = 400;
        for (int i = 0; i < executes; i++) {
            kernel.execute(particles.length);
        }
        assertTrue(Arrays.stream(particles).allMatch(particle -> particle.large == executes));
    }

    private static final class Cell {
        static final int EXECUTES = 200;
        static final Cell[] ALL = new Cell[70000];

        int count;

        static {
            Arrays.setAll(ALL, i -> new Cell());
            Kernel kernel = new Kernel() {
                @Override public void run() { ALL[getGlobalId()].count++; }
            };
            for (int i = 0; i < EXECUTES; i++) {
                kernel.execute(ALL.length);
            }
        }
    }

    @Test
    public void aStaticInitializerMayExecuteAKernelThatUsesItsClass() {
        assertTrue(Arrays.stream(Cell.ALL).allMatch(cell -> cell.count == Cell.EXECUTES));
    }

    /** A thread of that pool which waits for a task runs others meanwhile, and they may use its kernel. */
    @Test
    public void executeGivesAForkJoinPoolNoTasks() throws InterruptedException {
        Particle[] particles = new Particle[70000];
        Arrays.setAll(particles, Particle::new);
        ForkJoinPool pool = new ForkJoinPool(4);
        CompletableFuture.runAsync(() -> new Kernel() {
            @Override public void run() { particles[getGlobalId()].large++; }
        }.execute(particles.length), pool).join();
        pool.shutdown();
        assertTrue(pool.awaitTermination(1, TimeUnit.MINUTES));
        assertTrue(pool.getStealCount() <= 1);
        assertTrue(Arrays.stream(particles).allMatch(particle -> particle.large == 1));
    }
}
