import com.aparapi.Range;
import java.util.stream.IntStream;

/** The sum of each group's numbers, by a tree in local memory. */
final class GroupSum extends Workload {
    static final int GROUP = 256;

    final int[] numbers, sums;
    @Local final int[] partial = new int[GROUP];

    GroupSum(Setting setting) {
        int n = setting.size(1 << 16, 1 << 23);
        numbers = setting.randomInts(n, 1000);
        sums = new int[n / GROUP];
        describe(Range.create(n, GROUP), sums, 0);
    }

    @Override public void run() {
        int i = getLocalId();
        partial[i] = numbers[getGlobalId()];
        for (int stride = GROUP / 2; stride > 0; stride /= 2) {
            localBarrier();
            if (i < stride) {
                partial[i] += partial[i + stride];
            }
        }
        if (i == 0) {
            sums[getGroupId()] = partial[0];
        }
    }

    @Override void streams() {
        IntStream.range(0, sums.length).parallel().forEach(group -> {
            int sum = 0;
            for (int i = group * GROUP; i < (group + 1) * GROUP; i++) {
                sum += numbers[i];
            }
            sums[group] = sum;
        });
    }
}
