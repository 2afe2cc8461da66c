/* Where each key belongs in a sorted array. */
#include "../workload.h"

HELPER int lower_bound(int key, int length, const int *sorted) {
    int low = 0, high = length;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

WEFT_KERNEL void binary_search(int length, const int *sorted, const int *keys, int *places) {
    int i = weft_global_id(0);
    places[i] = lower_bound(keys[i], length, sorted);
}

static int n, *sorted, *keys, *places;

static void set_up(int size) {
    n = size;
    sorted = random_ints(n, 16);
    for (int i = 1; i < n; i++)
        sorted[i] += sorted[i - 1];
    keys = random_ints(n, sorted[n - 1]);
    places = new_int_output(n);
}

static void launch(void) {
    LAUNCH(binary_search, weft_range(n), n, DATA(sorted), DATA(keys), DATA(places));
}

static void loop(void) {
    int *out = places, count = n;
#pragma omp parallel for simd
    for (int i = 0; i < count; i++)
        out[i] = lower_bound(keys[i], count, sorted);
}

static struct cost cost(void) {
    return cost_of(n, 12, 5 * log2((double)n));
}

WORKLOAD(binary_search, .sizes = {10000, 500000, 8000000})
