/* Next to no work, so the time is that of a warm launch. */
#include "../workload.h"

WEFT_KERNEL void tiny_launch(int *numbers) {
    int i = weft_global_id(0);
    numbers[i] = i;
}

static int n, *numbers;

static void set_up(int size) {
    n = size;
    numbers = new_int_output(n);
}

static void launch(void) {
    LAUNCH(tiny_launch, weft_range(n), DATA(numbers));
}

static void loop(void) {
    int *out = numbers, count = n;
#pragma omp parallel for simd
    for (int i = 0; i < count; i++)
        out[i] = i;
}

WORKLOAD(tiny_launch, "launch", 256, 1024, 4096, 0, 0)
