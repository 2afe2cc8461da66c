import java.util.stream.IntStream;

/** The steps that each number takes to reach 1: a divergent loop on 64-bit values. */
final class Collatz extends Workload {
    final int[] steps;

    Collatz(Setting setting) {
        steps = new int[setting.size(5000, 300000)];
        describe(setting.range(steps.length), steps, 0);
    }

    static int stepsToOne(long start) {
        long value = start;
        int count = 0;
        while (value != 1) {
            value = value % 2 == 0 ? value / 2 : 3 * value + 1;
            count++;
        }
        return count;
    }

    @Override public void run() {
        int i = getGlobalId();
        steps[i] = stepsToOne(i + 1);
    }

    @Override void streams() {
        IntStream.range(0, steps.length).parallel().forEach(i -> steps[i] = stepsToOne(i + 1));
    }
}
