import java.util.stream.IntStream;

/** The assignment step of k-means: an inner loop over a small table. */
final class NearestCentroid extends Workload {
    final float[] points, centroids;
    final int[] labels;
    int count = 16;
    int dimensions = 4;

    NearestCentroid(Setting setting) {
        int n = setting.size(10000, 1000000);
        points = setting.randomFloats(n * dimensions, 0, 1);
        centroids = setting.randomFloats(count * dimensions, 0, 1);
        labels = new int[n];
        describe(setting.range(n), labels, 0);
        outliers = 1e-4;
    }

    int nearest(int point) {
        int best = 0;
        float least = Float.MAX_VALUE;
        for (int c = 0; c < count; c++) {
            float distance = 0;
            for (int d = 0; d < dimensions; d++) {
                float gap = points[point * dimensions + d] - centroids[c * dimensions + d];
                distance += gap * gap;
            }
            if (distance < least) {
                least = distance;
                best = c;
            }
        }
        return best;
    }

    @Override public void run() {
        int i = getGlobalId();
        labels[i] = nearest(i);
    }

    @Override void streams() {
        IntStream.range(0, labels.length).parallel().forEach(i -> labels[i] = nearest(i));
    }
}
