package weft;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static weft.support.Checks.assertEach;
import static weft.support.Checks.ints;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.Test;
import weft.support.Checks.Counter;
import weft.support.OnBothPaths;

/** Ids, barriers, atomics, and local and private arrays, with B17 and B18 of docs/aparapi.md. */
public class GroupsTest extends OnBothPaths {
    /** Sums each group's ids, with half as much local memory as there are items. */
    private static final class Reduction extends Kernel {
        @Local(groupMultiplier = 2) int[] pairs;
        @Local(groupDivisor = 2) int[] halves;
        final int[] sums = new int[3];

        @Override public void run() {
            int lane = getLocalId();
            pairs[2 * lane + 1] = getGlobalId();
            localBarrier();
            if (lane < halves.length) {
                halves[lane] = pairs[4 * lane + 1] + (4 * lane + 3 < pairs.length ? pairs[4 * lane + 3] : 0);
            }
            localGlobalBarrier();
            for (int i = 0; lane == 0 && i < halves.length; i++) {
                sums[getGroupId()] += halves[i];
            }
        }
    }

    @Test
    public void aLambdaInAFieldHasTheItemsIdsAndBarrier() {
        int[] own = new int[24];
        int[] next = new int[24];
        onPath(new Kernel() {
            final IntSupplier neighbour = () -> {
                own[getGlobalId()] = 100 * getPassId() + 10 * getGroupId() + getLocalId();
                globalBarrier();
                return own[getGlobalId() ^ getLocalSize() - 1];
            };

            @Override public void run() { next[getGlobalId()] = neighbour.getAsInt(); }
        }).execute(Range.create(24, 4), 2);
        assertEach(next, i -> 100 + i / 4 * 10 + 3 - i % 4);
    }

    @Test
    public void b17EveryItemRunsOnce() {
        for (int size : new int[] {0, 1, 7, 1009, 4096}) {
            Counter kernel = onPath(new Counter(size + 1));
            kernel.execute(size);
            assertEach(kernel.counts, i -> i < size ? 1 : 0);
        }
    }

    @Test
    public void b17GroupsThatDoNotDivideTheRange() {
        for (Range range : new Range[] {Range.create(100, 64), Range.create(100, 5000)}) {
            Counter kernel = onPath(new Counter(128));
            kernel.execute(range);
            assertEach(kernel.counts, i -> i < 100 ? 1 : 0);
        }
    }

    @Test
    public void b18PrivateArraysStartZeroedForEachItem() {
        int[] out = new int[5000];
        int[] model = {7, 7};
        onPath(new Kernel() {
            @PrivateMemorySpace(4) final int[] own = model;
            final float[] other_$private$3 = null;

            @Override public void run() {
                for (int i = 0; i < 40; i++) {
                    own[i & 3] += getGlobalId();
                    other_$private$3[i % 3]++;
                }
                out[getGlobalId()] = own[getGlobalId() & 3] + (int) other_$private$3[2];
            }
        }).execute(out.length);
        assertEach(out, i -> 10 * i + 13);
        assertEach(model, i -> 7);
    }

    @Test
    public void b18LocalArraysStartZeroedForEachGroup() {
        int[] out = new int[40 * 6];
        int[] model = {7, 7, 7, 7, 7, 7};
        onPath(new Kernel() {
            @Local final int[] line = model;
            final long[][] grid_$local$ = new long[2][3];
            @Local final AtomicInteger[] arrivals = {new AtomicInteger(9)};

            @Override public void run() {
                int lane = getLocalId();
                line[lane] += getGlobalId();
                grid_$local$[lane / 3][lane % 3]++;
                atomicInc(arrivals[0]);
                localBarrier();
                out[getGlobalId()] = line[5 - lane] * 100 + (int) grid_$local$[1][2] * 10 + atomicGet(arrivals[0]);
            }
        }).execute(Range.create(out.length, 6));
        assertEach(out, i -> (i / 6 * 6 + 5 - i % 6) * 100 + 16);
        assertEach(model, i -> 7);
    }

    @Test
    public void localArraysFollowTheGroupSize() {
        Reduction kernel = onPath(new Reduction());
        for (int size : new int[] {1, 7, 64, 1024}) {
            Arrays.fill(kernel.sums, 0);
            kernel.execute(Range.create(3 * size, size));
            assertEach(kernel.sums, group -> group * size * size + size * (size - 1) / 2);
        }
        assertNull(kernel.pairs);
    }

    @Test
    public void idsInThreeDimensions() {
        for (boolean waits : new boolean[] {false, true}) {
            int[] out = new int[4 * 6 * 10];
            onPath(new Kernel() {
                @Override public void run() {
                    int digits = 0;
                    for (int d = 0; d < 3; d++) {
                        digits = digits * 100 + getGroupId(d) * 10 + getLocalId(d);
                    }
                    if (waits) {
                        globalBarrier();
                    }
                    int row = getGlobalId(2) * getGlobalSize(1) + getGlobalId(1);
                    out[row * getNumGroups(0) * getLocalSize(0) + getGlobalId(0)] += digits + 1;
                }
            }).execute(Range.create3D(4, 6, 10, 2, 3, 2));
            assertEach(out, i -> i % 4 / 2 * 100000 + i % 2 * 10000 + i / 4 % 6 / 3 * 1000 + i / 4 % 3 * 100
                    + i / 24 / 2 * 10 + i / 24 % 2 + 1);
        }
    }

    @Test
    public void idsWithoutBarriers() {
        int[] out = new int[300 * 8];
        Range range = Range.create2D(300, 8);
        onPath(new Kernel() {
            @Override public void run() {
                out[getGlobalId(1) * 300 + getGlobalId(0)] += getGroupId(0) * 1000 + getLocalId(0) + getLocalId(1);
            }
        }).execute(range);
        int width = range.getLocalSize(0);
        assertEach(out, i -> i % 300 / width * 1000 + i % 300 % width + i / 300 % range.getLocalSize(1));
    }

    @Test
    public void atomicsReturnThePreviousValue() {
        AtomicInteger[] cell = {new AtomicInteger()};
        int[] plain = {3};
        int[] out = new int[14];
        onPath(new Kernel() {
            @Override public void run() {
                AtomicInteger p = cell[0];
                atomicSet(p, 10);
                out[0] = atomicInc(p);
                out[1] = atomicDec(p);
                out[2] = atomicAdd(p, 5);
                out[3] = atomicSub(p, 20);
                out[4] = atomicMax(p, 2);
                out[5] = atomicMin(p, -7);
                out[6] = atomicXchg(p, 12);
                out[7] = atomicAnd(p, 10);
                out[8] = atomicOr(p, 3);
                out[9] = atomicXor(p, 6);
                out[10] = atomicCmpXchg(p, 0, 99);
                out[11] = atomicCmpXchg(p, 13, 1);
                out[12] = atomicGet(p);
                out[13] = atomicAdd(plain, 0, 4);
            }
        }).execute(1);
        assertArrayEquals(new int[] {10, 11, 10, 15, -5, 2, -7, 12, 8, 11, 13, 13, 1, 3}, out);
        assertEquals(7, plain[0]);
    }

    @Test
    public void b19AFailedCompareExchangeNeverLooksLikeASuccess() {
        AtomicInteger[] locks = Stream.generate(AtomicInteger::new).limit(2).toArray(AtomicInteger[]::new);
        int[] guarded = new int[2];
        onPath(new Kernel() {
            @Override public void run() {
                int which = getGlobalId() & 1;
                boolean done = false;
                while (!done) {
                    if (atomicCmpXchg(locks[which], 0, 1) == 0) {
                        guarded[which]++;
                        atomicSet(locks[which], 0);
                        done = true;
                    }
                }
            }
        }).execute(20000);
        assertArrayEquals(ints(2, i -> 10000), guarded);
    }
}
