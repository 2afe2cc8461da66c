package weft.fallback;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertTrue;
import static weft.support.Checks.assertContains;
import static weft.support.Checks.assertEach;
import static weft.support.Checks.assertFaults;
import static weft.support.Checks.executeDuring;
import static weft.support.Checks.in;
import static weft.support.Checks.line;

import com.aparapi.Config;
import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.internal.kernel.KernelManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Logger;
import org.junit.Before;
import org.junit.Test;
import weft.support.Checks.Counter;

/** Kernels that cannot run compiled give Java's result after one warning, with B25 of docs/aparapi.md. */
public class FallbackTest {
    private static final int N = 60;
    private static final Logger LOGGER = Logger.getLogger(Config.getLoggerName());

    private final List<String> warnings = new ArrayList<>();

    /** Counts digits through a string. */
    private abstract static class Digits extends Counter {
        static final int LINE = line() + 4;

        Digits() { super(N); }

        @Override public void run() { counts[getGlobalId()] += Integer.toString(getGlobalId()).length(); }

        void assertRan(int times) { assertEach(counts, i -> times * (i < 10 ? 1 : 2)); }
    }

    @Before
    public void collectWarnings() {
        LOGGER.setFilter(entry -> !warnings.add(entry.getMessage()));
    }

    private void assertOneWarning(String... parts) {
        assertEquals(warnings.toString(), 1, warnings.size());
        assertContains(warnings.get(0), parts);
    }

    @Test
    public void theWholeClassMovesToJavaThreads() {
        class Refused extends Digits { }
        for (int i = 0; i < 2; i++) {
            Refused kernel = new Refused();
            kernel.execute(N).execute(N);
            kernel.assertRan(2);
            assertSame(JavaDevice.THREAD_POOL, kernel.getTargetDevice());
            assertEquals(EXECUTION_MODE.AUTO, kernel.getExecutionMode());
            assertTrue(KernelManager.instance().getPreferences(kernel).getFailedDevices().contains(Device.firstCPU()));
        }
        assertOneWarning("Digits.run", String.valueOf(Digits.LINE), "toString");
    }

    @Test
    public void recursionIsNamed() {
        Counter kernel = new Counter(N) {
            int triangle(int n) { return n == 0 ? 0 : n + triangle(n - 1); }

            @Override public void run() { counts[getGlobalId()] = triangle(getGlobalId()); }
        };
        kernel.execute(N);
        assertEach(kernel.counts, i -> i * (i + 1) / 2);
        assertOneWarning("triangle", "ecurs");
    }

    /** Its static initializer executes a kernel that calls one of its methods. */
    private static final class Lengths {
        static final Counter KERNEL = new Counter(N) {
            @Override public void run() { counts[getGlobalId()] = of(getGlobalId()); }
        };

        static {
            KERNEL.execute(N, 200);
        }

        static int of(int number) { return Integer.toString(number).length(); }
    }

    @Test(timeout = 120_000)
    public void aStaticInitializerMayExecuteAKernelThatUsesItsClass() {
        assertEach(Lengths.KERNEL.counts, Lengths::of);
        assertOneWarning("toString");
    }

    /** The same, but after a barrier. */
    private static final class Stalled {
        static final Kernel KERNEL = in(EXECUTION_MODE.JTP, new Counter(4) {
            @Override public void run() {
                localBarrier();
                counts[getGlobalId()] = one();
            }
        });
        static final Throwable CAUSE =
                assertFaults(IllegalStateException.class, () -> KERNEL.execute(Range.create(4, 4)));

        static int one() { return 1; }
    }

    @Test(timeout = 120_000)
    public void withBarriersThatIsReported() {
        assertContains(Stalled.CAUSE.getMessage(), "static initializer");
        assertEquals("run", Stalled.CAUSE.getStackTrace()[0].getMethodName());
    }

    @Test(timeout = 120_000)
    public void aKernelMayWaitForTheHost() {
        AtomicInteger phase = new AtomicInteger();
        CompletableFuture.runAsync(() -> {
            while (!phase.compareAndSet(1, 2)) {
                Thread.yield();
            }
        });
        new Kernel() {
            @Override public void run() {
                phase.set(1);
                while (phase.get() != 2) {
                    Thread.onSpinWait();
                }
            }
        }.execute(1);
        assertOneWarning("waits for another thread", "phase");
    }

    private static class Tally {
        int count;

        int step() { return 1; }
    }

    @Test(timeout = 120_000)
    public void aLaunchThatDrewTheHostsNumberLeavesNoTrace() {
        AtomicLong tickets = new AtomicLong();
        AtomicInteger added = new AtomicInteger();
        Tally tally = new Tally();
        long[] sumsOfTickets = new long[2];
        Kernel kernel = new Kernel() {
            @Override public void run() {
                sumsOfTickets[0] += tickets.getAndIncrement();
                added.incrementAndGet();
                tally.count++;
            }
        };
        executeDuring(kernel, 1, () -> sumsOfTickets[1] = tickets.getAndIncrement());
        long drawn = tickets.get();
        assertTrue(drawn > 2);
        assertEquals(drawn * (drawn - 1) / 2, sumsOfTickets[0] + sumsOfTickets[1]);
        assertEquals(drawn - 1, added.get());
        assertEquals(drawn - 1, tally.count);
        assertOneWarning("another thread", "atomic");
        assertTrue(kernel.isRunningCL());
    }

    @Test(timeout = 120_000)
    public void aKernelDrainsWhatTheHostAdds() {
        AtomicInteger[] pending = {new AtomicInteger(7), new AtomicInteger(5)};
        int[] drained = new int[2];
        executeDuring(new Kernel() {
            @Override public void run() { drained[getGlobalId()] += atomicXchg(pending[getGlobalId()], 0); }
        }, 2, pending[1]::incrementAndGet);
        assertEach(drained, i -> 7 - i - pending[i].get());
    }

    /** The range covers little of the data, so that bytecode is sure to be standing in. */
    private void assertNoticesElement(Tally[] tallies, Counter kernel, Tally swappedIn) {
        Arrays.setAll(tallies, i -> new Tally());
        for (int i = 0; i < 400; i++) {
            kernel.execute(N);
        }
        tallies[3] = swappedIn;
        kernel.execute(N);
        assertEach(kernel.counts, i -> i == 3 ? 402 : 401);
        assertOneWarning("toString");
    }

    @Test
    public void aNewClassAmongTheElementsIsNoticedAtOnce() {
        Tally[] tallies = new Tally[100_000];
        assertNoticesElement(tallies, new Counter(N) {
            @Override public void run() { counts[getGlobalId()] += tallies[getGlobalId()].step(); }
        }, new Tally() {
            @Override int step() { return Integer.toString(count + 10).length(); }
        });
    }

    @Test
    public void soIsANull() {
        Tally[] tallies = new Tally[100_000];
        assertNoticesElement(tallies, new Counter(N) {
            @Override public void run() {
                Tally tally = tallies[getGlobalId()];
                counts[getGlobalId()] += tally == null ? Integer.toString(N).length() : tally.count + 1;
            }
        }, null);
    }

    @Test
    public void b25ARangeWithADeviceAndALocalSize() {
        Digits kernel = new Digits() { };
        Range range = Device.best().createRange(N, 6);
        kernel.execute(range).execute(range);
        kernel.assertRan(2);
    }

    @Test
    public void theModeShowsTheResult() {
        class Refused extends Digits { }
        Refused alone = in(EXECUTION_MODE.GPU, new Refused());
        Refused listed = new Refused();
        listed.addExecutionModes(EXECUTION_MODE.GPU, EXECUTION_MODE.CPU, EXECUTION_MODE.SEQ);
        assertEquals(EXECUTION_MODE.JTP, alone.execute(N).getExecutionMode());
        assertEquals(EXECUTION_MODE.SEQ, listed.execute(N).getExecutionMode());
        alone.assertRan(1);
        listed.assertRan(1);
        assertOneWarning("Digits.run");
    }

    @Test
    public void theAlternativeAlgorithmRunsOnceForEachPass() {
        List<Integer> passes = new ArrayList<>();
        Digits kernel = new Digits() {
            @Override public boolean hasFallbackAlgorithm() { return true; }
            @Override public void executeFallbackAlgorithm(Range range, int pass) { passes.add(pass); }
        };
        kernel.execute(N, 3);
        assertEquals(List.of(0, 1, 2), passes);
        assertSame(JavaDevice.ALTERNATIVE_ALGORITHM, kernel.getTargetDevice());
        kernel.assertRan(0);
    }

    @Test
    public void oneEntryPointFallsBackAloneAndSharesTheData() {
        class Mixed extends Counter {
            @Scratch final int[] kept = new int[N];

            Mixed() { super(N); }

            @Override public void run() { counts[getGlobalId()] += ++kept[getGlobalId()]; }

            public void viaText() {
                kept[getGlobalId()] = Integer.parseInt(kept[getGlobalId()] + "0");
                counts[getGlobalId()] *= 2;
            }
        }
        Mixed kernel = new Mixed();
        kernel.setExplicit(true);
        for (int i = 0; i < 2; i++) {
            kernel.execute(N).execute("viaText", Range.create(N));
        }
        kernel.execute(N).get(kernel.counts);
        assertEach(kernel.counts, i -> (1 * 2 + 11) * 2 + 111);
        assertTrue(kernel.isRunningCL());
        assertOneWarning("viaText");
    }

    @Test
    public void groupsThatTheEngineCannotFormRunAsJava() {
        Counter kernel = new Counter(N) {
            @Override public void run() { counts[getGlobalId()] = getGroupId(); }
        };
        kernel.execute(Range.create(N, 7)).execute(Range.create(N, 8));
        assertEach(kernel.counts, i -> i / 8);
        assertTrue(kernel.isRunningCL());
        assertOneWarning("7");
    }

    @Test
    public void tooMuchLocalMemoryRunsAsJava() {
        int[] out = new int[2];
        new Kernel() {
            @Local final int[] huge = new int[1 << 20];

            @Override public void run() { out[getGlobalId()] = ++huge[getGlobalId() << 19]; }
        }.execute(2);
        assertEach(out, i -> 1);
        assertOneWarning("local");
    }
}
