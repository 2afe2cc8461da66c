#include "part.isph"

export void grid_part(PART, uniform int n, uniform int m, uniform float weight,
                      const uniform float a[], const uniform float b[], uniform float c[]) {
    for (uniform int i = first; i < end; i++) {
        const uniform float *uniform others = b + i * (m + 1);
        foreach (j = 0 ... m)
            c[i * m + j] =
                weight * a[i * m + j] + (1 - weight) * 0.5f * (others[j] + others[j + 1]);
    }
}
