/* Darts at a quarter circle: a generator for each item, and one contended counter. */
#include "../workload.h"

enum { DARTS = 64 };

HELPER uint32_t next_random(uint32_t state) {
    state ^= state << 13;
    state ^= state >> 17;
    return state ^ (state << 5);
}

HELPER int hits_of(int item, int darts) {
    uint32_t state = (item + 1) * 0x9e3779b9U;
    int hits = 0;
    for (int dart = 0; dart < darts; dart++) {
        state = next_random(state);
        float x = (int)(state >> 8) / 16777216.0f;
        state = next_random(state);
        float y = (int)(state >> 8) / 16777216.0f;
        if (x * x + y * y <= 1)
            hits++;
    }
    return hits;
}

WEFT_KERNEL void monte_carlo(int darts, int *total) {
    weft_atomic_add(total, hits_of(weft_global_id(0), darts));
}

static int n, *total;

static void set_up(int size) {
    n = size;
    total = new_int_output(1);
}

static void launch(void) {
    LAUNCH(monte_carlo, weft_range(n), DARTS, DATA(total));
}

static void loop(void) {
    unsigned hits = *total;
#pragma omp parallel for simd reduction(+ : hits)
    for (int i = 0; i < n; i++)
        hits += hits_of(i, DARTS);
    *total = (int)hits;
}

static struct cost cost(void) {
    return cost_of(n, 0, DARTS * 23);
}

WORKLOAD(monte_carlo, .sizes = {2000, 200000, 1 << 22}, .tolerance = 1e-5, .is_compute_bound = true)
