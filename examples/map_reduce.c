/* A sum of squares. One kernel maps into a scratch buffer, which never leaves the device. A second
 * reduces it in passes, each of which starts when the one before has finished. */
#include <err.h>
#include <stdio.h>
#include <weft.h>

enum { N = 100000, PASSES = 17 }; /* N <= 2^PASSES */

WEFT_KERNEL void square(const int *numbers, int64_t *terms) {
    int i = weft_global_id(0);
    terms[i] = (int64_t)numbers[i] * numbers[i];
}

/* Each pass adds the upper half of what is left to the lower half. */
WEFT_KERNEL void add_halves(int64_t *terms, int64_t *sum) {
    int i = weft_global_id(0), half = 1 << (PASSES - 1 - weft_pass());
    if (i < half && i + half < N)
        terms[i] += terms[i + half];
    if (i == 0)
        *sum = terms[0];
}

int main(void) {
    static int numbers[N];
    for (int i = 0; i < N; i++)
        numbers[i] = i + 1;

    int64_t sum = 0;
    weft_range halving = weft_passes(weft_range(N / 2), PASSES);
    weft_buffer *terms;
    if (weft_scratch_create(weft_elements(int64_t, N), &terms) != WEFT_OK ||
        weft_run(square, weft_range(N), weft_array(numbers, N), terms) != WEFT_OK ||
        weft_run(add_halves, halving, terms, weft_array(&sum, 1)) != WEFT_OK)
        errx(1, "%s", weft_last_error());
    weft_buffer_free(terms);

    if (sum != (int64_t)N * (N + 1) * (2 * N + 1) / 6)
        errx(1, "the sum is wrong");
    printf("The first %d squares add up to %lld\n", N, (long long)sum);
    return 0;
}
