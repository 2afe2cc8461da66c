/* A blend of two grids, the second read with its right-hand neighbour: A[n][m] parameters. */
#include "../workload.h"

#define WEIGHT 0.75f

HELPER float blend(float weight, float own, float other, float others_neighbour) {
    return weight * own + (1 - weight) * 0.5f * (other + others_neighbour);
}

#ifndef __CUDACC__
WEFT_KERNEL void grid(int n, int m, float weight, const float a[n][m], const float b[n][m + 1],
                      float c[n][m]) {
    int j = weft_global_id(0), i = weft_global_id(1);
    c[i][j] = blend(weight, a[i][j], b[i][j], b[i][j + 1]);
}
#else /* C++ has no such parameters. */
WEFT_KERNEL void grid(int n, int m, float weight, const float *a, const float *b, float *c) {
    int j = weft_global_id(0), i = weft_global_id(1);
    c[i * m + j] = blend(weight, a[i * m + j], b[i * (m + 1) + j], b[i * (m + 1) + j + 1]);
}
#endif

static int n, m;
static float *a, *b, *c;

static void set_up(int size) {
    n = size;
    m = size * 3 / 2;
    a = random_floats(n * m, 0, 1);
    b = random_floats(n * (m + 1), 0, 1);
    c = new_float_output(n * m);
}

static void launch(void) {
    LAUNCH(grid, weft_range(m, n), n, m, WEIGHT, DATA(a), DATA(b), DATA(c));
}

static void loop(void) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        const float *others = b + i * (m + 1);
#pragma omp simd
        for (int j = 0; j < m; j++)
            c[i * m + j] = blend(WEIGHT, a[i * m + j], others[j], others[j + 1]);
    }
}

static struct cost cost(void) {
    return cost_of(n * m, 12, 4);
}

WORKLOAD(grid, .sizes = {150, 1800, 5000}, .tolerance = 1e-6)
