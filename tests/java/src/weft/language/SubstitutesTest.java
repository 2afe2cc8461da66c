package weft.language;

import java.util.Arrays;
import java.util.List;
import org.junit.Test;

/** Methods of the JDK for which the translator has code of its own. */
public class SubstitutesTest {
    @Test
    public void aPartOfAnyLengthIsSorted() {
        new Formula() {
            @Override long value(int i) {
                int[] numbers = new int[70];
                Arrays.setAll(numbers, k -> (k + i) * 0x9e3779b9 >> 26);
                Arrays.sort(numbers, i % 2, i % 2 + i / 2);
                return Arrays.hashCode(numbers);
            }
        }.check();
    }

    @Test
    public void everyTypeHasItsOrder() {
        new Formula() {
            @Override long value(int i) {
                byte[] bytes = {(byte) (3 * i), 5, -5};
                short[] shorts = {(short) (400 * i), 5, -5};
                char[] chars = {(char) -i, 5, 65500};
                long[] longs = {(long) i << 57, 5, -5};
                float[] floats = {Float.NaN, 0f, -0f, i - 9, -1};
                double[] doubles = {0d, Double.NaN, -0d, i - 9, Double.POSITIVE_INFINITY};
                Arrays.sort(bytes);
                Arrays.sort(shorts);
                Arrays.sort(chars);
                Arrays.sort(longs);
                Arrays.sort(floats);
                Arrays.sort(doubles);
                return bytes[i % 3] + shorts[i % 3] + chars[i % 3] + longs[i % 3] + bits(floats[i % 5])
                        + 3 * bits(doubles[i % 5]);
            }
        }.check();
    }

    @Test
    public void aBadPartIsTheJdksFault() {
        int[] numbers = new int[3];
        new Formula() {
            @Override long value(int i) {
                Arrays.sort(numbers, i / 130 * 2, 1);
                return 0;
            }
        }.checkFault("fromIndex(2) > toIndex(1)");
    }

    @Test
    public void arraysAreComparedAndFixedListsWalked() {
        List<int[]> keys = List.of(new int[] {1, 7}, new int[] {1}, new int[] {1, 9}, new int[] {2, 7});
        List<Long> few = List.of(5L);
        new Formula() {
            @Override long value(int i) {
                long found = Arrays.equals(i % 2 == 0 ? null : new long[0], null) ? 1 : 0;
                for (int[] key : keys) {
                    found = 2 * found + (Arrays.equals(key, new int[] {1, i}) ? 1 : 0);
                }
                for (long factor : few) {
                    found *= factor;
                }
                return found;
            }
        }.check();
    }
}
