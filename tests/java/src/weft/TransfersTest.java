package weft;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static weft.support.Checks.assertEach;
import static weft.support.Checks.ints;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;
import weft.support.Checks.Counter;
import weft.support.OnBothPaths;

/** What reaches the device and what comes back, with B13 to B16 of docs/aparapi.md. */
public class TransfersTest extends OnBothPaths {
    private static final int N = 100;
    private static final int[] STATIC_ARRAY = new int[N];

    @Test
    public void b13ConstantArraysFollowTheHost() {
        int[] source = new int[N];
        int[] out = new int[N];
        Kernel kernel = onPath(new Kernel() {
            @Constant final int[] table = source;

            @Override public void run() { out[getGlobalId()] = table[getGlobalId()]; }
        });
        kernel.execute(N);
        Arrays.fill(source, 9);
        kernel.execute(N);
        assertEach(out, i -> 9);
    }

    @Test
    public void b14StoresThroughParametersAliasesAndStatics() {
        int[] in = new int[N];
        int[] byParameter = new int[N];
        int[] byAlias = new int[N];
        Kernel kernel = onPath(new Kernel() {
            void copy(int[] from, int[] to, int i) { to[i] = from[i]; }

            @Override public void run() {
                int[] alias = byAlias;
                copy(in, byParameter, getGlobalId());
                alias[getGlobalId()] = STATIC_ARRAY[getGlobalId()] = byParameter[getGlobalId()];
            }
        });
        kernel.execute(N);
        Arrays.setAll(in, i -> i + mode.ordinal());
        kernel.execute(N);
        assertArrayEquals(new int[][] {in, in, in}, new int[][] {byParameter, byAlias, STATIC_ARRAY});
    }

    @Test
    public void b15TwoFieldsForOneArray() {
        int[] left = new int[N];
        int[] right = left;
        onPath(new Kernel() {
            @Override public void run() {
                left[getGlobalId()] = getGlobalId();
                right[getGlobalId()] += 1000;
            }
        }).execute(N);
        assertEach(left, i -> i + 1000);
    }

    @Test
    public void b16ExplicitGridsKeepTheirResults() {
        int[][] grid = new int[N][2];
        int[][][] cube = new int[N][2][2];
        Kernel kernel = onPath(new Kernel() {
            @Override public void run() {
                grid[getGlobalId()][1]++;
                cube[getGlobalId()][1][0] += 2;
            }
        });
        kernel.setExplicit(true);
        kernel.execute(N).execute(N).execute(N).get(grid).get(cube);
        assertEach(ints(N, i -> grid[i][1] * 10 + cube[i][1][0]), i -> 36);
    }

    @Test
    public void putTakesTheContentsAtTheNextExecute() {
        Counter kernel = explicit(new Counter(N));
        Arrays.fill(kernel.counts, 10);
        kernel.execute(N).get(kernel.counts);
        assertEach(kernel.counts, i -> 11);
        kernel.put(kernel.counts);
        Arrays.fill(kernel.counts, 20);
        kernel.execute(N).get(kernel.counts);
        assertEach(kernel.counts, i -> 21);
    }

    @Test
    public void partsMove() {
        Counter kernel = explicit(new Counter(N));
        kernel.execute(N).get(kernel.counts, 10);
        assertEach(Arrays.copyOf(kernel.counts, 10), i -> 1);
        Arrays.fill(kernel.counts, 40, 45, 100);
        kernel.put(kernel.counts, 40, 5).execute(N).get(kernel.counts, 38, 9);
        assertArrayEquals(new int[] {2, 2, 101, 101, 101, 101, 101, 2, 2}, Arrays.copyOfRange(kernel.counts, 38, 47));
    }

    @Test
    public void aPartMustLieInsideItsArray() {
        Counter kernel = explicit(new Counter(N));
        assertThrows(IndexOutOfBoundsException.class, () -> kernel.put(kernel.counts, N + 1));
        assertThrows(IndexOutOfBoundsException.class, () -> kernel.get(kernel.counts, -1, 2));
        assertThrows(IndexOutOfBoundsException.class, () -> kernel.get(kernel.counts, 5, Integer.MAX_VALUE));
    }

    @Test
    public void unknownAndNullArraysAreIgnored() {
        Counter kernel = explicit(new Counter(N));
        int[] other = {7};
        assertSame(kernel, kernel.execute(N).put(other).get(other).put((int[]) null).get((float[][]) null));
        assertEquals(7, other[0]);
    }

    @Test
    public void shortsAndAtomicsMove() {
        short[] shorts = new short[N];
        AtomicInteger[] totals = {new AtomicInteger(5), new AtomicInteger()};
        Kernel kernel = explicit(new Kernel() {
            @Override public void run() { atomicAdd(totals[getGlobalId() & 1], ++shorts[getGlobalId()]); }
        });
        kernel.execute(N).get(totals, 1);
        assertEquals(5 + N / 2, totals[0].get());
        totals[1].set(0);
        kernel.put(totals, 1, 1).execute(N).get(totals).get(shorts);
        assertArrayEquals(new int[] {5 + 3 * N / 2, N, 2}, new int[] {totals[0].get(), totals[1].get(), shorts[N - 1]});
    }

    @Test
    public void aRepointedFieldNeedsNoPut() {
        Counter kernel = explicit(new Counter(N));
        kernel.execute(N);
        kernel.counts = ints(2 * N, i -> i);
        kernel.execute(2 * N).get(kernel.counts);
        assertEach(kernel.counts, i -> i + 1);
    }

    @Test
    public void leavingExplicitModeLosesNothing() {
        Counter kernel = explicit(new Counter(N));
        kernel.execute(N);
        kernel.setExplicit(false);
        kernel.execute(N);
        assertEach(kernel.counts, i -> 2);
    }

    @Test
    public void explicitModeCannotStartLate() {
        Counter kernel = onPath(new Counter(N));
        kernel.execute(N);
        kernel.setExplicit(true);
        kernel.execute(N);
        assertEach(kernel.counts, i -> 2);
    }

    @Test
    public void disposeEndsExplicitModeAndMayBeRepeated() {
        Counter kernel = explicit(new Counter(N));
        kernel.execute(N).get(kernel.counts);
        kernel.dispose();
        kernel.dispose();
        assertFalse(kernel.isExplicit());
        kernel.execute(N);
        assertEach(kernel.counts, i -> 2);
    }

    @Test
    public void aCloneIsAKernelOfItsOwn() {
        Counter kernel = explicit(new Counter(N));
        kernel.execute(N);
        Counter copy = (Counter) kernel.clone();
        copy.counts = new int[N];
        copy.execute(Range.create(N), 5).get(copy.counts);
        copy.dispose();
        kernel.execute(N).get(kernel.counts);
        assertEach(copy.counts, i -> 5);
        assertEach(kernel.counts, i -> 2);
    }

    @Test
    public void cleaningUpRepointsArraysAfterCompiledRunsOnly() {
        Counter kernel = onPath(new Counter(N));
        int[] counts = kernel.counts;
        kernel.cleanUpArrays();
        kernel.setAutoCleanUpArrays(true);
        kernel.execute(N);
        assertEquals(kernel.isRunningCL() ? 1 : N, kernel.counts.length);
        kernel.counts = counts;
        kernel.execute(N);
        assertEach(counts, i -> 2);
    }

    private <K extends Kernel> K explicit(K kernel) {
        kernel.setExplicit(true);
        return onPath(kernel);
    }
}
