/* The steps that each number takes to reach 1: a divergent loop on 64-bit values. */
#include "../workload.h"

HELPER int steps_to_one(int64_t value) {
    int steps = 0;
    while (value != 1) {
        value = value % 2 == 0 ? value / 2 : 3 * value + 1;
        steps++;
    }
    return steps;
}

WEFT_KERNEL void collatz(int *steps) {
    int i = weft_global_id(0);
    steps[i] = steps_to_one(i + 1);
}

static int n, *steps;

static void set_up(int size) {
    n = size;
    steps = new_int_output(n);
}

static void launch(void) {
    LAUNCH(collatz, weft_range(n), DATA(steps));
}

static void loop(void) {
    int *out = steps, count = n;
#pragma omp parallel for simd schedule(dynamic, 256)
    for (int i = 0; i < count; i++)
        out[i] = steps_to_one(i + 1);
}

static struct cost cost(void) {
    return cost_of(n, 4, (4 * WIDE + 1) * sum_of(steps, n) / n);
}

WORKLOAD(collatz, .sizes = {5000, 300000, 5000000}, .is_compute_bound = true, .is_uneven = true)
