/* The host's side of the CUDA back end, over a stand-in for the driver whose stream is as lazy as
 * a real one may be: nothing happens until something waits for it. */
#include "backend/cuda/launch.h"
#include "backend/cuda/ptx/ptx.h"
#include "backend/cuda/twins.h"
#include "backend/gpu/grid.h"
#include "base/numbers.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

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

static struct {
    struct {
        void *to;
        const void *from;
        size_t size;
    } copies[256];
    size_t queued, done;
    size_t events[3 * STAGING_SLOTS], event_count; /* how many copies come before each */
} stream;

static cu_result copy_until(size_t end) {
    for (; stream.done < end; stream.done++)
        memcpy(stream.copies[stream.done].to, stream.copies[stream.done].from,
               stream.copies[stream.done].size);
    return CU_SUCCESS;
}

static cu_result queue_copy(void *to, const void *from, size_t size) {
    assert_true(stream.queued < COUNT_OF(stream.copies));
    stream.copies[stream.queued++] = (__typeof__(*stream.copies)){to, from, size};
    return CU_SUCCESS;
}

#define UNUSED __attribute__((unused))

static cu_result upload(device_address to, const void *from, size_t size, cu_stream on UNUSED) {
    return queue_copy((void *)to, from, size);
}

static cu_result download(void *to, device_address from, size_t size, cu_stream on UNUSED) {
    return queue_copy(to, (void *)from, size);
}

static cu_result wait_for_stream(cu_stream on UNUSED) {
    return copy_until(stream.queued);
}

static cu_result create_event(cu_event *event, unsigned flags UNUSED) {
    *event = (cu_event)&stream.events[stream.event_count++];
    return CU_SUCCESS;
}

static cu_result record_event(cu_event event, cu_stream on UNUSED) {
    *(size_t *)event = stream.queued;
    return CU_SUCCESS;
}

static cu_result wait_for_event(cu_event event) {
    return copy_until(*(size_t *)event);
}

static cu_result allocate_pinned(void **memory, size_t size, unsigned flags UNUSED) {
    *memory = malloc(size);
    return *memory ? CU_SUCCESS : CU_ERROR_OUT_OF_MEMORY;
}

static cu_result release_pinned(void *memory) {
    free(memory);
    return CU_SUCCESS;
}

TEST(staged_copies_never_reuse_a_busy_slot) {
    enum { MOST = (22 << 20) + 3 };
    static struct staging staging;
    static char sent[MOST], device[MOST], received[MOST];
    const size_t sizes[] = {
        1, SMALL_COPY_BYTES, SMALL_COPY_BYTES + 1, 1 << 20, (3 << 20) + 1, MOST, 300000};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        for (size_t i = 0; i < sizes[s]; i += 61)
            sent[i] = (char)(i % 251 + s);
        struct crossing copy = {.host = sent, .device = (uintptr_t)device, .size = sizes[s]};
        assert_int_equal(staging_upload(&staging, &copy), 0);
        copy.host = received;
        assert_int_equal(staging_download(&staging, &copy), 0);
        assert_int_equal(memcmp(received, sent, sizes[s]), 0);
    }
}

static cu_result allocate(device_address *address, size_t size) {
    return allocate_pinned((void **)address, size, 0);
}

static cu_result release(device_address address) {
    return release_pinned((void *)address);
}

/* Returns the bytes that crossed. */
static size_t upload_through_twins(struct gpu *gpu, const struct crossing *copy) {
    static struct staging staging;
    size_t first = stream.queued, bytes = 0;
    assert_int_equal(twins_upload(gpu, &staging, copy), 0);
    wait_for_stream(NULL);
    assert_int_equal(memcmp((void *)copy->device, copy->host, copy->size), 0);
    while (first < stream.queued)
        bytes += stream.copies[first++].size;
    twins_note_use(gpu, copy->device, false);
    return bytes;
}

TEST(only_what_has_changed_is_uploaded_again) {
    static struct gpu device = {.queue_count = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    static struct staging staging;
    static char host[(1 << 20) + 5];
    for (size_t size = sizeof host; size > 1000; size /= 64) {
        struct crossing copy = {.host = host, .size = size};
        assert_int_equal(twins_allocate(&device, size, &copy.device), 0);
        for (int round = 0; round < 4; round++)
            assert_int_equal(upload_through_twins(&device, &copy), size);
        assert_int_equal(upload_through_twins(&device, &copy), 0);
        host[size / 3]++;
        assert_in_range(upload_through_twins(&device, &copy), 1, SMALL_COPY_BYTES);

        twins_note_use(&device, copy.device + 9, true);
        ((char *)copy.device)[77]++;
        assert_int_equal(upload_through_twins(&device, &copy), size);
        twins_note_use(&device, copy.device, true);
        ((char *)copy.device)[78]++;
        assert_int_equal(twins_download(&device, &staging, &copy), 0);
        assert_int_equal(upload_through_twins(&device, &copy), 0);
        twins_release(&device, copy.device);
        assert_int_equal(device.twin_bytes, 0);
    }
}

/* ---- Passes ---- */

enum { FIRST_PASS = 3, NEVER = -1 };

static struct simulation {
    int32_t next_pass, pass_base, faulting_pass, cancelling_pass;
    int32_t nodes[256], node_count, live_replays, replayed;
    struct fault fault;
    struct weft_progress progress;
} gpu;

static void run_pass(int32_t parameter) {
    if (gpu.fault.raised)
        return;
    assert_int_equal(parameter + gpu.pass_base, gpu.next_pass);
    gpu.fault.raised = gpu.next_pass == gpu.faulting_pass;
    gpu.progress.cancelled |= gpu.next_pass == gpu.cancelling_pass;
    gpu.next_pass++;
}

static cu_result launch(cu_function function UNUSED, unsigned x UNUSED, unsigned y UNUSED,
                        unsigned z UNUSED, unsigned width UNUSED, unsigned height UNUSED,
                        unsigned depth UNUSED, unsigned shared UNUSED, cu_stream on UNUSED,
                        void **parameters, void **extra UNUSED) {
    run_pass(*(int32_t *)parameters[ENTRY_PASS]);
    return CU_SUCCESS;
}

static cu_result set_words(device_address address, unsigned value, size_t count UNUSED,
                           cu_stream on UNUSED) {
    assert_int_equal(address, offsetof(struct control, pass_base));
    gpu.pass_base = (int32_t)value;
    return CU_SUCCESS;
}

static cu_result create_graph(cu_graph *graph, unsigned flags UNUSED) {
    *graph = (cu_graph)gpu.nodes;
    return CU_SUCCESS;
}

static cu_result destroy_graph(cu_graph graph UNUSED) {
    return CU_SUCCESS;
}

static cu_result add_kernel_node(cu_node *node, cu_graph graph UNUSED, const cu_node *after,
                                 size_t count, const struct cu_kernel_call *call) {
    if (gpu.node_count)
        assert_true(count == 1 && *after == (cu_node)&gpu.nodes[gpu.node_count - 1]);
    *node = (cu_node)&gpu.nodes[gpu.node_count];
    gpu.nodes[gpu.node_count++] = *(int32_t *)call->parameters[ENTRY_PASS];
    return CU_SUCCESS;
}

static cu_result create_replay(cu_replay *replay, cu_graph graph, unsigned long long flags UNUSED) {
    *replay = (cu_replay)graph;
    gpu.live_replays++;
    return CU_SUCCESS;
}

static cu_result destroy_replay(cu_replay replay UNUSED) {
    gpu.live_replays--;
    return CU_SUCCESS;
}

static cu_result launch_replay(cu_replay replay UNUSED, cu_stream on UNUSED) {
    for (int i = 0; i < gpu.node_count; i++, gpu.replayed++)
        run_pass(gpu.nodes[i]);
    return CU_SUCCESS;
}

static weft_status run_passes(int32_t count, bool watched, int32_t faulting, int32_t cancelling) {
    static struct gpu device = {.device.info.compute_units = 1};
    static struct queue queue = {.gpu = &device, .fault = &gpu.fault};
    gpu = (struct simulation){
        .next_pass = FIRST_PASS, .faulting_pass = faulting, .cancelling_pass = cancelling};
    struct launch request = {
        .executable = &(struct executable){0},
        .box.end = {100, 1, 1},
        .first_pass = FIRST_PASS,
        .pass_count = count,
        .progress = watched ? &gpu.progress : NULL,
    };
    weft_status status = launch_passes(&queue, &request);
    assert_int_equal(gpu.pass_base, 0);
    assert_int_equal(gpu.live_replays, 0);
    return status;
}

TEST(every_pass_runs_once_in_order) {
    const int32_t counts[] = {1, 2, 255, 256, 1001, 4096, 10007};
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        assert_int_equal(run_passes(counts[i / 2], i % 2, NEVER, NEVER), WEFT_OK);
        assert_int_equal(gpu.next_pass, FIRST_PASS + counts[i / 2]);
    }
    run_passes(10007, false, NEVER, NEVER);
    assert_in_range(gpu.replayed, 9900, 10007);
}

TEST(a_fault_stops_the_passes) {
    assert_int_equal(run_passes(INT32_MAX - FIRST_PASS, false, 5000, NEVER), WEFT_OK);
    assert_in_range(gpu.replayed, 5000, 10000);
}

TEST(a_cancellation_stops_after_the_current_pass) {
    assert_int_equal(run_passes(1000, true, NEVER, FIRST_PASS), WEFT_CANCELLED);
    assert_int_equal(gpu.next_pass, FIRST_PASS + 1);
    assert_int_equal(run_passes(1 << 30, true, NEVER, 5000), WEFT_CANCELLED);
    assert_int_equal(gpu.next_pass, gpu.progress.pass + 1);
}

int main(void) {
    cu = (struct cu_driver){
        .allocate = allocate,
        .release = release,
        .upload = upload,
        .download = download,
        .wait_for_stream = wait_for_stream,
        .create_event = create_event,
        .record_event = record_event,
        .wait_for_event = wait_for_event,
        .allocate_pinned = allocate_pinned,
        .release_pinned = release_pinned,
        .launch = launch,
        .set_words = set_words,
        .create_graph = create_graph,
        .destroy_graph = destroy_graph,
        .add_kernel_node = add_kernel_node,
        .create_replay = create_replay,
        .destroy_replay = destroy_replay,
        .launch_replay = launch_replay,
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_tile_any_box_within_the_limits),
        cmocka_unit_test(staged_copies_never_reuse_a_busy_slot),
        cmocka_unit_test(only_what_has_changed_is_uploaded_again),
        cmocka_unit_test(every_pass_runs_once_in_order),
        cmocka_unit_test(a_fault_stops_the_passes),
        cmocka_unit_test(a_cancellation_stops_after_the_current_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
