import java.util.stream.IntStream;

/** The pull of every body on every other: an inner loop with a square root and a division. */
final class Nbody extends Workload {
    static final float SOFTENING = 0.01f;

    final int n;
    final float[] x, y, z, mass, acceleration;

    Nbody(Setting setting) {
        n = setting.size(1024, 8192);
        x = setting.randomFloats(n, -1, 1);
        y = setting.randomFloats(n, -1, 1);
        z = setting.randomFloats(n, -1, 1);
        mass = setting.randomFloats(n, 1, 2);
        acceleration = new float[3 * n];
        describe(setting.range(n), acceleration, 1e-4);
    }

    void accelerate(int i) {
        float ax = 0, ay = 0, az = 0;
        for (int j = 0; j < n; j++) {
            float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            float inverse = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
            float pull = mass[j] * inverse * inverse * inverse;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        acceleration[i] = ax;
        acceleration[n + i] = ay;
        acceleration[2 * n + i] = az;
    }

    @Override public void run() {
        accelerate(getGlobalId());
    }

    @Override void streams() {
        IntStream.range(0, n).parallel().forEach(this::accelerate);
    }
}
