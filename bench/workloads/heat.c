/* Heat flowing along a short rod with insulated ends, over a thousand passes. */
#include "../workload.h"

enum { STEPS = 1000 };
#define RATE 0.25f

HELPER float next_temperature(int i, int n, float rate, const float *rod) {
    float left = i > 0 ? rod[i - 1] : rod[i], right = i < n - 1 ? rod[i + 1] : rod[i];
    return rod[i] + rate * (left - 2 * rod[i] + right);
}

WEFT_KERNEL void heat(int n, float rate, float *even, float *odd) {
    int i = weft_global_id(0);
    if (weft_pass() % 2 == 0)
        odd[i] = next_temperature(i, n, rate, even);
    else
        even[i] = next_temperature(i, n, rate, odd);
}

static int n;
static float *even, *odd;

static void set_up(int size) {
    n = size;
    even = new_float_output(n);
    odd = NEW_INPUT(float, n);
    for (int i = 0; i < n; i++)
        even[i] = random_float(0, 100);
}

static void launch(void) {
    LAUNCH(heat, weft_passes(weft_range(n), STEPS), n, RATE, DATA(even), DATA(odd));
}

static void loop(void) {
#pragma omp parallel
    for (int step = 0; step < STEPS; step++) {
        const float *from = step % 2 == 0 ? even : odd;
        float *to = step % 2 == 0 ? odd : even;
#pragma omp for simd
        for (int i = 0; i < n; i++)
            to[i] = next_temperature(i, n, RATE, from);
    }
}

static struct cost cost(void) {
    return cost_of((double)STEPS * n, 8, 5);
}

WORKLOAD(heat, .sizes = {1000, 20000, 250000}, .tolerance = 1e-5)
