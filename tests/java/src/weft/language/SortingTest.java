package weft.language;

import static org.junit.Assert.assertArrayEquals;

import com.aparapi.Kernel;
import java.util.Arrays;
import java.util.Random;
import org.junit.Test;

/** Arrays.sort on numbers, which is built in. */
public class SortingTest {
    private static final double[] REALS = {0.0, Double.NaN, -0.0, 1.5, Double.NEGATIVE_INFINITY, -2, 1.5, 1e-40, -1};

    private static int scrambled(int i, int k) {
        return (i * 31 + k) * 0x9e3779b9 >> 7;
    }

    @Test
    public void shortArraysSortInJavasOrder() {
        new Formula() {
            @Override long value(int i) {
                byte[] bytes = new byte[5];
                char[] chars = new char[3];
                float[] floats = new float[6];
                for (int k = 0; k < 6; k++) {
                    bytes[k % 5] = (byte) scrambled(i, k);
                    chars[k % 3] = (char) scrambled(i, k);
                    floats[k] = (float) REALS[(scrambled(i, k) >>> 9) % REALS.length];
                }
                Arrays.sort(bytes);
                Arrays.sort(chars);
                Arrays.sort(floats);
                Arrays.sort(new short[0]);
                long hash = 0;
                for (int k = 0; k < 6; k++) {
                    hash = hash * 31 + bytes[k % 5] + 3L * chars[k % 3] + 5L * Float.floatToIntBits(floats[k]);
                }
                return hash;
            }
        }.check();
    }

    @Test
    public void aPartOfAnyLengthIsSorted() {
        new Formula() {
            @Override long value(int i) {
                double[] numbers = new double[N + 2];
                for (int k = 0; k < numbers.length; k++) {
                    numbers[k] = REALS[k % REALS.length] * scrambled(i, k);
                }
                Arrays.sort(numbers, i % 3, i % 3 + i);
                long hash = 0;
                for (double number : numbers) {
                    hash = hash * 31 + Long.rotateLeft(bits(number), 20);
                }
                return hash;
            }
        }.check();
    }

    @Test
    public void theHostsRowsAreSorted() {
        Random random = new Random(1);
        long[][] rows = new long[70][];
        Arrays.setAll(rows, i -> random.longs(i * i / 4).toArray());
        long[][] expected =
                Arrays.stream(rows).map(row -> Arrays.stream(row).sorted().toArray()).toArray(long[][]::new);
        new Kernel() {
            @Override public void run() { Arrays.sort(rows[getGlobalId()]); }
        }.execute(rows.length);
        assertArrayEquals(expected, rows);
    }

    @Test
    public void aBadRangeFaults() {
        class Part extends Formula {
            int from;
            int to;

            @Override long value(int i) {
                int[] numbers = {i, 2, 1};
                Arrays.sort(numbers, from, to);
                return numbers[0];
            }
        }
        Part kernel = new Part();
        for (int[] range : new int[][] {{2, 1}, {-1, 2}, {1, 4}, {Integer.MIN_VALUE, Integer.MAX_VALUE}}) {
            kernel.from = range[0];
            kernel.to = range[1];
            kernel.checkFault();
        }
    }
}
