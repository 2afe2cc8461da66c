package weft;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static weft.support.Checks.assertEach;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.internal.kernel.KernelRunner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;
import weft.support.Checks.Counter;
import weft.support.OnBothPaths;

/** Passes, entry points, fields and scratch arrays, with B21, B22 and B24 of docs/aparapi.md. */
public class ExecutionTest extends OnBothPaths {
    private static final int N = 50;

    private static final class Particle {
        int position;
        long mass = 3;
        byte charge = 2;
    }

    /** Keeps running totals on the device alone. */
    private static final class Totals extends Kernel {
        @Scratch int[] totals = new int[N];
        @Scratch final AtomicInteger[] calls = new AtomicInteger[1];
        final int[] out = new int[N];

        @Override public void run() {
            totals[getGlobalId()] += getGlobalId();
            atomicInc(calls[0]);
        }

        public void report() { out[getGlobalId()] = totals[getGlobalId()] + atomicGet(calls[0]); }
    }

    @Test
    public void aPassEndsBeforeTheNextStarts() {
        int[][] rows = new int[2][N];
        onPath(new Kernel() {
            @Override public void run() {
                int from = getPassId() & 1;
                rows[1 - from][getGlobalId()] = rows[from][(getGlobalId() + 1) % N] + getPassId();
            }
        }).execute(N, 10);
        assertEach(rows[0], i -> 45);
    }

    @Test
    public void b21NarrowScalarFieldsAndZeroPasses() {
        boolean flag = mode != null;
        short small = (short) -N;
        char letter = (char) (0xff00 + mode.ordinal());
        int[] out = new int[1];
        Kernel kernel = onPath(new Kernel() {
            short field = small;

            @Override public void run() { out[0] += flag ? field + letter : 0; }
        });
        kernel.execute(1, 0).execute(1);
        assertEquals(small + letter, out[0]);
    }

    @Test
    public void b22TwoKernelClassesOverOneElementClass() {
        Particle[] particles = {new Particle(), new Particle()};
        onPath(new Kernel() {
            @Override public void run() { particles[getGlobalId()].position = 5; }
        }).execute(2);
        onPath(new Kernel() {
            @Override public void run() {
                Particle particle = particles[getGlobalId()];
                particle.mass *= particle.position + particle.charge;
            }
        }).execute(2);
        assertArrayEquals(new long[] {21, 21}, new long[] {particles[0].mass, particles[1].mass});
    }

    @Test
    public void b24AnotherThreadFollowsAndCancelsPasses() {
        Counter kernel = onPath(new Counter(N));
        assertEquals(KernelRunner.PASS_ID_COMPLETED_EXECUTION, kernel.getCurrentPass());
        CompletableFuture<Kernel> run = CompletableFuture.supplyAsync(() -> kernel.execute(N, Integer.MAX_VALUE));
        while (kernel.getCurrentPass() < 3 && !run.isDone()) {
            System.gc(); // must not wait for the kernel
        }
        assertTrue(kernel.isExecuting());
        kernel.cancelMultiPass();
        run.join();
        assertTrue(kernel.counts[0] >= 3 && kernel.counts[0] < Integer.MAX_VALUE);
        assertEach(kernel.counts, i -> kernel.counts[0]);
        assertFalse(kernel.isExecuting());
        assertEquals(KernelRunner.CANCEL_STATUS_FALSE, kernel.getCancelState());
    }

    @Test
    public void anEarlyCancelIsLost() {
        Counter kernel = onPath(new Counter(N));
        kernel.execute(N);
        kernel.cancelMultiPass();
        assertEquals(KernelRunner.CANCEL_STATUS_TRUE, kernel.getCancelState());
        kernel.execute(N, 4);
        assertEach(kernel.counts, i -> 5);
    }

    @Test
    public void storesToScalarFieldsStayInTheItem() {
        class Scribbler extends Kernel {
            final int[] out = new int[N];
            int note = -1;

            @Override public void run() {
                note = getGlobalId();
                out[getGlobalId()] = note;
            }
        }
        Scribbler kernel = onPath(new Scribbler());
        kernel.execute(N);
        assertEach(kernel.out, i -> i);
        assertEquals(-1, kernel.note);
    }

    @Test
    public void scratchStartsZeroedAndLastsAcrossEntryPoints() {
        Totals kernel = onPath(new Totals());
        kernel.totals[1] = 1000;
        kernel.execute(N, 2).execute(N).execute("report", Range.create(N));
        assertEach(kernel.out, i -> 3 * i + 3 * N);
        assertEach(kernel.totals, i -> i == 1 ? 1000 : 0);

        kernel.totals = new int[N + 1];
        kernel.execute("report", Range.create(N));
        assertEach(kernel.out, i -> 3 * N);

        kernel.dispose();
        kernel.execute("report", Range.create(N));
        assertEach(kernel.out, i -> 0);
    }

    @Test
    public void scratchRowsMayGrow() {
        int[] out = new int[1];
        class Growing extends Kernel {
            @Scratch int[][] rows = new int[2][2];

            @Override public void run() { out[0] = rows[1].length * 10 + ++rows[1][rows[1].length - 1]; }
        }
        Growing kernel = onPath(new Growing());
        kernel.execute(1, 2);
        assertEquals(22, out[0]);
        kernel.rows = new int[2][5];
        kernel.execute(1);
        assertEquals(51, out[0]);
    }

    @Test
    public void dataFollowsTheKernelBetweenPaths() {
        Totals kernel = onPath(new Totals());
        kernel.setExplicit(true);
        for (int i = 0; i < 4; i++) {
            kernel.execute(N);
            kernel.setExecutionMode(kernel.isRunningCL() ? Kernel.EXECUTION_MODE.SEQ : Kernel.EXECUTION_MODE.AUTO);
        }
        kernel.execute("report", Range.create(N)).get(kernel.out);
        assertEach(kernel.out, i -> 4 * i + 4 * N);
    }

    @Test
    public void fastMathStaysClose() {
        float[] out = new float[N];
        @Kernel.FastMath
        class Fast extends Kernel {
            @Override public void run() { out[getGlobalId()] = getGlobalId() / 3f * 0.3f + sin(0f); }
        }
        onPath(new Fast()).execute(N);
        for (int i = 0; i < N; i++) {
            assertEquals(i / 10f, out[i], 1e-5f);
        }
    }
}
