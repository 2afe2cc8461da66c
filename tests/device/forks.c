/* The child of a fork goes on launching, or is told why its device cannot. */
#include "child.h"
#include "traffic.h"

#include <pthread.h>
#include <stdatomic.h>

enum { N = 1 << 16, SHAPES = 6 };
enum outcome { RIGHT, WRONG, DEVICE_LOST };

WEFT_KERNEL void note_group_size(int *sizes) {
    sizes[weft_global_id(0)] = weft_global_id(0) + weft_local_size(0);
}

static enum outcome outcome_of(weft_status status, bool is_right) {
    if (status == WEFT_ERROR_DEVICE && strstr(weft_last_error(), "forked"))
        return DEVICE_LOST;
    return status == WEFT_OK && is_right ? RIGHT : WRONG;
}

/* Each size of group is a compilation. */
static int launch(const char *device, int group) {
    int sizes[N] = {0};
    weft_status status =
        weft_run(note_group_size, weft_on(weft_groups(weft_range(N), group), device), WHOLE(sizes));
    bool is_right = true;
    for (int i = 0; i < N; i++)
        is_right &= sizes[i] == i + group;
    return outcome_of(status, is_right);
}

static int launch_by_default(int group) {
    return launch(NULL, group);
}

static int launch_on_cpu(int group) {
    return launch("cpu", group);
}

static int launch_on_auto(int group) {
    return launch("auto", group);
}

static enum outcome expected_by_default(void) {
    return on_gpu() ? DEVICE_LOST : RIGHT;
}

TEST(a_child_has_every_device_if_its_parent_started_no_driver) {
    assert_int_equal(launch_on_cpu(64), RIGHT);
    assert_int_equal(run_in_child(launch_by_default, 64), RIGHT);
}

static _Atomic int shape_under_way;

static void *compile_shapes(void *outcome) {
    for (int shape = 0; shape < SHAPES; shape++) {
        shape_under_way = shape;
        *(int *)outcome |= launch_on_cpu(1 << shape);
    }
    shape_under_way = SHAPES;
    return NULL;
}

static int launch_shape_under_way(int unused __attribute__((unused))) {
    return launch_on_cpu(1 << shape_under_way);
}

TEST(a_fork_may_come_while_another_thread_compiles) {
    pthread_t thread;
    int outcome = RIGHT;
    assert_int_equal(pthread_create(&thread, NULL, compile_shapes, &outcome), 0);
    while (shape_under_way < SHAPES) {
        usleep(2000);
        assert_int_equal(run_in_child(launch_shape_under_way, 0), RIGHT);
    }
    pthread_join(thread, NULL);
    assert_int_equal(outcome, RIGHT);
}

static int count_devices(int unused __attribute__((unused))) {
    return weft_device_count();
}

TEST(a_child_keeps_the_cpu_and_is_told_of_a_lost_driver) {
    assert_int_equal(launch_by_default(64), RIGHT);
    assert_int_equal(run_in_child(launch_by_default, 64), expected_by_default());
    assert_int_equal(run_in_child(launch_by_default, 128), expected_by_default());
    assert_int_equal(run_in_child(launch_on_cpu, 128), RIGHT);
    assert_int_equal(run_in_child(launch_on_auto, 128), RIGHT);
    if (on_gpu())
        assert_int_equal(run_in_child(count_devices, 0), 1);
    assert_int_equal(launch_by_default(64), RIGHT);
}

static int values[N];
static weft_buffer *buffer;

static int get_and_free_buffer(int group) {
    weft_status status = weft_get(buffer);
    weft_buffer_free(buffer);
    return outcome_of(status, values[N - 1] == N - 1 + group);
}

TEST(a_buffer_is_lost_with_its_device) {
    assert_ok(weft_buffer_create(WHOLE(values), &buffer));
    assert_runs(note_group_size, weft_groups(weft_range(N), 64), buffer);
    assert_int_equal(run_in_child(get_and_free_buffer, 64),
                     on_split() ? RIGHT : expected_by_default());
    assert_int_equal(get_and_free_buffer(64), RIGHT);
}

int main(void) {
    allow_forks_beside_threads();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_has_every_device_if_its_parent_started_no_driver),
        cmocka_unit_test(a_fork_may_come_while_another_thread_compiles),
        cmocka_unit_test(a_child_keeps_the_cpu_and_is_told_of_a_lost_driver),
        cmocka_unit_test(a_buffer_is_lost_with_its_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
