/* Sorts each group's numbers in local memory, with a barrier after each of 36 steps. */
#include "../workload.h"

enum { GROUP = 256, STEPS = 36 };

WEFT_KERNEL void bitonic_sort(const int *numbers, int *sorted) {
    WEFT_LOCAL int keys[GROUP];
    int i = weft_local_id(0);
    keys[i] = numbers[weft_global_id(0)];
    weft_barrier();
    for (int run = 2; run <= GROUP; run *= 2) {
        for (int gap = run / 2; gap > 0; gap /= 2) {
            int partner = i ^ gap;
            if (partner > i) {
                int mine = keys[i], theirs = keys[partner];
                if ((mine > theirs) == ((i & run) == 0)) {
                    keys[i] = theirs;
                    keys[partner] = mine;
                }
            }
            weft_barrier();
        }
    }
    sorted[weft_global_id(0)] = keys[i];
}

static int n, *numbers, *sorted;

static void set_up(int size) {
    n = size * GROUP;
    numbers = random_ints(n, 1000000);
    sorted = new_int_output(n);
}

static void launch(void) {
    LAUNCH(bitonic_sort, weft_groups(weft_range(n), GROUP), DATA(numbers), DATA(sorted));
}

/* The same network without branches, which beats qsort. */
static void order_pairs(int *keys, int gap, bool ascending) {
#pragma omp simd
    for (int i = 0; i < gap; i++) {
        int first = keys[i], second = keys[i + gap];
        int low = first < second ? first : second, high = first < second ? second : first;
        keys[i] = ascending ? low : high;
        keys[i + gap] = ascending ? high : low;
    }
}

static void loop(void) {
#pragma omp parallel for
    for (int first = 0; first < n; first += GROUP) {
        int *keys = sorted + first;
        for (int i = 0; i < GROUP; i++)
            keys[i] = numbers[first + i];
        for (int run = 2; run <= GROUP; run *= 2)
            for (int gap = run / 2; gap > 0; gap /= 2)
                for (int i = 0; i < GROUP; i += 2 * gap)
                    order_pairs(keys + i, gap, (i & run) == 0);
    }
}

static struct cost cost(void) {
    return cost_of(n, 8, STEPS);
}

WORKLOAD(bitonic_sort, .sizes = {40, 2000, 1 << 16}, .is_compute_bound = true)
