/* Loops that start or end at the item's id, so that neighbouring items leave them in turn. */
#include "fault_message.h"
#include "like_a_loop.h"

#include <limits.h>

static unsigned mixed(unsigned sum, unsigned value) {
    return sum * 31 + value;
}

/* The order of the rounds shows in the sum, and so does the counter's last value. */
#define LOOP(name, first, test, step, value)                                                       \
    CASE(name, unsigned, 1, unsigned sum = 1; __typeof__(first) j = first; (void)in;               \
         for (; test; j += step) sum = mixed(sum, value); out[i] = mixed(sum, (unsigned)j);)

LOOP(from_the_id, i + 1, j < n, 1, in[j])
LOOP(up_to_the_id, 0, j <= i, 1, in[j] ^ in[i])
LOOP(down_from_the_id, i, j >= 0, -3, in[j])
LOOP(until_the_id, n - 1, j != i, -1, in[j])
LOOP(over_the_rest, 0, j < n - i, 1, in[j] * in[j + i])
LOOP(between_mirrored_ends, i, j < n - i, 1, in[j])
LOOP(with_a_long_counter, (int64_t)i, j < n, 2, in[j])
LOOP(with_a_branch, i, j < n, 1, in[j] & 1 ? in[n - 1 - j] : 7)
LOOP(over_a_window, i - n / 8, j <= i + n / 8, 1, j >= 0 && j < n ? in[j] : 0)
LOOP(over_a_clamped_window, i < n / 8 ? 0 : i - n / 8, j < (i + n / 8 < n ? i + n / 8 : n), 1,
     in[j])
LOOP(over_a_window_that_wraps, (unsigned)i - 100, j < (unsigned)i - 100 + n / 8, 1, j)
LOOP(from_a_start_that_wraps, (unsigned)i - 100, j >= UINT_MAX - 2U * n, 1, j)

CASE(inside_another_loop, unsigned, 1, {
    unsigned sum = 0;
    for (int round = 0; round < n % 5; round++)
        for (int j = i + round; j < n; j++)
            sum = mixed(sum, in[j]);
    out[i] = sum;
})

CASE(one_after_another, unsigned, 1, {
    unsigned sum = 0;
    int j = 0;
    do
        sum = mixed(sum, in[j]);
    while (++j < i);
    j = i;
    do
        sum = mixed(sum, in[j]);
    while (++j < n);
    out[i] = sum;
})

CASE(after_a_store, unsigned, 1, {
    out[i]++;
    for (int j = 0; j < i; j++)
        out[i] = mixed(out[i], in[j]);
})

/* ---- Strides by the range, which make gangs wider where they are constants ---- */

enum { ITEMS = 4096, GROUP = 256, BINS = 16, MOST = 5 * ITEMS + 77 };

WEFT_KERNEL void stride(int n, const unsigned *in, unsigned *out) {
    for (int j = weft_global_id(0); j < n; j += ITEMS)
        out[j] = mixed(out[j], in[j]);
}

WEFT_KERNEL void stride_and_sum(int n, const unsigned *in, unsigned *out) {
    WEFT_LOCAL unsigned sums[GROUP];
    unsigned sum = 0;
    for (int j = weft_global_id(0); j < n; j += ITEMS)
        sum = mixed(sum, in[j]);
    sums[weft_local_id(0)] = sum;
    weft_barrier();
    out[weft_global_id(0)] = sums[GROUP - 1 - weft_local_id(0)];
}

WEFT_KERNEL void stride_and_count(int n, const unsigned *in, int *counts) {
    for (int j = weft_global_id(0); j < n; j += ITEMS)
        weft_atomic_add(&counts[in[j] % BINS], 1);
}

static void check_strides(int n, unsigned *in) {
    static unsigned out[MOST], sums[ITEMS];
    int counts[BINS] = {0}, expected_counts[BINS] = {0};
    memset(sums, 0, sizeof sums);
    for (int j = 0; j < n; j++) {
        out[j] = j;
        sums[j % ITEMS] = mixed(sums[j % ITEMS], in[j]);
        expected_counts[in[j] % BINS]++;
    }
    assert_runs(stride, weft_range(ITEMS), n, weft_array(in, n), weft_array(out, n));
    assert_each(j, n, out[j], mixed(j, in[j]));
    assert_runs(stride_and_sum, weft_groups(weft_range(ITEMS), GROUP), n, weft_array(in, n),
                WHOLE(out));
    assert_each(i, ITEMS, out[i], sums[i ^ (GROUP - 1)]);
    assert_runs(stride_and_count, weft_range(ITEMS), n, weft_array(in, n), WHOLE(counts));
    assert_memory_equal(counts, expected_counts, sizeof counts);
}

TEST(strides_reach_every_element_once) {
    static const int LENGTHS[] = {1, 300, ITEMS, 2 * ITEMS + 255, MOST};
    for (int run = 0; run < 2 * COUNT(LENGTHS); run++) {
        struct guarded in = noise(LENGTHS[run / 2] * sizeof(unsigned), run % 2);
        check_strides(LENGTHS[run / 2], in.data);
        guarded_free(in);
    }
}

TEST(a_stride_past_the_end_names_its_item) {
    static unsigned in[MOST], out[MOST];
    for (int length = 3 * ITEMS + 200; length < MOST; length += ITEMS + 55) {
        assert_faults(stride, weft_range(ITEMS), length + 1, weft_array(in, length), WHOLE(out));
        assert_int_equal(reported_fault().item[0], length % ITEMS);
        assert_int_equal(reported_fault().index, length);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(from_the_id),
        cmocka_unit_test(up_to_the_id),
        cmocka_unit_test(down_from_the_id),
        cmocka_unit_test(until_the_id),
        cmocka_unit_test(over_the_rest),
        cmocka_unit_test(between_mirrored_ends),
        cmocka_unit_test(with_a_long_counter),
        cmocka_unit_test(with_a_branch),
        cmocka_unit_test(over_a_window),
        cmocka_unit_test(over_a_clamped_window),
        cmocka_unit_test(over_a_window_that_wraps),
        cmocka_unit_test(from_a_start_that_wraps),
        cmocka_unit_test(inside_another_loop),
        cmocka_unit_test(one_after_another),
        cmocka_unit_test(after_a_store),
        cmocka_unit_test(strides_reach_every_element_once),
        cmocka_unit_test(a_stride_past_the_end_names_its_item),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
