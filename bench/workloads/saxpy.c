/* y += a x: as fast as memory is. */
#include "../workload.h"

WEFT_KERNEL void saxpy(float a, const float *x, float *y) {
    int i = weft_global_id(0);
    y[i] += a * x[i];
}

static int n;
static float *x, *y;

static void set_up(int size) {
    n = size;
    x = random_floats(n, -1, 1);
    y = new_float_output(n);
    for (int i = 0; i < n; i++)
        y[i] = i % 7;
}

static void launch(void) {
    LAUNCH(saxpy, weft_range(n), 2.5f, DATA(x), DATA(y));
}

static void loop(void) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        y[i] += 2.5f * x[i];
}

static struct cost cost(void) {
    return cost_of(n, 12, 2);
}

WORKLOAD(saxpy, .sizes = {1 << 16, 1 << 24, 1 << 26}, .tolerance = 1e-6)
