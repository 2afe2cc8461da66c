/* Bad input gets an error that says what and where, runs nothing, and spoils no later launch. */
#include "harness.h"

#include <limits.h>

enum { N = 8 };

struct point {
    float x, y;
};

struct box {
    struct point low, high;
};

struct settings {
    int amount;
    WEFT_SPAN(int) values;
};

WEFT_KERNEL void add(int amount, int *values) {
    values[weft_global_id(0)] += amount;
}

WEFT_KERNEL void add_settings(struct settings settings) {
    settings.values.data[weft_global_id(0)] += settings.amount;
}

WEFT_KERNEL void swap_axes(struct point *points) {
    struct point *point = &points[weft_global_id(0)];
    *point = (struct point){point->y, point->x};
}

WEFT_KERNEL void through_local(int *shared, int *values) {
    shared[0] = values[0];
    weft_barrier();
    values[0] = shared[0];
}

static void host_function(void) {
}

static int values[N];

#define assert_refused(status, text, ...)                                                          \
    do {                                                                                           \
        assert_status(weft_run(__VA_ARGS__), status);                                              \
        assert_error_has(text);                                                                    \
    } while (0)
#define assert_bad_arguments(text, kernel, ...)                                                    \
    assert_refused(WEFT_ERROR_ARGUMENT, text, kernel, weft_range(1), __VA_ARGS__)
#define assert_bad_range(status, text, range)                                                      \
    assert_refused(status, text, add, range, 1, WHOLE(values))

static int check_nothing_changed(void **state) {
    (void)state;
    assert_runs(add, weft_range(N), 1, WHOLE(values));
    assert_each(i, N, values[i], 1);
    memset(values, 0, sizeof values);
    return 0;
}

TEST(a_function_that_is_no_kernel) {
    assert_refused(WEFT_ERROR_KERNEL, "weft cc", host_function, weft_range(1));
    assert_refused(WEFT_ERROR_KERNEL, "not a kernel", NULL, weft_range(1));
}

TEST(a_damaged_or_unregistered_image) {
    static const char image[] = "this is not a kernel image";
    weft_register_kernel(host_function, image, sizeof image);
    assert_refused(WEFT_ERROR_KERNEL, "image", host_function, weft_range(1));
    weft_unregister_kernel(host_function, image);
    assert_refused(WEFT_ERROR_KERNEL, "not a kernel", host_function, weft_range(1));
}

TEST(the_wrong_number_of_arguments) {
    assert_bad_arguments("kernel add: it takes 2 arguments, but was given 1", add, 1);
    assert_bad_arguments("was given 3", add, 1, WHOLE(values), 1);
}

TEST(the_wrong_kind_of_argument) {
    struct point point = {0, 0};
    assert_bad_arguments("argument 1, 'amount', has type weft_array", add, WHOLE(values), 1);
    assert_bad_arguments("8-byte struct", add, point, WHOLE(values));
    assert_bad_arguments("has type pointer", add, NULL, WHOLE(values));
    assert_bad_arguments("has type int, but the kernel takes an array of int", add, 1, 1);
    assert_bad_arguments("takes a 32-byte struct", add_settings, point);
    assert_bad_arguments("weft_array(pointer, count)", add, 1, values);
}

TEST(the_wrong_elements) {
    float floats[N] = {0};
    unsigned naturals[N] = {0};
    int64_t longs[N] = {0};
    struct box boxes[N] = {0};
    assert_bad_arguments("'values', is an array of float, but the kernel takes an array of int",
                         add, 1, WHOLE(floats));
    assert_bad_arguments("unsigned int", add, 1, WHOLE(naturals));
    assert_bad_arguments("int64_t", add, 1, WHOLE(longs));
    assert_bad_arguments("16-byte struct", add, 1, WHOLE(boxes));
    assert_bad_arguments("16-byte struct", swap_axes, WHOLE(boxes));
    assert_bad_arguments("8-byte struct", swap_axes, WHOLE(floats));
    assert_bad_arguments("12-byte rows", swap_axes, weft_array((float(*)[1][1][3])floats, 2));
    assert_bad_arguments("whole number", add, 1, weft_array((void *)values, 7));
    assert_bad_arguments("array of float", through_local, weft_local(float, 1), WHOLE(values));
}

TEST(a_bad_array) {
    assert_bad_arguments("'values' is a null pointer", add, 1, weft_array((int *)NULL, N));
    assert_bad_arguments("negative count", add, 1, weft_array(values, -1));
    assert_bad_arguments("overflows", add, 1, weft_array(values, INT64_MAX / 2));
    assert_bad_arguments("misaligned", add, 1, weft_array((void *)((char *)values + 2), 4));
    assert_bad_arguments("is constant", add, 1, weft_constant(values, N));
    assert_bad_arguments("is constant", add, 1, weft_array((const int *)values, N));
}

TEST(a_bad_span) {
    struct settings null = {1, weft_span(NULL, N)}, negative = {1, weft_span(values, -1)};
    assert_bad_arguments("'settings.values' is a null pointer", add_settings, null);
    assert_bad_arguments("negative count", add_settings, negative);
}

TEST(a_null_array_faults_where_it_is_used) {
    assert_refused(WEFT_ERROR_FAULT, "null array", add, weft_range(1), 1, NULL);
    assert_refused(WEFT_ERROR_FAULT, "null array", add, weft_range(1), 1, weft_array(NULL, 0));
    assert_refused(WEFT_ERROR_FAULT, "of length 0", add, weft_range(1), 1, weft_array(values, 0));
}

TEST(bad_local_memory) {
    assert_bad_arguments("negative", through_local, weft_local(int, -1), WHOLE(values));
    assert_bad_arguments("divisor", through_local, weft_local_per_item(int, 1, 0), WHOLE(values));
    assert_refused(WEFT_ERROR_LIMIT, "49168 bytes of local memory", through_local, weft_range(1),
                   weft_local(int, 12 * 1024 + 1), WHOLE(values));
    assert_refused(WEFT_ERROR_LIMIT, "local memory", through_local,
                   weft_groups(weft_range(1024), 1024), weft_local_per_item(int, 1LL << 60, 1),
                   WHOLE(values));
}

TEST(a_bad_range) {
    assert_bad_range(WEFT_ERROR_RANGE, "dimension 0 is negative", weft_range(-1));
    assert_bad_range(WEFT_ERROR_RANGE, "dimension 2 is negative", weft_range(0, 1, -1));
    assert_bad_range(WEFT_ERROR_RANGE, "overflows", weft_range(1LL << 31));
    assert_bad_range(WEFT_ERROR_RANGE, "overflows", weft_origin(weft_range(2), INT_MAX - 1));
    assert_bad_range(WEFT_ERROR_RANGE, "overflows", weft_origin(weft_range(2), INT64_MIN));
    assert_bad_range(WEFT_ERROR_RANGE, "overflows", weft_range(INT_MAX, INT_MAX, INT_MAX));
    assert_bad_range(WEFT_ERROR_RANGE, "passes", weft_passes(weft_range(1), -1));
    assert_bad_range(WEFT_ERROR_RANGE, "passes", weft_passes(weft_range(1), 1LL << 31));
    assert_status(weft_launch((weft_kernel)add, NULL, NULL, 0), WEFT_ERROR_RANGE);
}

TEST(bad_groups) {
    assert_bad_range(WEFT_ERROR_RANGE, "does not divide", weft_groups(weft_range(N), 3));
    assert_bad_range(WEFT_ERROR_RANGE, "positive", weft_groups(weft_range(N), 0));
    assert_bad_range(WEFT_ERROR_RANGE, "positive", weft_groups(weft_range(N), -2));
    assert_bad_range(WEFT_ERROR_LIMIT, "limit of 1024", weft_groups(weft_range(64, 64), 64, 32));
    assert_bad_range(WEFT_ERROR_LIMIT, "limit", weft_groups(weft_range(0), 1LL << 32, 1LL << 32));
}

TEST(an_empty_range_is_checked_but_runs_nothing) {
    assert_runs(add, weft_range(0), 1, WHOLE(values));
    assert_runs(add, weft_range(N, 0), 1, NULL);
    assert_runs(add, weft_passes(weft_range(N), 0), 1, WHOLE(values));
    assert_runs(through_local, weft_range(0), weft_local_per_item(int, 1, 1), WHOLE(values));
    assert_refused(WEFT_ERROR_ARGUMENT, "negative", add, weft_range(0), 1, weft_array(values, -1));
}

TEST(a_bad_device) {
    static const char *const cases[][2] = {
        {"gpu", "unknown device \"gpu\""},
        {"cuda:", "unknown"},
        {"cuda:-1", "unknown"},
        {"cuda:0x", "unknown"},
        {"cuda:999", "absent"},
        {"cuda:99999999999999999999", "absent"},
        {"cpu:1", "absent"},
        {"opencl:999", "absent"},
        {"cpu+cuda:999", "\"cuda:999\" is absent"},
        {"cpu+", "unknown"},
        {"+cpu", "unknown"},
        {"cpu+auto", "unknown"},
        {"cpu+cpu:0", "names cpu:0 twice"},
        {"cpu=1+cuda", "weights to only some"},
        {"cpu=0+cuda=0", "no weight above 0"},
        {"cpu=-1+cuda=2", "unknown"},
        {"cpu=99999999999+cuda=1", "unknown"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_bad_range(WEFT_ERROR_DEVICE, cases[i][1], weft_on(weft_range(N), cases[i][0]));
    weft_device_info info;
    assert_status(weft_device_describe(-1, &info), WEFT_ERROR_DEVICE);
    assert_status(weft_device_describe(weft_device_count(), &info), WEFT_ERROR_DEVICE);
    assert_status(weft_device_describe(0, NULL), WEFT_ERROR_ARGUMENT);
}

TEST(a_bad_buffer) {
    weft_buffer *buffer;
    assert_status(weft_buffer_create(WHOLE(values), NULL), WEFT_ERROR_ARGUMENT);
    assert_status(weft_buffer_create(weft_array((int *)NULL, 1), &buffer), WEFT_ERROR_ARGUMENT);
    assert_null(buffer);
    assert_status(weft_scratch_create(weft_elements(int, -1), &buffer), WEFT_ERROR_ARGUMENT);
    assert_status(weft_scratch_create(weft_local(int, 1), &buffer), WEFT_ERROR_ARGUMENT);
    assert_status(weft_put(NULL), WEFT_ERROR_ARGUMENT);
    assert_status(weft_get(NULL), WEFT_ERROR_ARGUMENT);
    weft_buffer_free(NULL);

    assert_ok(weft_scratch_create(weft_elements(float, N), &buffer));
    assert_status(weft_get(buffer), WEFT_ERROR_ARGUMENT);
    assert_error_has("scratch");
    assert_bad_arguments("array of float", add, 1, buffer);
    assert_bad_arguments("array of float", add_settings,
                         ((struct settings){1, weft_buffer_span(buffer)}));
    weft_buffer_free(buffer);

    assert_ok(weft_buffer_create(weft_constant(values, N), &buffer));
    assert_bad_arguments("is constant", add, 1, buffer);
    assert_status(weft_get(buffer), WEFT_ERROR_ARGUMENT);
    weft_buffer_free(buffer);
}

TEST(a_bad_part) {
    static const int64_t parts[][2] = {{-1, 1}, {0, -1}, {N, 1}, {1, N}, {INT64_MAX, INT64_MAX}};
    weft_buffer *buffer;
    assert_ok(weft_buffer_create(WHOLE(values), &buffer));
    for (int i = 0; i < COUNT(parts); i++) {
        assert_status(weft_put_part(buffer, parts[i][0], parts[i][1]), WEFT_ERROR_ARGUMENT);
        assert_status(weft_get_part(buffer, parts[i][0], parts[i][1]), WEFT_ERROR_ARGUMENT);
    }
    assert_ok(weft_get_part(buffer, N, 0));
    weft_buffer_free(buffer);
}

TEST(no_memory_on_the_device) {
    weft_buffer *buffer;
    assert_status(weft_scratch_create(weft_elements(int, 1LL << 45), &buffer), WEFT_ERROR_MEMORY);
    assert_error_has("out of memory on");
}

#define CASE(name) cmocka_unit_test_teardown(name, check_nothing_changed)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_function_that_is_no_kernel),
        CASE(a_damaged_or_unregistered_image),
        CASE(the_wrong_number_of_arguments),
        CASE(the_wrong_kind_of_argument),
        CASE(the_wrong_elements),
        CASE(a_bad_array),
        CASE(a_bad_span),
        CASE(a_null_array_faults_where_it_is_used),
        CASE(bad_local_memory),
        CASE(a_bad_range),
        CASE(bad_groups),
        CASE(an_empty_range_is_checked_but_runs_nothing),
        CASE(a_bad_device),
        CASE(a_bad_buffer),
        CASE(a_bad_part),
        CASE(no_memory_on_the_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
