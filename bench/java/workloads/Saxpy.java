/** y += a x: as fast as memory is. */
final class Saxpy extends Workload {
    final float[] x, y;
    float a = 2.5f;

    Saxpy(Setting setting) {
        int n = setting.size(1 << 16, 1 << 24);
        x = setting.randomFloats(n, -1, 1);
        y = new float[n];
        for (int i = 0; i < n; i++) {
            y[i] = i % 7;
        }
        describe(setting.range(n), y, 1e-6);
    }

    @Override public void run() {
        int i = getGlobalId();
        y[i] += a * x[i];
    }

    @Override void streams() {
        inBlocks(y.length, (start, end) -> {
            for (int i = start; i < end; i++) {
                y[i] += a * x[i];
            }
        });
    }
}
