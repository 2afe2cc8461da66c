/* Twins skip uploads and short work is left to linger, and neither may show in a result. Random
 * calls to the CUDA back end are compared with the same done at once, over a stand-in for the
 * driver whose streams do nothing until they are waited for. */
#include "backend/cuda/launch.h"
#include "base/numbers.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define UNUSED __attribute__((unused))

/* ---- The driver ---- */

enum { STRIDE = 61 }; /* between the bytes that the kernel works on */

struct operation {
    enum { COPY, ZERO, ADD } kind;
    uint8_t *to;
    const uint8_t *from;
    size_t size;
};

struct cu_stream {
    struct operation waiting[4096];
    size_t count;
};

struct cu_event {
    cu_stream stream;
};

static struct cu_stream streams[2];
static struct cu_event events[COUNT_OF(streams) * STAGING_SLOTS];
static size_t stream_count, event_count, bytes_uploaded;

static void perform(struct operation operation) {
    if (operation.kind == COPY)
        memcpy(operation.to, operation.from, operation.size);
    if (operation.kind == ZERO)
        memset(operation.to, 0, operation.size);
    for (size_t i = 0; operation.kind == ADD && i < operation.size; i += STRIDE)
        operation.to[i] += operation.from[i] + 1;
}

static cu_result enqueue(cu_stream stream, struct operation operation) {
    assert_true(stream->count < COUNT_OF(stream->waiting));
    stream->waiting[stream->count++] = operation;
    return CU_SUCCESS;
}

static cu_result wait_for_stream(cu_stream stream) {
    for (size_t i = 0; i < stream->count; i++)
        perform(stream->waiting[i]);
    stream->count = 0;
    return CU_SUCCESS;
}

static cu_result upload(device_address to, const void *from, size_t size, cu_stream stream) {
    bytes_uploaded += size;
    return enqueue(stream, (struct operation){COPY, (uint8_t *)to, from, size});
}

static cu_result download(void *to, device_address from, size_t size, cu_stream stream) {
    return enqueue(stream, (struct operation){COPY, to, (uint8_t *)from, size});
}

static cu_result set_bytes(device_address to, unsigned char zero UNUSED, size_t size,
                           cu_stream stream) {
    return enqueue(stream, (struct operation){ZERO, (uint8_t *)to, NULL, size});
}

enum { FROM_SLOT, TO_SLOT, SIZE_SLOT, SLOT_COUNT };

static cu_result launch(cu_function function UNUSED, unsigned x UNUSED, unsigned y UNUSED,
                        unsigned z UNUSED, unsigned width UNUSED, unsigned height UNUSED,
                        unsigned depth UNUSED, unsigned shared UNUSED, cu_stream stream,
                        void **parameters, void **extra UNUSED) {
    const uint64_t *slots = parameters[ENTRY_SLOTS];
    return enqueue(stream, (struct operation){ADD, (uint8_t *)slots[TO_SLOT],
                                              (uint8_t *)slots[FROM_SLOT], slots[SIZE_SLOT]});
}

static cu_result create_stream(cu_stream *stream, unsigned flags UNUSED) {
    assert_true(stream_count < COUNT_OF(streams));
    *stream = &streams[stream_count++];
    return CU_SUCCESS;
}

static cu_result create_event(cu_event *event, unsigned flags UNUSED) {
    *event = &events[event_count++];
    return CU_SUCCESS;
}

static cu_result record_event(cu_event event, cu_stream stream) {
    event->stream = stream;
    return CU_SUCCESS;
}

static cu_result wait_for_event(cu_event event) {
    return event->stream ? wait_for_stream(event->stream) : CU_SUCCESS;
}

static cu_result allocate_pinned(void **memory, size_t size, unsigned flags UNUSED) {
    *memory = malloc(size);
    return *memory ? CU_SUCCESS : CU_ERROR_OUT_OF_MEMORY;
}

static cu_result release_pinned(void *memory) {
    free(memory);
    return CU_SUCCESS;
}

static cu_result allocate(device_address *address, size_t size) {
    return allocate_pinned((void **)address, size, 0);
}

static cu_result release(device_address address) {
    assert_int_equal(streams[0].count + streams[1].count, 0);
    return release_pinned((void *)address);
}

static cu_result map_pinned(device_address *address, void *memory, unsigned flags UNUSED) {
    *address = (uintptr_t)memory;
    return CU_SUCCESS;
}

static cu_result push_context(cu_context context UNUSED) {
    return CU_SUCCESS;
}

static cu_result pop_context(cu_context *context UNUSED) {
    return CU_SUCCESS;
}

/* ---- Random calls ---- */

enum { ARRAYS = 3, MOST_BYTES = 3 * SMALL_COPY_BYTES + 5 };

static struct gpu gpu = {
    .device.info.compute_units = 1, .lock = PTHREAD_MUTEX_INITIALIZER, .context = (cu_context)&gpu};

static struct array {
    size_t size;
    device_address address;
    uint8_t host[MOST_BYTES], expected[MOST_BYTES];
} arrays[ARRAYS];

static size_t bytes_put, calls_that_lingered;

static size_t random_below(size_t limit) {
    static unsigned seed;
    return (size_t)rand_r(&seed) % limit;
}

static void put(struct queue *queue, struct array *array, size_t at, size_t size) {
    assert_int_equal(cuda_backend.upload(queue, array->address + at, array->host + at, size), 0);
    perform((struct operation){COPY, array->expected + at, array->host + at, size});
    bytes_put += size;
    size_t first = at + random_below(size), end = first + random_below(2) * STRIDE;
    while (first < MIN(end, array->size))
        array->host[first++]++;
}

static void get(struct queue *queue, struct array *array, size_t at, size_t size) {
    assert_int_equal(cuda_backend.download(queue, array->host + at, array->address + at, size), 0);
    assert_int_equal(memcmp(array->host + at, array->expected + at, size), 0);
}

static void clear(struct queue *queue, struct array *array, size_t at, size_t size) {
    assert_int_equal(cuda_backend.clear(queue, array->address + at, size), 0);
    perform((struct operation){ZERO, array->expected + at, NULL, size});
}

static void run_kernel(struct queue *queue, struct array *array, size_t at, size_t size) {
    struct executable executable = {.traits = {.global_slots = {1 << FROM_SLOT | 1 << TO_SLOT},
                                               .written_slots = {1 << TO_SLOT}},
                                    .short_work = (float)random_below(4)};
    struct array *source = &arrays[random_below(ARRAYS)];
    size = MIN(size, source->size);
    struct launch request = {
        .executable = &executable,
        .box.end = {1, 1, 1},
        .slots = (uint64_t[SLOT_COUNT]){source->address, array->address + at, size},
        .slot_count = SLOT_COUNT,
        .pass_count = 1,
        .may_linger = true,
    };
    assert_int_equal(cuda_backend.launch(queue, &request), 0);
    assert_int_equal(cuda_backend.finish(queue, &(struct fault){0}), 0);
    perform((struct operation){ADD, array->expected + at, source->expected, size});
}

static void reallocate(struct queue *queue, struct array *array) {
    if (array->address)
        cuda_backend.release(&gpu.device, array->address, array->size);
    array->size = random_below(2) ? MOST_BYTES : 1 + random_below(MOST_BYTES);
    assert_int_equal(cuda_backend.allocate(&gpu.device, array->size, &array->address), 0);
    put(queue, array, 0, array->size);
}

static void make_random_call(struct queue *queue) {
    static void (*const calls[])(struct queue *, struct array *, size_t, size_t) = {
        put, put, put, put, get, get, run_kernel, run_kernel, clear};
    struct array *array = &arrays[random_below(ARRAYS)];
    size_t at = random_below(2) ? 0 : random_below(array->size), rest = array->size - at;
    if (random_below(200) == 0)
        reallocate(queue, array);
    else
        for (size_t i = random_below(2); i < 2; i++)
            calls[random_below(COUNT_OF(calls))](queue, array, at,
                                                 random_below(2) ? rest : 1 + random_below(rest));
    assert_int_equal(cuda_backend.finish(queue, &(struct fault){0}), 0);
    calls_that_lingered += queue->stream->count > 0;
}

static void calls_take_effect_in_order(void **state UNUSED) {
    struct queue *queues[2];
    assert_int_equal(cuda_backend.open_queue(&gpu.device, &queues[0]), 0);
    for (size_t a = 0; a < ARRAYS; a++)
        reallocate(queues[0], &arrays[a]);
    for (int i = 0; i < 5000; i++)
        make_random_call(queues[0]);
    assert_true(calls_that_lingered > 500);
    assert_true(bytes_uploaded < bytes_put / 10 * 9);

    /* As a second thread would, while work lingers on the first queue. */
    while (!queues[0]->stream->count)
        make_random_call(queues[0]);
    assert_int_equal(cuda_backend.open_queue(&gpu.device, &queues[1]), 0);
    for (size_t a = 0; a < ARRAYS; a++)
        get(queues[1], &arrays[a], 0, arrays[a].size);
    for (int i = 0; i < 1000; i++)
        make_random_call(queues[random_below(2)]);
    cuda_backend.close_queue(queues[0]);
    cuda_backend.close_queue(queues[1]);
}

int main(void) {
    cu = (struct cu_driver){
        .push_context = push_context,
        .pop_context = pop_context,
        .allocate = allocate,
        .release = release,
        .allocate_pinned = allocate_pinned,
        .release_pinned = release_pinned,
        .map_pinned = map_pinned,
        .upload = upload,
        .download = download,
        .set_bytes = set_bytes,
        .create_stream = create_stream,
        .wait_for_stream = wait_for_stream,
        .create_event = create_event,
        .record_event = record_event,
        .wait_for_event = wait_for_event,
        .launch = launch,
    };
    const struct CMUnitTest tests[] = {cmocka_unit_test(calls_take_effect_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
