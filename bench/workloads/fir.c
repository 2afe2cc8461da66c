/* A finite impulse response filter, with a small table of taps. */
#include "../workload.h"

enum { TAPS = 31 };

HELPER float filtered(int i, int tap_count, const float *taps, const float *signal) {
    float sum = 0;
    for (int k = 0; k < tap_count; k++)
        sum += taps[k] * signal[i + k];
    return sum;
}

WEFT_KERNEL void fir(int tap_count, const float *taps, const float *in, float *out) {
    int i = weft_global_id(0);
    out[i] = filtered(i, tap_count, taps, in);
}

static int n;
static float *taps, *in, *out;

static void set_up(int size) {
    n = size;
    taps = random_floats(TAPS, -1, 1);
    in = random_floats(n + TAPS - 1, -1, 1);
    out = new_float_output(n);
}

static void launch(void) {
    LAUNCH(fir, weft_range(n), TAPS, DATA(taps), DATA(in), DATA(out));
}

static void loop(void) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        out[i] = filtered(i, TAPS, taps, in);
}

static struct cost cost(void) {
    return cost_of(n, 8, 2 * TAPS);
}

WORKLOAD(fir, .sizes = {44100, 2646000, 1 << 25}, .tolerance = 1e-5)
