/* How a launch's arguments reach the kernel: numbers, rows, bytes, spans and local memory. */
#include "harness.h"

#include <math.h>

struct numbers {
    bool flag;
    signed char i8;
    unsigned short u16;
    int i32;
    unsigned u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
};

WEFT_KERNEL void record(bool flag, signed char i8, unsigned short u16, int i32, unsigned u32,
                        int64_t i64, uint64_t u64, float f32, double f64, struct numbers *out) {
    *out = (struct numbers){flag, i8, u16, i32, u32, i64, u64, f32, f64};
}

#define assert_arrives_as(x, ...)                                                                  \
    do {                                                                                           \
        struct numbers got;                                                                        \
        assert_runs(record, weft_range(1), x, x, x, x, x, x, x, x, x, weft_array(&got, 1));        \
        long double actual[] = {got.flag, got.i8,  got.u16, got.i32, got.u32,                      \
                                got.i64,  got.u64, got.f32, got.f64};                              \
        long double expected[] = {__VA_ARGS__};                                                    \
        assert_each(i, COUNT(expected), actual[i], expected[i]);                                   \
    } while (0)

#define assert_converts_as_c_does(x)                                                               \
    assert_arrives_as(x, (x) != 0, (signed char)(x), (unsigned short)(x), (int)(x), (unsigned)(x), \
                      (int64_t)(x), (uint64_t)(x), (float)(x), (double)(x))

TEST(numbers_convert_as_in_a_call) {
    assert_converts_as_c_does(256);
    assert_converts_as_c_does((signed char)-3);
    assert_converts_as_c_does(UINT64_MAX);
    assert_converts_as_c_does(100.9F);
    assert_converts_as_c_does(-0.5);
    assert_converts_as_c_does(7.25L);
    /* Rounding to double first would give another float. */
    assert_converts_as_c_does((INT64_C(1) << 60) + (INT64_C(1) << 36) + 1);
}

TEST(bit_fields_are_numbers) {
    struct {
        int small : 5;
        unsigned large : 31;
    } fields = {-9, INT32_MAX};
    assert_converts_as_c_does(fields.small);
    assert_converts_as_c_does(fields.large);
}

TEST(numbers_saturate_where_c_is_undefined) {
    assert_arrives_as(1e300, 1, 127, 65535, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX, INFINITY);
    assert_arrives_as(-INFINITY, 1, -128, 0, INT32_MIN, 0, INT64_MIN, 0);
    assert_arrives_as(NAN, 1, 0, 0, 0, 0, 0, 0);
}

WEFT_KERNEL void number_rows(int n, int m, int matrix[n][m]) {
    matrix[weft_global_id(1)][weft_global_id(0)] = 10 * weft_global_id(1) + weft_global_id(0);
}

WEFT_KERNEL void number_bytes(void *bytes) {
    ((unsigned char *)bytes)[weft_global_id(0)] = (unsigned char)weft_global_id(0);
}

struct pair {
    int first, second;
};

WEFT_KERNEL void number_pairs(struct pair *pairs) {
    pairs[weft_global_id(0)].second = weft_global_id(0);
}

TEST(rows_count_all_their_elements) {
    int matrix[3][4], flat[12], cube[2][3][2];
    struct pair pairs[2][3];
    assert_runs(number_rows, weft_range(4, 3), 3, 4, WHOLE(matrix));
    for (int y = 0; y < 3; y++)
        assert_each(x, 4, matrix[y][x], 10 * y + x);
    assert_runs(number_rows, weft_range(4, 3), 3, 4, WHOLE(flat));
    assert_memory_equal(flat, matrix, sizeof flat);
    assert_runs(number_rows, weft_range(4, 3), 3, 4, WHOLE(cube));
    assert_memory_equal(cube, matrix, sizeof cube);
    assert_runs(number_pairs, weft_range(6), WHOLE(pairs));
    for (int y = 0; y < 2; y++)
        assert_each(x, 3, pairs[y][x].second, 3 * y + x);
    assert_faults(number_rows, weft_range(4, 3), 3, 4, weft_array(matrix, 2));
}

TEST(planes_of_another_type_are_refused) {
    int depth = 2;
    float fixed[2][3][2], variable[2][3][depth];
    assert_int_equal(weft_run(number_rows, weft_range(4, 3), 3, 4, WHOLE(fixed)),
                     WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_run(number_rows, weft_range(4, 3), 3, 4, weft_array(variable, 2)),
                     WEFT_ERROR_ARGUMENT);
    assert_non_null(strstr(weft_last_error(), "is an array of float"));
}

TEST(a_buffer_may_be_held_through_a_const_pointer) {
    unsigned char bytes[4] = {0};
    weft_buffer *buffer;
    assert_int_equal(weft_buffer_create(WHOLE(bytes), &buffer), WEFT_OK);
    assert_runs(number_bytes, weft_range(4), (const weft_buffer *)buffer);
    assert_int_equal(weft_get(buffer), WEFT_OK);
    assert_each(i, 4, bytes[i], i);
    weft_buffer_free(buffer);
}

TEST(void_pointers_count_bytes) {
    int words[2];
    assert_runs(number_bytes, weft_range(8), WHOLE(words));
    assert_int_equal(words[1], 0x07060504);
    assert_faults(number_bytes, weft_range(9), WHOLE(words));
    assert_runs(number_rows, weft_range(2), 1, 2, weft_array((void *)words, sizeof words));
    assert_each(i, 2, words[i], i);
}

WEFT_KERNEL void add_optional(const int *optional, int *out) {
    *out = optional ? *optional : -1;
}

TEST(a_kernel_can_test_for_null) {
    int seven = 7, out;
    assert_runs(add_optional, weft_range(1), NULL, weft_array(&out, 1));
    assert_int_equal(out, -1);
    assert_runs(add_optional, weft_range(1), weft_array(&seven, 1), weft_array(&out, 1));
    assert_int_equal(out, 7);
    assert_runs(add_optional, weft_range(1), weft_local(int, 1), weft_array(&out, 1));
    assert_int_equal(out, 0);
    assert_runs(add_optional, weft_range(1), weft_array(NULL, 0), weft_array(&out, 1));
    assert_int_equal(out, -1);
}

struct world {
    char tag;
    double time_step;
    WEFT_SPAN(float) position;
    struct {
        WEFT_SPAN(const float) velocity;
        bool reversed;
    } motion;
};

WEFT_KERNEL void advance(struct world world) {
    int i = weft_global_id(0);
    float step = (float)(world.motion.reversed ? -world.time_step : world.time_step);
    if (i < world.position.count)
        world.position.data[i] += step * world.motion.velocity.data[i] + (float)world.tag;
}

TEST(a_struct_carries_arrays_and_buffers) {
    float position[] = {1, 2, 3}, velocity[] = {2, 4, 6};
    struct world world = {1, 0.5, weft_span(position, 3), {weft_span(velocity, 3), false}};
    assert_runs(advance, weft_range(100), world);
    assert_each(i, 3, position[i], 2 * i + 3);

    weft_buffer *buffer;
    assert_ok(weft_buffer_create(WHOLE(position), &buffer));
    struct world resident = {0, 0.5, weft_buffer_span(buffer), {weft_span(velocity, 3), true}};
    assert_runs(advance, weft_range(100), resident);
    assert_each(i, 3, position[i], 2 * i + 3);
    assert_ok(weft_get(buffer));
    assert_each(i, 3, position[i], i + 2);
    weft_buffer_free(buffer);
}

WEFT_KERNEL void touch_local(char *first, double *second, int last, int *group_size) {
    first[0] = 1;
    second[last] = 1;
    if (weft_global_id(0) == 0)
        *group_size = weft_local_size(0);
}

TEST(local_lengths_follow_the_group_and_round_up) {
    int size;
    weft_range range = weft_groups(weft_range(10), 10);
    weft_array one = weft_local(char, 1), quarter = weft_local_per_item(double, 1, 4);
    assert_runs(touch_local, range, one, quarter, 2, weft_array(&size, 1));
    assert_faults(touch_local, range, one, quarter, 3, weft_array(&size, 1));
    assert_error_has("of length 3");
}

TEST(a_chosen_group_shrinks_until_its_local_memory_fits) {
    int size;
    assert_runs(touch_local, weft_range(1024), weft_local(char, 1),
                weft_local_per_item(double, 64, 1), 0, weft_array(&size, 1));
    assert_int_equal(size, 64);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_convert_as_in_a_call),
        cmocka_unit_test(bit_fields_are_numbers),
        cmocka_unit_test(numbers_saturate_where_c_is_undefined),
        cmocka_unit_test(rows_count_all_their_elements),
        cmocka_unit_test(planes_of_another_type_are_refused),
        cmocka_unit_test(a_buffer_may_be_held_through_a_const_pointer),
        cmocka_unit_test(void_pointers_count_bytes),
        cmocka_unit_test(a_kernel_can_test_for_null),
        cmocka_unit_test(a_struct_carries_arrays_and_buffers),
        cmocka_unit_test(local_lengths_follow_the_group_and_round_up),
        cmocka_unit_test(a_chosen_group_shrinks_until_its_local_memory_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
