/* Threads that use the same buffers on different devices at once. */
#include "support/move_kernel.h"
#include "support/separate_device.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        SEPARATE_CASE(no_write_is_lost_and_nothing_deadlocks),
    };
    return cmocka_run_group_tests(tests, create_move_kernel, free_move_kernel);
}
