/** Heat flowing along a short rod with insulated ends, over a thousand passes. */
final class Heat extends Workload {
    static final int STEPS = 1000;

    final int n;
    final float[] even, odd;
    float rate = 0.25f;

    Heat(Setting setting) {
        n = setting.size(1000, 20000);
        even = setting.randomFloats(n, 0, 100);
        odd = new float[n];
        describe(setting.range(n), even, 1e-5);
    }

    float nextTemperature(int i, float[] rod) {
        float left = i > 0 ? rod[i - 1] : rod[i], right = i < n - 1 ? rod[i + 1] : rod[i];
        return rod[i] + rate * (left - 2 * rod[i] + right);
    }

    @Override public void run() {
        int i = getGlobalId();
        if (getPassId() % 2 == 0) {
            odd[i] = nextTemperature(i, even);
        } else {
            even[i] = nextTemperature(i, odd);
        }
    }

    @Override void launch() {
        execute(range, STEPS);
    }

    @Override void streams() {
        for (int step = 0; step < STEPS; step++) {
            float[] from = step % 2 == 0 ? even : odd, to = step % 2 == 0 ? odd : even;
            inBlocks(n, (start, end) -> {
                for (int i = start; i < end; i++) {
                    to[i] = nextTemperature(i, from);
                }
            });
        }
    }
}
