/* Twins skip uploads, results are fetched early, and short work is held back or left to linger.
 * None of that may show: random calls to the CUDA back end are compared with the same done at once.
 */
#include "support/lazy_cuda.h"

#include "backend/cuda/launch.h"
#include "base/numbers.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define UNUSED __attribute__((unused))

/* ---- The kernel ---- */

enum { STRIDE = 61 }; /* between the bytes that it works on */
enum { FROM_SLOT, TO_SLOT, SIZE_SLOT };

static void add(uint8_t *to, const uint8_t *from, size_t size) {
    for (size_t i = 0; i < size; i += STRIDE)
        to[i] += from[i] + 1;
}

static void run_add(const uint64_t *words) {
    const uint64_t *slots = words + ENTRY_SLOTS;
    add((uint8_t *)slots[TO_SLOT], (uint8_t *)slots[FROM_SLOT], slots[SIZE_SLOT]);
}

static struct cu_function adders[] = {{run_add}, {run_add}};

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

static void put(struct queue *queue, struct array *array, size_t at, size_t size) {
    assert_int_equal(cuda_backend.upload(queue, array->address + at, array->host + at, size), 0);
    memcpy(array->expected + at, array->host + at, size);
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
    memset(array->expected + at, 0, size);
}

static void run_kernel(struct queue *queue, struct array *array, size_t at, size_t size) {
    struct executable executable = {.entry = &adders[random_below(COUNT_OF(adders))],
                                    .traits = {.global_slots = {1 << FROM_SLOT | 1 << TO_SLOT},
                                               .written_slots = {1 << TO_SLOT}},
                                    .short_work = (float)random_below(4)};
    struct array *source = &arrays[random_below(ARRAYS)];
    size = MIN(size, source->size);
    struct launch request = {
        .executable = &executable,
        .box.end = {1, 1, 1},
        .slots = (uint64_t[LAZY_KERNEL_SLOTS]){source->address, array->address + at, size},
        .slot_count = LAZY_KERNEL_SLOTS,
        .pass_count = 1,
        .may_linger = true,
    };
    assert_int_equal(cuda_backend.launch(queue, &request), 0);
    assert_int_equal(cuda_backend.finish(queue, &(struct fault){0}), 0);
    add(array->expected + at, source->expected, size);
}

/* What is then downloaded is all that was announced, in one piece or two, or else a part or none.
 */
static void run_and_get(struct queue *queue, struct array *array, size_t at, size_t size) {
    struct array *other = &arrays[random_below(ARRAYS)];
    cuda_backend.expect_download(queue, array->address + at, size);
    if (random_below(2))
        cuda_backend.expect_download(queue, other->address, other->size);
    run_kernel(queue, array, at, size);
    size_t first = random_below(2) ? size : random_below(size);
    if (first && random_below(8))
        get(queue, array, at, first);
    if (first < size && random_below(8))
        get(queue, array, at + first, size - first);
    if (random_below(2))
        get(queue, other, 0, other->size);
}

static void reallocate(struct queue *queue, struct array *array) {
    cuda_backend.close_queue(queue);
    if (array->address)
        cuda_backend.release(&gpu.device, array->address, array->size);
    array->size = random_below(2) ? MOST_BYTES : 1 + random_below(MOST_BYTES);
    assert_int_equal(cuda_backend.allocate(&gpu.device, array->size, &array->address), 0);
    assert_int_equal(cuda_backend.open_queue(&gpu.device, &queue), 0);
    put(queue, array, 0, array->size);
}

static void make_random_call(struct queue *queue) {
    static void (*const calls[])(struct queue *, struct array *, size_t, size_t) = {
        put, put, put, put, get, get, run_kernel, run_kernel, run_and_get, clear};
    struct array *array = &arrays[random_below(ARRAYS)];
    size_t at = random_below(2) ? 0 : random_below(array->size), rest = array->size - at;
    if (random_below(200) == 0)
        reallocate(queue, array);
    else
        for (size_t i = random_below(2); i < 2; i++)
            calls[random_below(COUNT_OF(calls))](queue, array, at,
                                                 random_below(2) ? rest : 1 + random_below(rest));
    assert_int_equal(cuda_backend.finish(queue, &(struct fault){0}), 0);
    calls_that_lingered += queue->stream.count || lazy_cuda.waiting;
}

static void calls_take_effect_in_order(void **state UNUSED) {
    struct queue *queues[2];
    assert_int_equal(cuda_backend.open_queue(&gpu.device, &queues[0]), 0);
    for (size_t a = 0; a < ARRAYS; a++)
        reallocate(queues[0], &arrays[a]);
    for (int i = 0; i < 5000; i++)
        make_random_call(queues[0]);
    assert_true(calls_that_lingered > 500);
    assert_true(lazy_cuda.calls_replayed > 200);
    assert_true(lazy_cuda.bytes_uploaded < bytes_put / 10 * 9);

    /* As a second thread would, while the first queue holds work back. */
    queues[0]->flushes_owed = 0;
    while (!queues[0]->stream.count)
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
    lazy_cuda_start();
    const struct CMUnitTest tests[] = {cmocka_unit_test(calls_take_effect_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
