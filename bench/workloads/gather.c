/* Look-ups at random places in a table. */
#include "../workload.h"

WEFT_KERNEL void gather(const float *table, const int *places, float *found) {
    int i = weft_global_id(0);
    found[i] = table[places[i]];
}

static int n, *places;
static float *table, *found;

static void set_up(int size) {
    n = size;
    table = random_floats(n / 16, 0, 1);
    places = random_ints(n, n / 16);
    found = new_float_output(n);
}

static void launch(void) {
    LAUNCH(gather, weft_range(n), DATA(table), DATA(places), DATA(found));
}

static void loop(void) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        found[i] = table[places[i]];
}

static struct cost cost(void) {
    return cost_of(n, 8 + 4.0 / 16, 0);
}

WORKLOAD(gather, .sizes = {1 << 16, 1 << 23, 1 << 26})
