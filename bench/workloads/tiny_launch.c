/* Many launches with next to no work, so the time is that of a hundred warm launches. */
#include "../workload.h"

enum { LAUNCHES = 100 };

WEFT_KERNEL void tiny_launch(int step, int *numbers) {
    int i = weft_global_id(0);
    numbers[i] = (numbers[i] + i + step) & 0xffff;
}

static int n, *numbers;

static void set_up(int size) {
    n = size;
    numbers = new_int_output(n);
}

static void launch(void) {
    for (int step = 0; step < LAUNCHES; step++)
        LAUNCH(tiny_launch, weft_range(n), step, DATA(numbers));
}

static void loop(void) {
    int *out = numbers, count = n;
    for (int step = 0; step < LAUNCHES; step++)
#pragma omp parallel for simd
        for (int i = 0; i < count; i++)
            out[i] = (out[i] + i + step) & 0xffff;
}

static struct cost cost(void) {
    return cost_of(LAUNCHES * n, 8, 3);
}

WORKLOAD(tiny_launch, .sizes = {256, 1000, 4096})
