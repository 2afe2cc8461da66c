import com.aparapi.Range;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Sorts each group's numbers in local memory, with a barrier after each of 36 steps. */
final class BitonicSort extends Workload {
    static final int GROUP = 256;

    final int[] numbers, sorted;
    @Local final int[] keys = new int[GROUP];

    BitonicSort(Setting setting) {
        int n = setting.size(40, 2000) * GROUP;
        numbers = setting.randomInts(n, 1000000);
        sorted = new int[n];
        describe(Range.create(n, GROUP), sorted, 0);
    }

    @Override public void run() {
        int i = getLocalId();
        keys[i] = numbers[getGlobalId()];
        localBarrier();
        for (int run = 2; run <= GROUP; run *= 2) {
            for (int gap = run / 2; gap > 0; gap /= 2) {
                int partner = i ^ gap;
                if (partner > i) {
                    int mine = keys[i], theirs = keys[partner];
                    boolean isGreater = mine > theirs, isAscending = (i & run) == 0;
                    if (isGreater == isAscending) {
                        keys[i] = theirs;
                        keys[partner] = mine;
                    }
                }
                localBarrier();
            }
        }
        sorted[getGlobalId()] = keys[i];
    }

    @Override void streams() {
        IntStream.range(0, sorted.length / GROUP).parallel().forEach(group -> {
            System.arraycopy(numbers, group * GROUP, sorted, group * GROUP, GROUP);
            Arrays.sort(sorted, group * GROUP, (group + 1) * GROUP);
        });
    }
}
