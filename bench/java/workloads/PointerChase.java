import java.util.stream.IntStream;

/** Each item follows links for some steps, around one shuffled cycle. */
final class PointerChase extends Workload {
    final int[] next, ends;
    int steps = 16;

    PointerChase(Setting setting) {
        int n = setting.size(1 << 13, 600000);
        next = new int[n];
        for (int i = 1; i < n; i++) {
            int before = setting.randomInt(i);
            next[i] = next[before];
            next[before] = i;
        }
        ends = new int[n];
        describe(setting.range(n), ends, 0);
    }

    int nodeAfter(int start) {
        int node = start;
        for (int step = 0; step < steps; step++) {
            node = next[node];
        }
        return node;
    }

    @Override public void run() {
        int i = getGlobalId();
        ends[i] = nodeAfter(i);
    }

    @Override void streams() {
        IntStream.range(0, ends.length).parallel().forEach(i -> ends[i] = nodeAfter(i));
    }
}
