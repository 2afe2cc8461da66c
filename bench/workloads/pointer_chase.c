/* Each item follows links for some steps, around one shuffled cycle. */
#include "../workload.h"

enum { STEPS = 16 };

HELPER int node_after(int node, int steps, const int *next) {
    for (int step = 0; step < steps; step++)
        node = next[node];
    return node;
}

WEFT_KERNEL void pointer_chase(int steps, const int *next, int *ends) {
    int i = weft_global_id(0);
    ends[i] = node_after(i, steps, next);
}

static int n, *next, *ends;

static void set_up(int size) {
    n = size;
    next = NEW_INPUT(int, n);
    for (int i = 1; i < n; i++) {
        int before = random_int(i);
        next[i] = next[before];
        next[before] = i;
    }
    ends = new_int_output(n);
}

static void launch(void) {
    LAUNCH(pointer_chase, weft_range(n), STEPS, DATA(next), DATA(ends));
}

static void loop(void) {
    int *out = ends, count = n;
#pragma omp parallel for simd
    for (int i = 0; i < count; i++)
        out[i] = node_after(i, STEPS, next);
}

static struct cost cost(void) {
    return cost_of(n, 8, STEPS);
}

WORKLOAD(pointer_chase, .sizes = {1 << 13, 600000, 1 << 23})
