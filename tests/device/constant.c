/* Constant memory of any size, whose new contents always take effect. */
#include "harness.h"

enum { ITEMS = 1000, MEGABYTE_OF_INTS = 1 << 18 };

static int table[MEGABYTE_OF_INTS], out[ITEMS];

static int look_up_item(int i, int length, const int *values) {
    return values[i * 7919 % length] + 3 * values[length - 1];
}

WEFT_KERNEL void look_up(int length, const int *values, int *results) {
    results[weft_global_id(0)] = look_up_item(weft_global_id(0), length, values);
}

static void fill_table(int version) {
    for (int i = 0; i < COUNT(table); i++)
        table[i] = i * version + 1;
}

static void check_new_contents(int length) {
    for (int version = 1; version <= 3; version++) {
        fill_table(version);
        assert_runs(look_up, weft_range(ITEMS), length, weft_constant(table, length), WHOLE(out));
        assert_each(i, ITEMS, out[i], look_up_item(i, length, table));
    }
}

TEST(small_table) {
    check_new_contents(16);
}

TEST(one_megabyte) {
    check_new_contents(MEGABYTE_OF_INTS);
}

TEST(new_contents_in_a_hot_kernel) {
    for (int launch = 0; launch < 2000; launch++) {
        table[0] = launch / 500;
        assert_runs(look_up, weft_range(4), 1, weft_constant(table, 1), weft_array(out, 4));
        assert_int_equal(out[3], 4 * table[0]);
    }
}

TEST(new_contents_by_put) {
    weft_buffer *buffer;
    assert_ok(weft_buffer_create(weft_constant(table, 100), &buffer));
    for (int version = 4; version <= 6; version++) {
        fill_table(version);
        assert_ok(weft_put(buffer));
        assert_runs(look_up, weft_range(ITEMS), 100, buffer, WHOLE(out));
        assert_each(i, ITEMS, out[i], look_up_item(i, 100, table));
    }
    weft_buffer_free(buffer);
}

TEST(in_read_only_pages) {
    static const int primes[] = {2, 3, 5, 7, 11};
    assert_runs(look_up, weft_range(ITEMS), COUNT(primes), WHOLE(primes), WHOLE(out));
    assert_each(i, ITEMS, out[i], look_up_item(i, COUNT(primes), primes));
}

TEST(reads_are_checked) {
    assert_faults(look_up, weft_range(ITEMS), 17, weft_constant(table, 16), WHOLE(out));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_table),
        cmocka_unit_test(one_megabyte),
        cmocka_unit_test(new_contents_in_a_hot_kernel),
        cmocka_unit_test(new_contents_by_put),
        cmocka_unit_test(in_read_only_pages),
        cmocka_unit_test(reads_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
