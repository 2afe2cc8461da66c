/* Running totals within each group, in as many steps as the group's size has bits. */
#include <err.h>
#include <stdio.h>
#include <weft.h>

enum { GROUP = 256, N = 400 * GROUP };

/* Returns the sum of `value` over this item and those before it in the group. */
static int group_scan(int value, int *shared) {
    int id = weft_local_id(0);
    for (int distance = 1; distance < weft_local_size(0); distance *= 2) {
        shared[id] = value;
        weft_barrier();
        if (id >= distance)
            value += shared[id - distance];
        weft_barrier();
    }
    return value;
}

WEFT_KERNEL void scan(const int *numbers, int *totals, int *shared) {
    int i = weft_global_id(0);
    totals[i] = group_scan(numbers[i], shared);
}

int main(void) {
    static int numbers[N], totals[N];
    for (int i = 0; i < N; i++)
        numbers[i] = i % 10;

    /* The last argument is local memory: one int for each item of the group. */
    if (weft_run(scan, weft_groups(weft_range(N), GROUP), weft_array(numbers, N),
                 weft_array(totals, N), weft_local_per_item(int, 1, 1)) != WEFT_OK)
        errx(1, "%s", weft_last_error());

    for (int i = 0; i < N; i++)
        if (totals[i] != numbers[i] + (i % GROUP ? totals[i - 1] : 0))
            errx(1, "total %d is wrong", i);
    printf("The first group's totals run from %d to %d\n", totals[0], totals[GROUP - 1]);
    return 0;
}
