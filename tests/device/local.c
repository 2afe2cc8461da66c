/* Local memory: one array for each group, which starts as zeros. */
#include "harness.h"

enum { ITEMS = 6000 };

static int out[ITEMS];

static weft_range groups_of(int size) {
    return weft_groups(weft_range(ITEMS), size);
}

static int mirror(int i, int group_size) {
    return i / group_size * group_size + group_size - 1 - i % group_size;
}

static void reverse_through(int *shared, int *results) {
    shared[weft_local_id(0)] = weft_global_id(0);
    weft_barrier();
    results[weft_global_id(0)] = shared[weft_local_size(0) - 1 - weft_local_id(0)];
}

WEFT_KERNEL void reverse_in_argument(int *shared, int *results) {
    reverse_through(shared, results);
}

WEFT_KERNEL void reverse_in_declared(int *results) {
    WEFT_LOCAL int shared[100];
    reverse_through(shared, results);
}

TEST(declared_in_the_kernel) {
    assert_runs(reverse_in_declared, groups_of(100), WHOLE(out));
    assert_each(i, ITEMS, out[i], mirror(i, 100));
}

TEST(fixed_size_argument) {
    assert_runs(reverse_in_argument, groups_of(75), weft_local(int, 75), WHOLE(out));
    assert_each(i, ITEMS, out[i], mirror(i, 75));
}

TEST(size_follows_the_group) {
    assert_runs(reverse_in_argument, groups_of(1000), weft_local_per_item(int, 1, 1), WHOLE(out));
    assert_each(i, ITEMS, out[i], mirror(i, 1000));
}

/* Adds up the array and leaves it dirty for whichever group has this memory next. */
WEFT_KERNEL void sum_then_dirty(int length, int *shared, int *results) {
    WEFT_LOCAL short declared[33];
    int sum = declared[weft_local_id(0) % 33];
    for (int k = weft_local_id(0); k < length; k += weft_local_size(0)) {
        sum += shared[k];
        shared[k] = -1;
    }
    weft_barrier();
    if (weft_local_id(0) < 33)
        declared[weft_local_id(0)] = 1;
    weft_barrier();
    results[weft_global_id(0)] = sum + shared[length - 1] * declared[weft_local_id(0) % 33];
}

static void check_zeroed_length(weft_array local, int length) {
    assert_runs(sum_then_dirty, weft_passes(groups_of(50), 2), length, local, WHOLE(out));
    assert_each(i, ITEMS, out[i], -1);
    assert_faults(sum_then_dirty, groups_of(50), length + 1, local, WHOLE(out));
}

TEST(zeroed_and_exactly_as_long_as_asked) {
    check_zeroed_length(weft_local(int, 1), 1);
    check_zeroed_length(weft_local(int, 12000), 12000);
    check_zeroed_length(weft_local_per_item(int, 3, 1), 150);
    check_zeroed_length(weft_local_per_item(int, 1, 2), 25);
    check_zeroed_length(weft_local_per_item(int, 1, 8), 7);
    check_zeroed_length(weft_local_per_item(int, 2, 3), 34);
}

WEFT_KERNEL void fill_several(char *bytes, double *doubles, short *shorts, int *results) {
    WEFT_LOCAL int64_t of_group;
    WEFT_LOCAL float tile[3][5];
    int i = weft_local_id(0), other = 14 - i;
    bytes[i] = (char)i;
    doubles[i] = 20.0 * i;
    shorts[i] = (short)(400 * i);
    tile[i / 5][i % 5] = 8000.0f * i;
    if (i == 3)
        of_group = 200000 * weft_group_id(0);
    weft_barrier();
    results[weft_global_id(0)] = (int)(bytes[other] + doubles[other] + shorts[other] +
                                       tile[other / 5][other % 5] + of_group);
}

TEST(several_arrays_stay_apart) {
    assert_runs(fill_several, groups_of(15), weft_local(char, 15), weft_local(double, 15),
                weft_local_per_item(short, 1, 1), WHOLE(out));
    assert_each(i, ITEMS, out[i], 8421 * (14 - i % 15) + 200000 * (int)(i / 15));
}

WEFT_KERNEL void keep_in_either(int *global, int *results) {
    WEFT_LOCAL int shared[60];
    int i = weft_global_id(0);
    int *place = i % 3 ? &shared[weft_local_id(0)] : &global[i];
    *place = i + 1;
    weft_barrier();
    results[i] = shared[59 - weft_local_id(0)] - global[i];
}

TEST(pointer_to_local_or_global) {
    static int global[ITEMS];
    assert_runs(keep_in_either, groups_of(60), WHOLE(global), WHOLE(out));
    assert_each(i, ITEMS, out[i],
                (mirror(i, 60) % 3 ? mirror(i, 60) + 1 : 0) - (i % 3 ? 0 : i + 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declared_in_the_kernel),
        cmocka_unit_test(fixed_size_argument),
        cmocka_unit_test(size_follows_the_group),
        cmocka_unit_test(zeroed_and_exactly_as_long_as_asked),
        cmocka_unit_test(several_arrays_stay_apart),
        cmocka_unit_test(pointer_to_local_or_global),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
