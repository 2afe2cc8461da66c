#include "part.isph"

export void nearest_centroid_part(PART, uniform int count, uniform int dimensions,
                                  const uniform float points[], const uniform float centroids[],
                                  uniform int labels[]) {
    foreach (i = first ... end) {
        int best = 0;
        float least = floatbits(0x7f800000); // infinity
        for (uniform int c = 0; c < count; c++) {
            float distance = 0;
            for (uniform int d = 0; d < dimensions; d++) {
                float gap = points[i * dimensions + d] - centroids[c * dimensions + d];
                distance += gap * gap;
            }
            if (distance < least) {
                least = distance;
                best = c;
            }
        }
        labels[i] = best;
    }
}
