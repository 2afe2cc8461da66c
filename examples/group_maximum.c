/* Each group's greatest number, through a local atomic, and where it first occurs, under a lock. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft.h>

enum { GROUP = 128, GROUPS = 200, N = GROUP * GROUPS };

struct peak {
    unsigned value;
    int position, occurrences;
};

WEFT_KERNEL void find_peaks(const unsigned *numbers, struct peak *peaks) {
    WEFT_LOCAL struct peak peak; /* local memory starts as zeros */
    WEFT_LOCAL int lock;
    int i = weft_global_id(0);

    weft_atomic_max(&peak.value, numbers[i]);
    weft_barrier();

    if (numbers[i] == peak.value) {
        while (weft_atomic_exchange(&lock, 1) != 0)
            continue;
        if (peak.occurrences++ == 0 || i < peak.position)
            peak.position = i;
        weft_atomic_store(&lock, 0);
    }
    weft_barrier();

    if (weft_local_id(0) == 0)
        peaks[weft_group_id(0)] = peak;
}

static struct peak plain_peak(const unsigned *numbers, int first) {
    struct peak peak = {numbers[first], first, 0};
    for (int i = first; i < first + GROUP; i++) {
        if (numbers[i] > peak.value)
            peak = (struct peak){numbers[i], i, 0};
        peak.occurrences += numbers[i] == peak.value;
    }
    return peak;
}

int main(void) {
    static unsigned numbers[N];
    static struct peak peaks[GROUPS];
    for (int i = 0; i < N; i++)
        numbers[i] = rand() % 50;

    if (weft_run(find_peaks, weft_groups(weft_range(N), GROUP), weft_array(numbers, N),
                 weft_array(peaks, GROUPS)) != WEFT_OK)
        errx(1, "%s", weft_last_error());

    for (int group = 0; group < GROUPS; group++) {
        struct peak found = peaks[group], expected = plain_peak(numbers, group * GROUP);
        if (found.value != expected.value || found.position != expected.position ||
            found.occurrences != expected.occurrences)
            errx(1, "group %d is wrong", group);
    }
    printf("The first group's greatest number is %u, at %d\n", peaks[0].value, peaks[0].position);
    return 0;
}
