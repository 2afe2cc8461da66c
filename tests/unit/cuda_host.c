/* The host's side of the CUDA back end: grids, copies, passes and chains. */
#include "support/lazy_cuda.h"

#include "backend/cuda/launch.h"
#include "backend/cuda/twins.h"
#include "backend/gpu/grid.h"
#include "base/numbers.h"
#include "base/os/clock.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* ---- Grids ---- */

static const int32_t EXTENTS[] = {1, 3, 33, 1000, 70001, INT32_MAX - 5};

static void assert_grids_tile(const struct box *box, struct block_shape shape, int64_t items) {
    struct grid grid = first_grid(box, shape);
    do {
        int64_t volume = 1;
        for (int d = 0; d < 3; d++) {
            int64_t extent = grid.box.end[d] - grid.box.begin[d];
            assert_in_range(grid.box.begin[d], box->begin[d], box->end[d] - extent);
            assert_in_range(grid.blocks[d], 1, d ? 65535 : INT32_MAX);
            assert_int_equal(grid.blocks[d], divide_rounding_up(extent, shape.items[d]));
            volume *= extent;
        }
        items -= volume;
    } while (next_grid(box, shape, &grid));
    assert_int_equal(items, 0);
}

TEST(grids_tile_any_box_within_the_limits) {
    const size_t n = COUNT_OF(EXTENTS);
    for (size_t i = 0; i < n * n * n; i++) {
        int32_t x = EXTENTS[i % n], y = EXTENTS[i / n % n], z = EXTENTS[i / n / n];
        if ((double)x * y * z > 1e13)
            continue;
        struct box box = {{5, 0, 2}, {x + 5, y, z + 2}};
        struct block_shape shape = fastest_block_shape(&box, 132);
        int64_t items = (int64_t)x * y * z;
        assert_in_range(shape.items[0] * shape.items[1] * shape.items[2], MIN(items, 17), 256);
        assert_in_range(shape.items[2], 1, 64);
        assert_grids_tile(&box, shape, items);
    }
}

/* ---- Copies ---- */

static struct gpu gpu = {
    .device.info.compute_units = 1, .lock = PTHREAD_MUTEX_INITIALIZER, .context = (cu_context)&gpu};
static struct queue *queue;

TEST(copies_never_reuse_memory_that_is_still_crossing) {
    enum { MOST = (22 << 20) + 3 };
    static char sent[MOST], device[MOST + 1], received[MOST];
    const size_t sizes[] = {
        1, SMALL_COPY_BYTES, SMALL_COPY_BYTES + 1, 1 << 20, (3 << 20) + 1, MOST, 300000};
    for (size_t k = 0; k < 2 * COUNT_OF(sizes); k++) {
        struct crossing copy = {.stream = &queue->stream,
                                .host = sent,
                                .device = (uintptr_t)device + 1,
                                .size = sizes[k / 2],
                                .is_alone = k % 2};
        for (size_t i = 0; i < copy.size; i += 61)
            sent[i] = (char)(i % 251 + k);
        assert_int_equal(staging_upload(&queue->staging, &copy), 0);
        copy.host = received;
        assert_int_equal(staging_download(&queue->staging, &copy), 0);
        assert_int_equal(memcmp(received, sent, copy.size), 0);
    }
}

/* Returns the bytes that crossed. */
static size_t upload_through_twins(const struct crossing *copy) {
    lazy_cuda.bytes_uploaded = 0;
    assert_int_equal(twins_upload(&gpu, &queue->staging, copy), 0);
    assert_int_equal(stream_wait(copy->stream), 0);
    assert_int_equal(memcmp((void *)copy->device, copy->host, copy->size), 0);
    twins_note_use(&gpu, &queue->stream, copy->device, false);
    return lazy_cuda.bytes_uploaded;
}

TEST(only_what_has_changed_is_uploaded_again) {
    static char host[(1 << 20) + 5];
    for (size_t size = sizeof host; size > 1000; size /= 64) {
        struct crossing copy = {
            .stream = &queue->stream, .host = host, .size = size, .is_alone = true};
        assert_int_equal(twins_allocate(&gpu, size, &copy.device), 0);
        for (int round = 0; round < 4; round++)
            assert_int_equal(upload_through_twins(&copy), size);
        assert_int_equal(upload_through_twins(&copy), 0);
        host[size / 3]++;
        assert_in_range(upload_through_twins(&copy), 1, SMALL_COPY_BYTES);

        twins_note_use(&gpu, &queue->stream, copy.device + 9, true);
        ((char *)copy.device)[77]++;
        assert_int_equal(upload_through_twins(&copy), size);
        twins_note_use(&gpu, &queue->stream, copy.device, true);
        ((char *)copy.device)[78]++;
        assert_int_equal(twins_download(&gpu, &queue->staging, &copy), 0);
        assert_int_equal(upload_through_twins(&copy), 0);

        twins_remove_stale(&gpu, clock_nanoseconds() + 2000000000);
        assert_int_equal(gpu.twin_bytes, 0);
        for (int round = 0; round < 5; round++)
            assert_int_equal(upload_through_twins(&copy), round < 4 ? size : 0);
        twins_release(&gpu, copy.device);
        assert_int_equal(gpu.twin_bytes, 0);
    }
}

/* ---- Passes ---- */

enum { FIRST_PASS = 3, NEVER = -1 };

static struct {
    int32_t next, faulting, cancelling;
    struct weft_progress progress;
} passes;

static void run_pass(const uint64_t *words) {
    struct fault *fault = (struct fault *)words[ENTRY_FAULT];
    if (fault->raised)
        return;
    assert_int_equal(words[ENTRY_PASS], passes.next);
    fault->raised = passes.next == passes.faulting;
    passes.progress.cancelled |= passes.next == passes.cancelling;
    passes.next++;
}

static struct cu_function pass_counter = {run_pass};
static struct executable counter = {.entry = &pass_counter};

static struct launch counting(int32_t count) {
    static uint64_t slots[LAZY_KERNEL_SLOTS];
    passes = (__typeof__(passes)){.next = FIRST_PASS, .faulting = NEVER, .cancelling = NEVER};
    lazy_cuda.calls = lazy_cuda.calls_replayed = 0;
    return (struct launch){.executable = &counter,
                           .box.end = {100, 1, 1},
                           .slots = slots,
                           .slot_count = LAZY_KERNEL_SLOTS,
                           .first_pass = FIRST_PASS,
                           .pass_count = count};
}

static weft_status run(const struct launch *launch) {
    weft_status status = cuda_backend.launch(queue, launch);
    weft_status finished = cuda_backend.finish(queue, &(struct fault){0});
    return status == WEFT_OK ? finished : status;
}

TEST(every_pass_runs_once_in_order) {
    const int32_t counts[] = {1, 2, 255, 256, 1001, 4096, 10007};
    for (size_t i = 0; i < 3 * COUNT_OF(counts); i++) {
        struct launch launch = counting(counts[i / 3]);
        launch.progress = i % 3 ? NULL : &passes.progress;
        lazy_cuda.refuses_graphs = i % 3 == 1;
        gpu_queues_forget(&gpu, &pass_counter);
        assert_int_equal(lazy_cuda.live_graphs + lazy_cuda.live_replays, 0);
        assert_int_equal(run(&launch), WEFT_OK);
        assert_int_equal(passes.next, FIRST_PASS + launch.pass_count);
    }
    assert_in_range(lazy_cuda.calls_replayed, 9900, 10007);
}

TEST(a_fault_stops_the_passes) {
    struct launch launch = counting(INT32_MAX - FIRST_PASS);
    passes.faulting = 5000;
    assert_int_equal(run(&launch), WEFT_ERROR_FAULT);
    assert_in_range(lazy_cuda.calls_replayed, 5000, 10000);
}

TEST(a_cancellation_stops_after_the_current_pass) {
    for (int32_t pass = FIRST_PASS; pass < 10000; pass += 5000) {
        struct launch launch = counting(1 << 30);
        launch.progress = &passes.progress;
        passes.cancelling = pass;
        assert_int_equal(run(&launch), WEFT_CANCELLED);
        assert_in_range(passes.next, pass + 1, pass == FIRST_PASS ? pass + 1 : 2 * pass);
        assert_int_equal(passes.next, passes.progress.pass + 1);
    }
}

/* ---- Chains ---- */

TEST(a_recurring_launch_and_its_copies_are_one_replay) {
    char host[100] = {0};
    device_address address;
    assert_int_equal(cuda_backend.allocate(&gpu.device, sizeof host, &address), 0);
    for (int round = 0; round < 30; round++) {
        struct launch launch = counting(1);
        host[0]++;
        assert_int_equal(cuda_backend.upload(queue, address, host, 50), 0);
        assert_int_equal(cuda_backend.upload(queue, address + 50, host, 50), 0);
        cuda_backend.expect_download(queue, address + 50, 1);
        assert_int_equal(run(&launch), WEFT_OK);
        assert_int_equal(cuda_backend.download(queue, &host[1], address + 50, 1), 0);
        assert_int_equal(host[1], host[0]);
    }
    assert_int_equal(lazy_cuda.calls, 0);
    assert_int_equal(lazy_cuda.calls_replayed, 3);
    cuda_backend.release(&gpu.device, address, sizeof host);
}

TEST(a_chain_in_use_keeps_its_graph_while_others_come_and_go) {
    static struct cu_function strangers[3 * KNOWN_CHAINS];
    static struct chains chains;
    static struct call calls[2];
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        calls[0].function = calls[1].function = &strangers[i];
        assert_false(chains_replay(&chains, calls, 2, queue->stream.handle));
        for (size_t k = 0; k < 2; k++)
            courier_begin(&queue->stream.courier, &calls[k], (struct parcel){0});
        bool is_replayed = chains_replay(&chains, calls, 2, queue->stream.handle);
        assert_true(is_replayed || i < KNOWN_CHAINS / 2);
    }
    chains_forget(&chains, calls[0].function);
}

static struct launch hold_a_short_launch(void) {
    struct launch launch = counting(1);
    launch.may_linger = true;
    counter.short_work = 100;
    assert_int_equal(run(&launch), WEFT_OK);
    assert_int_equal(lazy_cuda.calls, 0);
    return launch;
}

static void come_back_late(void) {
    usleep(100);
    cuda_backend.close_queue(queue);
    assert_int_equal(cuda_backend.open_queue(&gpu.device, &queue), 0);
}

TEST(a_pause_after_a_launch_has_settled_does_not_end_the_holding) {
    for (int round = 0; round < 2; round++) {
        hold_a_short_launch();
        assert_int_equal(cuda_backend.settle(&gpu.device), 0);
        assert_int_equal(cuda_backend.ping(&gpu.device), 0);
        assert_int_equal(lazy_cuda.calls, 2);
        assert_int_equal(passes.next, FIRST_PASS + 1);
        come_back_late();
    }
}

TEST(short_launches_are_not_held_back_once_that_has_delayed_one) {
    struct launch launch = hold_a_short_launch();
    come_back_late();
    launch.first_pass++;
    assert_int_equal(run(&launch), WEFT_OK);
    assert_int_equal(lazy_cuda.calls + lazy_cuda.calls_replayed, 2);
    assert_int_equal(cuda_backend.settle(&gpu.device), 0);
    assert_int_equal(passes.next, FIRST_PASS + 2);
}

static int open_queue(void **state __attribute__((unused))) {
    lazy_cuda_start();
    return cuda_backend.open_queue(&gpu.device, &queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_tile_any_box_within_the_limits),
        cmocka_unit_test(copies_never_reuse_memory_that_is_still_crossing),
        cmocka_unit_test(only_what_has_changed_is_uploaded_again),
        cmocka_unit_test(every_pass_runs_once_in_order),
        cmocka_unit_test(a_fault_stops_the_passes),
        cmocka_unit_test(a_cancellation_stops_after_the_current_pass),
        cmocka_unit_test(a_recurring_launch_and_its_copies_are_one_replay),
        cmocka_unit_test(a_chain_in_use_keeps_its_graph_while_others_come_and_go),
        cmocka_unit_test(a_pause_after_a_launch_has_settled_does_not_end_the_holding),
        cmocka_unit_test(short_launches_are_not_held_back_once_that_has_delayed_one),
    };
    return cmocka_run_group_tests(tests, open_queue, NULL);
}
