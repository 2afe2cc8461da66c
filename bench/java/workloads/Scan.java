import com.aparapi.Range;
import java.util.stream.IntStream;

/** The running totals within each group, by Hillis and Steele's steps in local memory. */
final class Scan extends Workload {
    static final int GROUP = 256;

    final int[] numbers, totals;
    @Local final int[] partial = new int[GROUP];

    Scan(Setting setting) {
        int n = setting.size(200, 1 << 14) * GROUP;
        numbers = setting.randomInts(n, 1000);
        totals = new int[n];
        describe(Range.create(n, GROUP), totals, 0);
    }

    @Override public void run() {
        int i = getLocalId();
        partial[i] = numbers[getGlobalId()];
        localBarrier();
        for (int gap = 1; gap < GROUP; gap *= 2) {
            int earlier = i >= gap ? partial[i - gap] : 0;
            localBarrier();
            partial[i] += earlier;
            localBarrier();
        }
        totals[getGlobalId()] = partial[i];
    }

    @Override void streams() {
        IntStream.range(0, totals.length / GROUP).parallel().forEach(group -> {
            int total = 0;
            for (int i = group * GROUP; i < (group + 1) * GROUP; i++) {
                total += numbers[i];
                totals[i] = total;
            }
        });
    }
}
