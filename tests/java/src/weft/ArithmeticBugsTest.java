package weft;

import static org.junit.Assert.assertArrayEquals;
import static weft.support.Checks.assertEach;

import com.aparapi.Kernel;
import java.util.Arrays;
import org.junit.Test;
import weft.support.OnBothPaths;

/**
 * B1 to B12 of docs/aparapi.md: where Aparapi's values differ from plain Java's. Inputs are fields, so javac folds
 * nothing.
 */
public class ArithmeticBugsTest extends OnBothPaths {
    private abstract static class Values extends Kernel {
        final double[] out = new double[8];
        int minusOne = -1;
        int largest = Integer.MAX_VALUE;
        float one = 1;
        float nan = Float.NaN;
    }

    private static final class Doubler {
        static int apply(int x) { return 2 * x; }
    }

    private static final class Negator {
        static int apply(int x) { return -x; }
    }

    private static final class Box {
        int first;
        int second;
    }

    private void assertGives(Values kernel, double... expected) {
        onPath(kernel).execute(1);
        assertArrayEquals(Arrays.copyOf(expected, kernel.out.length), kernel.out, 0);
    }

    @Test
    public void b1RoundMinMaxAndAbs() {
        assertGives(new Values() {
            @Override public void run() {
                out[0] = round(5.5f * one) / 4;
                out[1] = round(-2.5f * one);
                out[2] = min(nan, one);
                out[3] = max(1.0, nan);
                out[4] = abs(minusOne) - 2 < 0 ? 1 : 0;
                out[5] = round(1e30f * one);
            }
        }, 1, -2, Double.NaN, Double.NaN, 1, Integer.MAX_VALUE);
    }

    @Test
    public void b2UnsignedShiftGivesASignedValue() {
        assertGives(new Values() {
            @Override public void run() { out[0] = (long) ((minusOne >>> 28) - 20); }
        }, -5);
    }

    @Test
    public void b3OverflowWraps() {
        assertGives(new Values() {
            @Override public void run() {
                out[0] = largest + 1 > largest ? 1 : 2;
                out[1] = largest * 2 / 2;
            }
        }, 2, -1);
    }

    @Test
    public void b4CastsSaturate() {
        assertGives(new Values() {
            @Override public void run() {
                out[0] = (int) (1e20f * one);
                out[1] = (long) (-1e300 * one);
                out[2] = (int) nan + 7;
                out[3] = (byte) (1e20f * one);
            }
        }, Integer.MAX_VALUE, Long.MIN_VALUE, 7, -1);
    }

    @Test
    public void b5NegatedComparisonsWithNan() {
        assertGives(new Values() {
            @Override public void run() {
                out[0] = !(nan >= one) ? 1 : 2;
                out[1] = !(nan < one) ? 1 : 2;
                out[2] = nan <= one || nan > one ? 1 : 2;
            }
        }, 1, 1, 2);
    }

    @Test
    public void b6OnlyFmaIsFused() {
        assertGives(new Values() {
            @Override public void run() {
                float a = one + 0x1p-13f;
                float b = one - 0x1p-13f;
                double c = one + 0x1p-30;
                double d = one - 0x1p-30;
                out[0] = a * b - one;
                out[1] = mad(a, b, -one);
                out[2] = fma(a, b, -one);
                out[3] = mad(c, d, -one);
                out[4] = fma(c, d, -one);
            }
        }, 0, 0, -0x1p-26, 0, -0x1p-60);
    }

    @Test
    public void b7EvaluationOrder() {
        assertGives(new Values() {
            @Override public void run() {
                int i = minusOne + 1;
                int m = minusOne;
                out[i++] = i;
                out[1] = -(-m);
                out[2] = m;
            }
        }, 1, -1, -1);
    }

    @Test
    public void b8NewArraysAreZeroed() {
        assertGives(new Values() {
            @Override public void run() {
                for (int round = 0; round < 4; round++) {
                    int[] fresh = new int[2];
                    fresh[(round + minusOne) & 1] += 5;
                    out[round] = fresh[0] + fresh[1];
                }
            }
        }, 5, 5, 5, 5);
    }

    @Test
    public void b9StaticMethodsOfTheSameName() {
        assertGives(new Values() {
            @Override public void run() {
                out[0] = Doubler.apply(minusOne);
                out[1] = Negator.apply(minusOne);
            }
        }, -2, 1);
    }

    @Test
    public void b10OverriddenMath() {
        assertGives(new Values() {
            @Override protected float sin(float x) { return x + 41; }
            @Override protected int abs(int x) { return 3 * super.abs(x); }

            @Override public void run() {
                out[0] = sin(one);
                out[1] = abs(minusOne);
            }
        }, 42, 3);
    }

    @Test
    public void b11JaggedRows() {
        int[][] rows = {{1}, {1, 2, 3}, {}, {4, 5}};
        int[] sums = new int[rows.length];
        onPath(new Kernel() {
            @Override public void run() {
                for (int element : rows[getGlobalId()]) {
                    sums[getGlobalId()] += element;
                }
            }
        }).execute(rows.length);
        assertArrayEquals(new int[] {1, 6, 0, 9}, sums);
    }

    @Test
    public void b12AnObjectTwiceInAnArray() {
        Box box = new Box();
        Box[] boxes = {box, box};
        onPath(new Kernel() {
            @Override public void run() {
                if (getGlobalId() == 0) {
                    boxes[0].first = 1;
                } else {
                    boxes[1].second = 2;
                }
            }
        }).execute(2);
        assertEach(new int[] {box.first, box.second}, i -> i + 1);
    }
}
