/* Explicit mode: data moves when asked, and only then, on every device. */
#include "traffic.h"

enum { N = 100 };

static int host[N];
static weft_buffer *buffer;

static int create_buffer(void **state) {
    (void)state;
    for (int i = 0; i < N; i++)
        host[i] = i;
    take_traffic();
    assert_ok(weft_buffer_create(WHOLE(host), &buffer));
    assert_ints_moved(N, 0);
    return 0;
}

static int free_buffer(void **state) {
    (void)state;
    weft_buffer_free(buffer);
    return 0;
}

WEFT_KERNEL void increment(const int *source, int *target) {
    target[weft_global_id(0)] = source[weft_global_id(0)] + 1;
}

TEST(only_put_and_get_move_data) {
    host[0] = 500;
    assert_runs(increment, weft_passes(weft_range(N), 3), buffer, buffer);
    assert_ints_moved(0, 0);
    assert_each(i, N, host[i], i ? i : 500);
    assert_ok(weft_get(buffer));
    assert_ints_moved(0, N);
    assert_each(i, N, host[i], i + 3);

    host[0] = 500;
    assert_ok(weft_put(buffer));
    assert_ints_moved(N, 0);
    host[0] = 600;
    assert_runs(increment, weft_range(N), buffer, buffer);
    assert_ok(weft_get(buffer));
    assert_each(i, N, host[i], i ? i + 4 : 501);
}

TEST(a_part_moves_alone) {
    memset(host, 0, sizeof host);
    assert_ok(weft_put_part(buffer, 10, 5));
    assert_runs(increment, weft_range(N), buffer, buffer);
    assert_ok(weft_get_part(buffer, 12, 8));
    assert_ints_moved(5, 8);
    assert_each(i, N, host[i], i < 12 || i >= 20 ? 0 : i < 15 ? 1 : i + 1);
}

TEST(scratch_starts_zeroed_and_never_moves) {
    for (int round = 0; round < 2; round++) {
        weft_buffer *scratch;
        assert_ok(weft_scratch_create(weft_elements(int, N), &scratch));
        assert_runs(increment, weft_range(N), scratch, scratch);
        assert_runs(increment, weft_range(N), scratch, buffer);
        weft_buffer_free(scratch);
        assert_ints_moved(0, 0);
    }
    assert_ok(weft_get(buffer));
    assert_each(i, N, host[i], 2);
}

TEST(buffers_and_arrays_mix) {
    int out[N];
    assert_runs(increment, weft_range(N), buffer, WHOLE(out));
    assert_each(i, N, out[i], i + 1);
}

TEST(a_buffer_follows_launches_across_devices) {
    int devices = weft_device_count();
    host[0] = 500;
    for (int launch = 0; launch < 2 * devices; launch++) {
        weft_device_info info;
        assert_ok(weft_device_describe(launch % devices, &info));
        assert_runs(increment, weft_on(weft_range(N), info.id), buffer, buffer);
    }
    assert_each(i, N, host[i], i ? i : 500);
    assert_ok(weft_get(buffer));
    assert_each(i, N, host[i], i + 2 * devices);
}

TEST(new_constant_contents_take_effect_when_put) {
    int table[] = {1}, out[1];
    weft_buffer *constant;
    assert_ok(weft_buffer_create(weft_constant(table, 1), &constant));
    for (table[0] = 5; table[0] < 8; table[0]++) {
        assert_ok(weft_put(constant));
        assert_runs(increment, weft_range(1), constant, WHOLE(out));
        assert_int_equal(out[0], table[0] + 1);
    }
    weft_buffer_free(constant);
}

TEST(a_buffer_survives_a_fault) {
    weft_buffer *empty;
    assert_ok(weft_buffer_create(weft_array(host, 0), &empty));
    assert_ok(weft_get(empty));
    assert_faults(increment, weft_range(N), empty, buffer);
    assert_error_has("of length 0");
    weft_buffer_free(empty);
    assert_ok(weft_get(buffer));
    assert_each(i, N, host[i], i);
}

/* On the CPU this would fill 4 GiB of the host's memory. */
TEST(parts_of_a_gpu_buffer_over_4_gib_move) {
    if (!on_gpu())
        skip();
    const int first = (1 << 30) + 1000;
    int *huge = calloc((size_t)first + N, sizeof(int));
    assert_non_null(huge);
    weft_buffer *resident;
    assert_ok(weft_buffer_create(weft_array(huge, first + N), &resident));
    memcpy(huge + first, host, sizeof host);
    assert_ok(weft_put_part(resident, first, N));
    assert_runs(increment, weft_origin(weft_range(N), first), resident, resident);
    assert_ok(weft_get_part(resident, first, N));
    assert_each(i, N, huge[first + i], i + 1);
    weft_buffer_free(resident);
    free(huge);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, create_buffer, free_buffer)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(only_put_and_get_move_data),
        CASE(a_part_moves_alone),
        CASE(scratch_starts_zeroed_and_never_moves),
        CASE(buffers_and_arrays_mix),
        CASE(a_buffer_follows_launches_across_devices),
        CASE(new_constant_contents_take_effect_when_put),
        CASE(a_buffer_survives_a_fault),
        CASE(parts_of_a_gpu_buffer_over_4_gib_move),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
