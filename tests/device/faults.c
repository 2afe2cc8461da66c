/* A bad index, a null array, a zero divisor or a broken barrier stops the launch with an error that
 * says where. Nothing outside the arrays changes, nothing hangs, and the next launch works. */
#include "fault_message.h"
#include "guarded.h"

enum { ITEMS = 500, GROUP = 100, CULPRIT = 277, LENGTH = 40 };

static void check_report(struct fault_report expected) {
    if (!is_same_fault(reported_fault(), expected))
        fail_msg("not line %d, item %d, index %lld and length %lld: %s", expected.line,
                 expected.item[0], (long long)expected.index, (long long)expected.length,
                 weft_last_error());
    assert_error_has("faults.c:");
}

/* Launches a kernel in which `at` is `bad` for one item and 1 for the rest, then with 1 for all. */
static void check_fault(weft_kernel kernel, int64_t bad, struct fault_report expected) {
    for (int end = PAGE_BEFORE; end <= PAGE_AFTER; end++) {
        struct guarded memory = guarded_create(LENGTH * sizeof(int), end);
        weft_array data = weft_array((int *)memory.data, LENGTH);
        weft_range range = weft_groups(weft_range(ITEMS), GROUP);
        int64_t indices[ITEMS];
        int out[ITEMS] = {0};
        for (int i = 0; i < ITEMS; i++)
            indices[i] = i == CULPRIT ? bad : 1;
        assert_faults(kernel, range, WHOLE(indices), data, WHOLE(out));
        check_report(expected);

        indices[CULPRIT] = 1;
        memset(memory.data, 0, memory.size);
        memset(out, 0, sizeof out);
        assert_runs(kernel, range, WHOLE(indices), data, WHOLE(out));
        assert_each(i, ITEMS, out[i] != 0, true);
        guarded_free(memory);
    }
}

/* The statements are on the macro's line, and have `i`, `at`, `data` and `value` to work with. */
#define FAULT(name, bad, index, length, ...)                                                       \
    WEFT_KERNEL void name##_kernel(const int64_t *indices, int *data, int *out) {                  \
        int i = weft_global_id(0), value = 0;                                                      \
        int64_t at = indices[i];                                                                   \
        __VA_ARGS__;                                                                               \
        (void)data;                                                                                \
        out[i] = value | 1 << 30;                                                                  \
    }                                                                                              \
    TEST(name) {                                                                                   \
        check_fault((weft_kernel)name##_kernel, bad,                                               \
                    (struct fault_report){__LINE__, {CULPRIT}, index, length});                    \
    }

static const int table[3] = {5, 6, 7};

static void lock(int *word) {
    while (weft_atomic_compare_exchange(word, 0, 1) != 0)
        continue;
}

#define UNLOCK(word) weft_atomic_store(word, 0)
#define REPEAT(count) for (int k = 0; k < (count); k++)

/* clang-format off */
FAULT(load_past_the_end, 40, 40, LENGTH, value = data[at])
FAULT(load_before_the_start, -1, -1, LENGTH, value = data[at])
FAULT(load_that_nothing_uses, 41, 41, LENGTH, int unused = data[at]; (void)unused)
FAULT(store_past_the_end, 40, 40, LENGTH, if (i == CULPRIT) data[at] = -1)
FAULT(store_before_the_start, -1, -1, LENGTH, if (i == CULPRIT) data[at] = -1)
FAULT(index_of_33_bits, 0x100000001, 0x100000001, LENGTH, value = data[at])
FAULT(index_whose_bytes_wrap_to_zero, 1LL << 62, 1LL << 62, LENGTH, value = data[at])
FAULT(least_index, INT64_MIN, INT64_MIN, LENGTH, value = data[at])
FAULT(index_that_wraps, INT32_MAX, INT32_MIN, LENGTH, value = data[(int)at + 1])
FAULT(unsigned_index, -1, UINT32_MAX, LENGTH, value = data[(unsigned)at])
FAULT(through_a_pointer, 10, 40, LENGTH, int *middle = data + 30; value = middle[at])
FAULT(late_in_a_loop, 50, 40, LENGTH, REPEAT(at) value += data[k])
FAULT(late_in_a_row, 20, 40, LENGTH, for (int k = (int)at - 1; k <= 2 * (int)at; k++) value += data[k])
FAULT(early_in_a_row, 0, -1, LENGTH, for (int k = (int)at; k < (int)at + 5; k++) value += data[k - 1])
FAULT(falling_in_a_row, 5, -3, LENGTH, for (int k = 0; k < (int)at; k++) value += data[9 - 3 * k])
FAULT(row_with_long_steps, 43, 43, LENGTH, for (int64_t k = 1; k < at + 1; k += 7) value += data[k])
FAULT(row_whose_index_wraps, 5, 1 << 30, LENGTH, for (int k = 0; k < (int)at; k++) value += data[k * (1 << 30)])
FAULT(first_of_two, 45, 45, LENGTH, value = data[at]; value += data[2 * at])
FAULT(atomic_access, 40, 40, LENGTH, weft_atomic_inc(&data[at]))
FAULT(private_array, 4, 4, 4, int own[4] = {0}; own[at] = i; value = own[i % 4])
FAULT(constant_table, 3, 3, 3, value = table[at])
FAULT(local_array, 8, 8, 8, WEFT_LOCAL int shared[8]; weft_atomic_inc(&shared[at]))
FAULT(division_by_zero, 0, 0, 0, value = i / (int)at)
FAULT(remainder_by_zero, 0, 0, 0, value = (int)((uint64_t)i % at))
FAULT(division_that_nothing_uses, 0, 0, 0, (void)(i / at))
FAULT(endless_loop_but_for_the_check, 2, 40, LENGTH, while (at != 1) value += data[at++])
FAULT(before_a_barrier, 40, 40, LENGTH, value = data[at]; weft_barrier())
FAULT(between_barriers, 14, 42, LENGTH, REPEAT(5) { value += data[k * at]; weft_barrier(); })
FAULT(under_a_lock, 40, 40, LENGTH, lock(data); data[at]++; UNLOCK(data))
FAULT(locked_then_barrier, 40, 40, LENGTH, lock(data); data[at]++; UNLOCK(data); weft_barrier())
FAULT(under_a_local_lock, 40, 40, LENGTH, WEFT_LOCAL int w; lock(&w); value = data[at]; UNLOCK(&w))
/* clang-format on */

static int in[ITEMS], out[ITEMS];

enum { COPY_LINE = __LINE__ + 2 };
WEFT_KERNEL void copy_shifted(int shift, const int *from, int *to) {
    to[weft_global_id(0)] = from[weft_global_id(0) + shift];
}

TEST(linear_index_at_either_end) {
    assert_runs(copy_shifted, weft_range(ITEMS), 0, WHOLE(in), WHOLE(out));
    assert_faults(copy_shifted, weft_range(ITEMS), 1, WHOLE(in), WHOLE(out));
    check_report((struct fault_report){COPY_LINE, {ITEMS - 1}, ITEMS, ITEMS});
    assert_faults(copy_shifted, weft_range(ITEMS), -1, WHOLE(in), WHOLE(out));
    check_report((struct fault_report){COPY_LINE, {0}, -1, ITEMS});
}

TEST(range_far_larger_than_the_array) {
    struct guarded memory = guarded_create(LENGTH * sizeof(int), PAGE_AFTER);
    assert_faults(copy_shifted, weft_range(INT32_MAX), 0, weft_constant(in, LENGTH),
                  weft_array((int *)memory.data, LENGTH));
    int item = reported_fault().item[0];
    assert_true(item >= LENGTH);
    check_report((struct fault_report){COPY_LINE, {item}, item, LENGTH});
    guarded_free(memory);
}

TEST(null_array) {
    assert_faults(copy_shifted, weft_origin(weft_range(1), 3), 0, NULL, WHOLE(out));
    assert_int_equal(reported_fault().line, COPY_LINE);
    assert_int_equal(reported_fault().item[0], 3);
}

enum { HELPER_LINE = __LINE__ + 2 };
static int element(const int *array, int index) {
    return array[index];
}

WEFT_KERNEL void one_item_reads(int index, const int *from, int *to) {
    if (weft_global_id(0) == 30 && weft_global_id(1) == 104 && weft_global_id(2) == 2)
        to[weft_pass()] = element(from, index + weft_pass());
}

TEST(uniform_index_in_a_helper_in_three_dimensions) {
    assert_faults(one_item_reads, weft_origin(weft_range(33, 6, 3), 7, 100), ITEMS, WHOLE(in),
                  WHOLE(out));
    check_report((struct fault_report){HELPER_LINE, {30, 104, 2}, ITEMS, ITEMS});
}

TEST(no_fault_where_no_item_goes) {
    out[0] = 5;
    assert_runs(one_item_reads, weft_range(30, 105, 3), INT32_MAX, NULL, WHOLE(out));
    assert_int_equal(out[0], 5);
}

TEST(fault_stops_the_passes) {
    assert_faults(one_item_reads, weft_passes(weft_origin(weft_range(1), 30, 104, 2), 1000),
                  ITEMS - 3, WHOLE(in), WHOLE(out));
    check_report((struct fault_report){HELPER_LINE, {30, 104, 2}, ITEMS, ITEMS});
}

/* The items below `limit` in each group do one thing and the rest another. */
static void check_broken_barrier(weft_kernel kernel, int line) {
    static const int limits[] = {1, 32, 64, GROUP - 1};
    weft_range range = weft_groups(weft_range(ITEMS), GROUP);
    for (int k = 0; k < COUNT(limits); k++) {
        assert_faults(kernel, range, limits[k], WHOLE(out));
        assert_error_has("barrier");
        assert_int_equal(reported_fault().line, line);
    }
    memset(out, 0, sizeof out);
    assert_runs(kernel, range, GROUP, WHOLE(out));
    assert_each(i, ITEMS, out[i], 1);
}

#define BROKEN(name, ...)                                                                          \
    WEFT_KERNEL void name##_kernel(int limit, int *results) {                                      \
        bool is_low = weft_local_id(0) < limit;                                                    \
        __VA_ARGS__;                                                                               \
        results[weft_global_id(0)] = 1;                                                            \
    }                                                                                              \
    TEST(name) {                                                                                   \
        check_broken_barrier((weft_kernel)name##_kernel, __LINE__);                                \
    }

/* clang-format off */
BROKEN(barrier_for_low_items, if (is_low) weft_barrier())
BROKEN(barrier_for_high_items, if (!is_low) weft_barrier())
BROKEN(barrier_after_a_return, if (!is_low) return; weft_barrier())
BROKEN(barrier_once_more_for_some, REPEAT(2 + is_low) weft_barrier())
BROKEN(barrier_in_one_group, if (is_low || weft_group_id(0) != 3) weft_barrier())
BROKEN(barrier_for_each_side, if (is_low) weft_barrier(); else { weft_barrier(); return; })
/* clang-format on */

WEFT_KERNEL void store_shifted(int shift, int *cells) {
    cells[weft_global_id(0) + shift + weft_pass()] = 1;
}

/* Each launch differs in one number from a safe one just before it. */
TEST(a_safe_launch_vouches_for_no_other) {
    int memory[9] = {0};
    const weft_range safe = weft_range(8);
    const struct {
        weft_range range;
        int shift, length;
    } unsafe[] = {{weft_range(9), 0, 8},
                  {weft_origin(safe, 1), 0, 8},
                  {weft_passes(safe, 2), 0, 8},
                  {safe, 1, 8},
                  {safe, 0, 7}};
    for (size_t i = 0; i < sizeof unsafe / sizeof *unsafe; i++) {
        assert_runs(store_shifted, safe, 0, weft_array(memory, 8));
        assert_faults(store_shifted, unsafe[i].range, unsafe[i].shift,
                      weft_array(memory, unsafe[i].length));
        assert_int_equal(memory[8], 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_safe_launch_vouches_for_no_other),
        cmocka_unit_test(load_past_the_end),
        cmocka_unit_test(load_before_the_start),
        cmocka_unit_test(load_that_nothing_uses),
        cmocka_unit_test(store_past_the_end),
        cmocka_unit_test(store_before_the_start),
        cmocka_unit_test(index_of_33_bits),
        cmocka_unit_test(index_whose_bytes_wrap_to_zero),
        cmocka_unit_test(least_index),
        cmocka_unit_test(index_that_wraps),
        cmocka_unit_test(unsigned_index),
        cmocka_unit_test(through_a_pointer),
        cmocka_unit_test(late_in_a_loop),
        cmocka_unit_test(late_in_a_row),
        cmocka_unit_test(early_in_a_row),
        cmocka_unit_test(falling_in_a_row),
        cmocka_unit_test(row_with_long_steps),
        cmocka_unit_test(row_whose_index_wraps),
        cmocka_unit_test(first_of_two),
        cmocka_unit_test(atomic_access),
        cmocka_unit_test(private_array),
        cmocka_unit_test(constant_table),
        cmocka_unit_test(local_array),
        cmocka_unit_test(division_by_zero),
        cmocka_unit_test(remainder_by_zero),
        cmocka_unit_test(division_that_nothing_uses),
        cmocka_unit_test(endless_loop_but_for_the_check),
        cmocka_unit_test(before_a_barrier),
        cmocka_unit_test(between_barriers),
        cmocka_unit_test(under_a_lock),
        cmocka_unit_test(locked_then_barrier),
        cmocka_unit_test(under_a_local_lock),
        cmocka_unit_test(linear_index_at_either_end),
        cmocka_unit_test(range_far_larger_than_the_array),
        cmocka_unit_test(null_array),
        cmocka_unit_test(uniform_index_in_a_helper_in_three_dimensions),
        cmocka_unit_test(no_fault_where_no_item_goes),
        cmocka_unit_test(fault_stops_the_passes),
        cmocka_unit_test(barrier_for_low_items),
        cmocka_unit_test(barrier_for_high_items),
        cmocka_unit_test(barrier_after_a_return),
        cmocka_unit_test(barrier_once_more_for_some),
        cmocka_unit_test(barrier_in_one_group),
        cmocka_unit_test(barrier_for_each_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
