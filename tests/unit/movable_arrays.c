/* Movable arrays are pinned briefly, once each, and never while a device is awaited. */
#include "support/movable.h"
#include "support/move_kernel.h"
#include "support/separate_device.h"

#include <stdlib.h>

enum { N = 1000 };

static int in_data[N], out_data[N];
static struct movable in, out;

static struct move fresh_move(struct device *device) {
    count_from(0, in_data, N);
    count_from(-N, out_data, N);
    in = (struct movable){.data = in_data, .count = N};
    out = (struct movable){.data = out_data, .count = N};
    separate.before_wait = assert_nothing_pinned;
    return (struct move){.device = device,
                         .range = weft_range(N),
                         .in = host_ints(&in, N),
                         .out = host_ints(&out, N),
                         .access = &MOVABLE_ACCESS};
}

static struct device *either_device(int which) {
    return which ? separate_device(0) : cpu_device();
}

TEST(only_written_arrays_are_written_back) {
    for (int which = 0; which < 2; which++) {
        struct move move = fresh_move(either_device(which));
        assert_ok(run_move(&move));
        assert_nothing_pinned();
        assert_int_equal(in.write_backs, 0);
        assert_each(i, N, out_data[i], i + 1);
    }
}

TEST(one_array_as_two_arguments_is_pinned_once) {
    for (int which = 0; which < 2; which++) {
        struct move move = fresh_move(either_device(which));
        move.out = move.in;
        move.range.passes = 3;
        assert_ok(run_move(&move));
        assert_each(i, N, in_data[i], i + 3);
    }
}

TEST(an_in_place_buffer_and_its_array_are_the_same_on_the_cpu) {
    struct move move = fresh_move(cpu_device());
    weft_buffer *buffer;
    weft_array elements = weft_elements(int, N);
    elements.data = &in;
    assert_ok(buffer_create(BUFFER_IN_PLACE, elements, NULL, &MOVABLE_ACCESS, &buffer));
    move.out = buffer_value(buffer);
    move.range.passes = 3;
    assert_ok(run_move(&move));
    assert_each(i, N, in_data[i], i + 3);
    weft_buffer_free(buffer);
}

TEST(nothing_stays_pinned_after_a_failure) {
    for (int which = 0; which < 2; which++) {
        struct move move = fresh_move(either_device(which));
        move.from = 1;
        assert_status(run_move(&move), WEFT_ERROR_FAULT);
        assert_nothing_pinned();
        move.from = 0;
        out.unavailable = true;
        assert_status(run_move(&move), WEFT_ERROR_MEMORY);
        assert_nothing_pinned();
    }
}

TEST(a_big_copy_goes_in_slices) {
    enum { BIG = 1 << 22 };
    struct move move = fresh_move(separate_device(0));
    in = (struct movable){.data = test_malloc(BIG * sizeof(int)), .count = BIG};
    count_from(0, in.data, BIG);
    move.range = weft_range(BIG);
    move.in = move.out = host_ints(&in, BIG);
    assert_ok(run_move(&move));
    assert_true(in.pins >= 4);
    assert_in_range(separate.largest_copy, 1, BIG * sizeof(int) / 2);
    assert_each(i, BIG / 1024, in.data[1024 * i + 1023], 1024 * i + 1024);
    test_free(in.data);
}

int main(void) {
    setenv("WEFT_DEVICE", "cpu", 1); /* so that buffers may be in place */
    const struct CMUnitTest tests[] = {
        SEPARATE_CASE(only_written_arrays_are_written_back),
        SEPARATE_CASE(one_array_as_two_arguments_is_pinned_once),
        SEPARATE_CASE(an_in_place_buffer_and_its_array_are_the_same_on_the_cpu),
        SEPARATE_CASE(nothing_stays_pinned_after_a_failure),
        SEPARATE_CASE(a_big_copy_goes_in_slices),
    };
    return cmocka_run_group_tests(tests, create_move_kernel, free_move_kernel);
}
