package weft.language;

import java.util.Arrays;
import java.util.List;
import org.junit.Test;

/** Methods of the JDK for which the translator has code of its own. */
public class SubstitutesTest {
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
