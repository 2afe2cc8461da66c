/* Counts into a few bins, by contended atomics. */
#include "../workload.h"

enum { BINS = 256 };

WEFT_KERNEL void histogram(const int *samples, int *counts) {
    weft_atomic_add(&counts[samples[weft_global_id(0)]], 1);
}

static int n, *samples, *counts;

static void set_up(int size) {
    n = size;
    samples = random_ints(n, BINS);
    counts = new_int_output(BINS);
}

static void launch(void) {
    LAUNCH(histogram, weft_range(n), DATA(samples), DATA(counts));
}

static void loop(void) {
    int *bins = counts, count = n;
#pragma omp parallel for reduction(+ : bins[ : BINS])
    for (int i = 0; i < count; i++)
        bins[samples[i]]++;
}

static struct cost cost(void) {
    return cost_of(n, 4, 1);
}

WORKLOAD(histogram, .sizes = {1 << 16, 1 << 22, 1 << 24})
