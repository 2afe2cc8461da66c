/* The running totals within each group, by Hillis and Steele's steps in local memory. */
#include "../workload.h"

enum { GROUP = 256 };

WEFT_KERNEL void scan(const int *numbers, int *totals) {
    WEFT_LOCAL int partial[GROUP];
    int i = weft_local_id(0);
    partial[i] = numbers[weft_global_id(0)];
    weft_barrier();
    for (int gap = 1; gap < GROUP; gap *= 2) {
        int earlier = i >= gap ? partial[i - gap] : 0;
        weft_barrier();
        partial[i] += earlier;
        weft_barrier();
    }
    totals[weft_global_id(0)] = partial[i];
}

static int n, *numbers, *totals;

static void set_up(int size) {
    n = size * GROUP;
    numbers = random_ints(n, 1000);
    totals = new_int_output(n);
}

static void launch(void) {
    LAUNCH(scan, weft_groups(weft_range(n), GROUP), DATA(numbers), DATA(totals));
}

static void loop(void) {
#pragma omp parallel for
    for (int first = 0; first < n; first += GROUP) {
        int total = 0;
        for (int i = first; i < first + GROUP; i++) {
            total += numbers[i];
            totals[i] = total;
        }
    }
}

static struct cost cost(void) {
    return cost_of(n, 8, 1);
}

WORKLOAD(scan, .sizes = {200, 1 << 14, 200000})
