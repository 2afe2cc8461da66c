/* One step of heat flow over five points, inside a border that stays as it is. */
#include "../workload.h"

WEFT_KERNEL void stencil(int width, int height, const float *in, float *out) {
    int x = weft_global_id(0), y = weft_global_id(1);
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
        return;
    int i = y * width + x;
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

static int n;
static float *in, *out;

static void set_up(int size) {
    n = size;
    in = random_floats(n * n, 0, 1);
    out = new_float_output(n * n);
}

static void launch(void) {
    LAUNCH(stencil, weft_range(n, n), n, n, DATA(in), DATA(out));
}

static void loop(void) {
#pragma omp parallel for
    for (int y = 1; y < n - 1; y++)
#pragma omp simd
        for (int i = y * n + 1; i < (y + 1) * n - 1; i++)
            out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

static struct cost cost(void) {
    return cost_of(n * n, 8, 5);
}

WORKLOAD(stencil, .sizes = {256, 4096, 8192}, .tolerance = 1e-6)
