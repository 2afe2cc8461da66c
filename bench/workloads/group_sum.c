/* The sum of each group's numbers, by a tree in local memory. */
#include "../workload.h"

enum { GROUP = 256 };

WEFT_KERNEL void group_sum(const int *numbers, int *sums) {
    WEFT_LOCAL int partial[GROUP];
    int i = weft_local_id(0);
    partial[i] = numbers[weft_global_id(0)];
    for (int stride = GROUP / 2; stride > 0; stride /= 2) {
        weft_barrier();
        if (i < stride)
            partial[i] += partial[i + stride];
    }
    if (i == 0)
        sums[weft_group_id(0)] = partial[0];
}

static int n, *numbers, *sums;

static void set_up(int size) {
    n = size;
    numbers = random_ints(n, 1000);
    sums = new_int_output(n / GROUP);
}

static void launch(void) {
    LAUNCH(group_sum, weft_groups(weft_range(n), GROUP), DATA(numbers), DATA(sums));
}

static void loop(void) {
#pragma omp parallel for
    for (int group = 0; group < n / GROUP; group++) {
        int sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < GROUP; i++)
            sum += numbers[group * GROUP + i];
        sums[group] = sum;
    }
}

static struct cost cost(void) {
    return cost_of(n, 4, 1);
}

WORKLOAD(group_sum, .sizes = {1 << 16, 1 << 23, 1 << 26})
