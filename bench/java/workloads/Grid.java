import java.util.Arrays;
import java.util.stream.IntStream;

/** A blend of two grids, the second read with its right-hand neighbour: arrays of rows. */
final class Grid extends Workload {
    final int n, m;
    final float[][] a, b, c;
    float weight = 0.75f;

    Grid(Setting setting) {
        n = setting.size(150, 1800);
        m = n * 3 / 2;
        a = new float[n][];
        b = new float[n][];
        c = new float[n][m];
        Arrays.setAll(a, i -> setting.randomFloats(m, 0, 1));
        Arrays.setAll(b, i -> setting.randomFloats(m + 1, 0, 1));
        describe(setting.range(m, n), null, 1e-6);
    }

    static float blend(float weight, float own, float other, float othersNeighbour) {
        return weight * own + (1 - weight) * 0.5f * (other + othersNeighbour);
    }

    @Override public void run() {
        int j = getGlobalId(0), i = getGlobalId(1);
        c[i][j] = blend(weight, a[i][j], b[i][j], b[i][j + 1]);
    }

    @Override void streams() {
        IntStream.range(0, n).parallel().forEach(i -> {
            float[] own = a[i], others = b[i], blended = c[i];
            for (int j = 0; j < m; j++) {
                blended[j] = blend(weight, own[j], others[j], others[j + 1]);
            }
        });
    }

    @Override Object snapshot() {
        float[] flat = new float[n * m];
        for (int i = 0; i < n; i++) {
            System.arraycopy(c[i], 0, flat, i * m, m);
        }
        return flat;
    }

    @Override void restore(Object snapshot) {
        for (int i = 0; i < n; i++) {
            System.arraycopy(snapshot, i * m, c[i], 0, m);
        }
    }
}
