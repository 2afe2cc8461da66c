/* The assignment step of k-means: an inner loop over a small table. */
#include "../workload.h"

enum { CENTROIDS = 16, DIMENSIONS = 4 };

HELPER int nearest(int point, int count, int dimensions, const float *points,
                   const float *centroids) {
    int best = 0;
    float least = INFINITY;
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

WEFT_KERNEL void nearest_centroid(int count, int dimensions, const float *points,
                                  const float *centroids, int *labels) {
    int i = weft_global_id(0);
    labels[i] = nearest(i, count, dimensions, points, centroids);
}

static int n, *labels;
static float *points, *centroids;

static void set_up(int size) {
    n = size;
    points = random_floats(n * DIMENSIONS, 0, 1);
    centroids = random_floats(CENTROIDS * DIMENSIONS, 0, 1);
    labels = new_int_output(n);
}

static void launch(void) {
    LAUNCH(nearest_centroid, weft_range(n), CENTROIDS, DIMENSIONS, DATA(points), DATA(centroids),
           DATA(labels));
}

static void loop(void) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        labels[i] = nearest(i, CENTROIDS, DIMENSIONS, points, centroids);
}

static struct cost cost(void) {
    return cost_of(n, 4 * DIMENSIONS + 4, CENTROIDS * (3 * DIMENSIONS + 2));
}

WORKLOAD(nearest_centroid, .sizes = {10000, 1000000, 16000000}, .outliers = 1e-4,
         .is_compute_bound = true)
