/* Counts bytes with atomics: first in each group's local memory, where few items contend, and then
 * once for each group in the global histogram. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft.h>

enum { N = 1000000, BINS = 256, GROUPS = 64 };

/* A group has one item for each bin. */
WEFT_KERNEL void count_bytes(int n, const unsigned char *bytes, int *histogram) {
    WEFT_LOCAL int bins[BINS]; /* starts as zeros */
    for (int i = weft_global_id(0); i < n; i += weft_global_size(0))
        weft_atomic_inc(&bins[bytes[i]]);
    weft_barrier();
    int bin = weft_local_id(0);
    weft_atomic_add(&histogram[bin], bins[bin]);
}

int main(void) {
    static unsigned char bytes[N];
    int histogram[BINS] = {0}, expected[BINS] = {0};
    for (int i = 0; i < N; i++) {
        bytes[i] = rand() % 128 + rand() % 128;
        expected[bytes[i]]++;
    }

    if (weft_run(count_bytes, weft_groups(weft_range(GROUPS * BINS), BINS), N, weft_array(bytes, N),
                 weft_array(histogram, BINS)) != WEFT_OK)
        errx(1, "%s", weft_last_error());

    for (int bin = 0; bin < BINS; bin++)
        if (histogram[bin] != expected[bin])
            errx(1, "bin %d is wrong", bin);
    for (int bin = 15; bin < BINS; bin += 32)
        printf("%3d occurs %4d times\n", bin, histogram[bin]);
    return 0;
}
