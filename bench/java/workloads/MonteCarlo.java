import java.util.stream.IntStream;

/** Darts at a quarter circle: a generator for each item, and one contended counter. */
final class MonteCarlo extends Workload {
    final int n;
    final int[] total = new int[1];
    int darts = 64;

    MonteCarlo(Setting setting) {
        n = setting.size(2000, 200000);
        describe(setting.range(n), total, 1e-5);
    }

    static int nextRandom(int state) {
        int next = state ^ (state << 13);
        next ^= next >>> 17;
        return next ^ (next << 5);
    }

    int hitsOf(int item) {
        int state = (item + 1) * 0x9e3779b9;
        int hits = 0;
        for (int dart = 0; dart < darts; dart++) {
            state = nextRandom(state);
            float x = (state >>> 8) / 16777216.0f;
            state = nextRandom(state);
            float y = (state >>> 8) / 16777216.0f;
            if (x * x + y * y <= 1) {
                hits++;
            }
        }
        return hits;
    }

    @Override public void run() {
        atomicAdd(total, 0, hitsOf(getGlobalId()));
    }

    @Override void streams() {
        total[0] += IntStream.range(0, n).parallel().map(this::hitsOf).sum();
    }
}
