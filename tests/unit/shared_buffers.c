/* Threads that use the same buffers on different devices at once, and forks that come meanwhile. */
#include "../device/child.h"
#include "support/move_kernel.h"
#include "support/separate_device.h"

#include "base/os/forks.h"

enum { THREADS = 4, PART = 50, N = THREADS * PART, ROUNDS = 200 };

static int arrays[2][N];
static weft_buffer *buffers[2];

struct worker {
    pthread_t thread;
    struct device *device;
    int number;
    weft_status status;
};

/* Sends its part to and fro. Neighbours name the buffers in opposite orders. */
static void *work(void *context) {
    struct worker *worker = context;
    int first = worker->number * PART;
    struct move move = {
        .device = worker->device, .range = weft_range(PART), .from = first, .to = first};
    for (int round = 0; round < ROUNDS && worker->status == WEFT_OK; round++) {
        weft_buffer *in = buffers[(round + worker->number) % 2];
        weft_buffer *out = buffers[(round + worker->number + 1) % 2];
        move.in = buffer_value(in);
        move.out = buffer_value(out);
        worker->status = run_move(&move);
        if (worker->status == WEFT_OK)
            worker->status = buffer_get(out, NULL, first, PART);
        if (worker->status == WEFT_OK)
            worker->status = buffer_put(out, NULL, first, PART);
    }
    return NULL;
}

TEST(no_write_is_lost_and_nothing_deadlocks) {
    struct device *devices[THREADS] = {cpu_device(), separate_device(0), separate_device(1),
                                       separate_device(0)};
    for (int i = 0; i < 2; i++)
        assert_ok(buffer_create(BUFFER_COPIED, WHOLE(arrays[i]), devices[i], NULL, &buffers[i]));
    struct worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.device = devices[i], .number = i};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    assert_each(i, THREADS, workers[i].status, WEFT_OK);
    assert_each(i, N, arrays[i / PART % 2][i], ROUNDS);
    weft_buffer_free(buffers[0]);
    weft_buffer_free(buffers[1]);
}

/* ---- Forks ---- */

static pthread_barrier_t meeting;

static void wait_for_fork(int ordinal, const struct launch *launch) {
    (void)ordinal, (void)launch;
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
}

static weft_status increment_on(struct device *device) {
    struct value buffer = buffer_value(buffers[0]);
    return run_move(
        &(struct move){.device = device, .range = weft_range(N), .in = buffer, .out = buffer});
}

static void *increment_on_separate_device(void *status) {
    *(weft_status *)status = increment_on(separate_device(0));
    return NULL;
}

static int increment_on_cpu_and_free(int expected) {
    bool is_right = increment_on(cpu_device()) == WEFT_OK &&
                    buffer_get(buffers[0], NULL, 0, N) == WEFT_OK && arrays[0][N - 1] == expected;
    weft_buffer_free(buffers[0]);
    return is_right;
}

/* A launch that has moved the buffer has it to itself, and one that has not shares it. */
TEST(a_child_may_use_a_buffer_that_another_thread_was_using) {
    for (int moves = 0; moves < 2; moves++) {
        count_from(0, arrays[0], N);
        assert_ok(buffer_create(BUFFER_COPIED, WHOLE(arrays[0]),
                                moves ? cpu_device() : separate_device(0), NULL, &buffers[0]));
        pthread_t thread;
        weft_status status;
        pthread_barrier_init(&meeting, NULL, 2);
        separate.on_launch = wait_for_fork;
        assert_int_equal(pthread_create(&thread, NULL, increment_on_separate_device, &status), 0);
        pthread_barrier_wait(&meeting);
        int result = run_in_child(increment_on_cpu_and_free, N);
        pthread_barrier_wait(&meeting);
        pthread_join(thread, NULL);
        pthread_barrier_destroy(&meeting);
        assert_int_equal(result, true);
        assert_ok(status);
        assert_ok(buffer_get(buffers[0], NULL, 0, N));
        assert_each(i, N, arrays[0][i], i + 1);
        weft_buffer_free(buffers[0]);
    }
}

static int put_and_get_without_drivers(int first) {
    drivers_are_lost = true;
    memset(arrays[0], 0, sizeof arrays[0]);
    return buffer_get(buffers[0], NULL, 1, N - 1) == WEFT_OK && arrays[0][1] == first + 1 &&
           buffer_put(buffers[0], NULL, 0, 1) == WEFT_OK && increment_on_cpu_and_free(first + N);
}

TEST(a_child_keeps_a_buffer_that_lay_on_the_cpu_too) {
    struct device *devices[] = {cpu_device(), separate_device(0)};
    for (int first = 0; first < 2; first++) {
        count_from(first, arrays[0], N);
        assert_ok(
            buffer_create(BUFFER_COPIED, WHOLE(arrays[0]), devices[first], NULL, &buffers[0]));
        assert_ok(run_move(&(struct move){.device = devices[1 - first],
                                          .range = weft_range(N),
                                          .in = buffer_value(buffers[0]),
                                          .out = host_ints(arrays[1], N)}));
        assert_int_equal(run_in_child(put_and_get_without_drivers, first), true);
        weft_buffer_free(buffers[0]);
    }
}

int main(void) {
    allow_forks_beside_threads();
    const struct CMUnitTest tests[] = {
        SEPARATE_CASE(no_write_is_lost_and_nothing_deadlocks),
        SEPARATE_CASE(a_child_may_use_a_buffer_that_another_thread_was_using),
        SEPARATE_CASE(a_child_keeps_a_buffer_that_lay_on_the_cpu_too),
    };
    return cmocka_run_group_tests(tests, create_move_kernel, free_move_kernel);
}
