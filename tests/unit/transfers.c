/* The runtime moves the fewest bytes that its rules allow, and survives each failure of a device.
 */
#include "support/move_kernel.h"
#include "support/separate_device.h"

#include "runtime/memory/device_memory.h"

#include <stdlib.h>

enum { N = 100, OUT_START = 1000 };

static int in[N], out[N];

/* Counts the ints moved since the last time. */
#define assert_moved(up, down)                                                                     \
    do {                                                                                           \
        assert_int_equal(atomic_exchange(&separate.uploaded, 0), (up) * sizeof(int));              \
        assert_int_equal(atomic_exchange(&separate.downloaded, 0), (down) * sizeof(int));          \
    } while (0)

static struct move fresh_move(int items) {
    count_from(0, in, N);
    count_from(OUT_START, out, N);
    return (struct move){.device = separate_device(0),
                         .range = weft_range(items),
                         .in = host_ints(in, N),
                         .out = host_ints(out, N)};
}

/* ---- Implicit mode ---- */

TEST(an_overwritten_array_is_not_uploaded) {
    struct move move = fresh_move(N);
    assert_ok(run_move(&move));
    assert_moved(N, N);
    assert_each(i, N, out[i], i + 1);
}

TEST(only_the_footprint_moves) {
    struct move move = fresh_move(10);
    move.from = 30;
    move.to = 50;
    assert_ok(run_move(&move));
    assert_moved(10, 10);
    assert_each(i, N, out[i], i >= 50 && i < 60 ? i - 19 : OUT_START + i);
}

TEST(skipped_elements_keep_their_values) {
    struct move move = fresh_move(10);
    move.every_other = true;
    assert_ok(run_move(&move));
    assert_moved(10 + 19, 19);
    assert_each(i, N, out[i], i < 20 && i % 2 == 0 ? i / 2 + 1 : OUT_START + i);
}

TEST(an_empty_range_moves_nothing) {
    struct move move = fresh_move(0);
    assert_ok(run_move(&move));
    assert_moved(0, 0);
    assert_int_equal(separate.allocations, 0);
}

TEST(one_array_as_two_arguments_moves_once_for_all_passes) {
    struct move move = fresh_move(N);
    move.range.passes = 5;
    move.out = move.in;
    assert_ok(run_move(&move));
    assert_moved(N, N);
    assert_int_equal(separate.allocations, 1);
    assert_each(i, N, in[i], i + 5);
}

TEST(overlapping_arrays_share_a_block_and_leave_their_gap_alone) {
    struct move move = fresh_move(10);
    move.in = host_ints(in + 20, 80);
    move.out = host_ints(in, 60);
    move.from = 60;
    assert_ok(run_move(&move));
    assert_moved(10, 10);
    assert_int_equal(separate.allocations, 1);
    assert_each(i, N, in[i], i < 10 ? i + 81 : i);
}

TEST(a_read_through_one_alias_uploads_what_the_other_overwrites) {
    struct move move = fresh_move(1);
    move.range.passes = 2;
    move.out = host_ints(in + 7, 1);
    move.from = 7;
    assert_ok(run_move(&move));
    assert_moved(1, 1);
    assert_each(i, N, in[i], i == 7 ? 9 : i);
}

TEST(a_failed_check_is_reported_and_returns_no_poison) {
    struct move move = fresh_move(N);
    move.to = 1;
    assert_status(run_move(&move), WEFT_ERROR_FAULT);
    assert_ptr_equal(move.fault.site, &move_kernel->image.sites[MOVE_WRITE_SITE]);
    assert_int_equal(move.fault.item[0], N - 1);
    assert_string_equal(weft_last_error(), "kernel move: move.c:11: work item 99: index 100 is out "
                                           "of bounds for out, of length 100");
    assert_each(i, N, out[i] == OUT_START + i || out[i] == i, true);
}

TEST(after_a_fault_what_was_not_uploaded_is_not_downloaded) {
    struct move move = fresh_move(N);
    separate.fault_without_work = true;
    assert_status(run_move(&move), WEFT_ERROR_FAULT);
    assert_moved(N, 0);
    assert_each(i, N, out[i], OUT_START + i);
}

TEST(a_cancelled_launch_returns_no_poison) {
    struct move move = fresh_move(10);
    move.range.passes = 10;
    move.step = 10;
    assert_ok(weft_progress_create(&move.range.progress));
    weft_cancel(move.range.progress);
    assert_status(run_move(&move), WEFT_CANCELLED);
    assert_moved(10 + 90, N);
    assert_each(i, N, out[i], i < 10 ? i + 1 : OUT_START + i);
    weft_progress_free(move.range.progress);
}

/* ---- Explicit mode ---- */

static weft_buffer *make_buffer(enum buffer_origin origin, int *array, struct device *device) {
    weft_buffer *buffer;
    assert_ok(buffer_create(origin, weft_array(array, N), device, NULL, &buffer));
    return buffer;
}

TEST(buffers_move_only_when_asked) {
    struct move move = fresh_move(N);
    weft_buffer *data = make_buffer(BUFFER_COPIED, in, move.device);
    weft_buffer *scratch = make_buffer(BUFFER_SCRATCH, NULL, NULL);
    assert_moved(N, 0);
    in[3] = 500;
    assert_ok(buffer_put(data, NULL, 3, 1));
    assert_moved(1, 0);
    move.in = buffer_value(data);
    move.out = buffer_value(scratch);
    assert_ok(run_move(&move));
    move.in = buffer_value(scratch);
    move.out = buffer_value(data);
    assert_ok(run_move(&move));
    assert_moved(0, 0);
    assert_ok(buffer_get(data, NULL, 2, 3));
    assert_moved(0, 3);
    assert_each(i, N, in[i], i == 3 ? 502 : i == 2 || i == 4 ? i + 2 : i);
    weft_buffer_free(data);
    weft_buffer_free(scratch);
}

TEST(scratch_with_a_host_array_can_be_fetched_but_not_put) {
    struct move move = fresh_move(N);
    weft_buffer *scratch = make_buffer(BUFFER_SCRATCH, out, NULL);
    move.in = move.out = buffer_value(scratch);
    assert_ok(run_move(&move));
    assert_status(buffer_put(scratch, NULL, 0, N), WEFT_ERROR_ARGUMENT);
    assert_ok(buffer_get(scratch, NULL, 0, N));
    assert_moved(0, N);
    assert_each(i, N, out[i], 1);
    weft_buffer_free(scratch);
}

TEST(a_written_buffer_follows_its_launches_and_leaves_the_host_array_alone) {
    struct move move = fresh_move(N);
    weft_buffer *data = make_buffer(BUFFER_COPIED, in, cpu_device());
    move.in = move.out = buffer_value(data);
    in[0] = -1;
    assert_ok(run_move(&move));
    assert_moved(N, 0);
    move.device = separate_device(1);
    assert_ok(run_move(&move));
    assert_moved(N, N);
    move.device = cpu_device();
    assert_ok(run_move(&move));
    assert_moved(0, N);
    assert_each(i, N, in[i], i ? i : -1);
    assert_ok(buffer_get(data, NULL, 0, N));
    assert_each(i, N, in[i], i + 3);
    weft_buffer_free(data);
}

TEST(a_buffer_that_is_only_read_stays_on_both_devices_until_a_put) {
    struct move move = fresh_move(N);
    weft_buffer *data = make_buffer(BUFFER_COPIED, in, cpu_device());
    move.in = buffer_value(data);
    for (int round = 0; round < 4; round++) {
        move.device = round % 2 ? cpu_device() : separate_device(0);
        assert_ok(run_move(&move));
    }
    assert_moved(N, 2 * N);
    in[5] = 500;
    assert_ok(buffer_put(data, NULL, 5, 1));
    for (int round = 0; round < 2; round++) {
        move.device = round ? separate_device(0) : cpu_device();
        assert_ok(run_move(&move));
        assert_each(i, N, out[i], in[i] + 1);
    }
    weft_buffer_free(data);
}

TEST(an_in_place_buffer_is_the_host_array_until_it_leaves_the_cpu) {
    struct move move = fresh_move(N);
    weft_buffer *data = make_buffer(BUFFER_IN_PLACE, in, cpu_device());
    move.in = move.out = buffer_value(data);
    move.device = cpu_device();
    assert_ok(run_move(&move));
    assert_each(i, N, in[i], i + 1);
    move.device = separate_device(0);
    assert_ok(run_move(&move));
    assert_moved(N, 0);
    in[0] = -1;
    move.device = cpu_device();
    assert_ok(run_move(&move));
    assert_int_equal(in[0], -1);
    assert_ok(buffer_get(data, NULL, 0, N));
    assert_each(i, N, in[i], i + 3);
    weft_buffer_free(data);
}

/* ---- Device memory ---- */

TEST(launches_reuse_their_blocks) {
    struct move move = fresh_move(N);
    for (int i = 0; i < 10; i++)
        assert_ok(run_move(&move));
    assert_in_range(separate.allocations, 1, 2);
}

TEST(spare_blocks_are_bounded_in_number_and_size) {
    struct device device = *separate_device(0);
    device.info.memory_bytes = 8 * 1000;
    struct block blocks[200];
    for (uint64_t size = 1; size <= 100; size *= 100) {
        for (int i = 0; i < COUNT(blocks); i++)
            assert_ok(block_allocate(&device, size, &blocks[i]));
        for (int i = 0; i < COUNT(blocks); i++)
            block_free(blocks[i]);
        assert_int_equal(separate.allocated_bytes, size == 1 ? 64 : 1000);
    }
    assert_true(release_spare_blocks(&device));
}

TEST(spare_blocks_go_before_memory_runs_out) {
    struct move move = fresh_move(10);
    move.in = move.out = host_ints(in, 10);
    separate.capacity = sizeof in;
    assert_ok(run_move(&move));
    move.in = move.out = host_ints(in, N);
    assert_ok(run_move(&move));
    move.out = host_ints(out, N);
    assert_status(run_move(&move), WEFT_ERROR_MEMORY);
    assert_error_has("out of memory on separate:0");
}

/* ---- Failures ---- */

/* Uses each call of a back end, and leaves in[i] + 3 in out[i]. */
static weft_status use_everything(weft_buffer **data, weft_buffer **scratch) {
    struct move move = fresh_move(N);
    weft_status status = buffer_create(BUFFER_COPIED, weft_array(out, N), move.device, NULL, data);
    if (status == WEFT_OK)
        status = buffer_create(BUFFER_SCRATCH, weft_elements(int, N), NULL, NULL, scratch);
    struct value steps[] = {move.in, buffer_value(*scratch), buffer_value(*data), move.out};
    for (int i = 0; status == WEFT_OK && i + 1 < COUNT(steps); i++) {
        move.device = separate_device(i % 2);
        move.in = steps[i];
        move.out = steps[i + 1];
        status = run_move(&move);
    }
    return status;
}

TEST(each_call_may_fail_in_turn) {
    int failures = 0;
    for (bool injected = true; injected;) {
        weft_buffer *data = NULL, *scratch = NULL;
        separate.fail_after = ++failures;
        weft_status status = use_everything(&data, &scratch);
        injected = separate.fail_after == 0;
        if (status == WEFT_OK)
            assert_each(i, N, out[i], i + 3);
        else
            assert_error_has(status == WEFT_ERROR_MEMORY ? "out of memory" : "injected failure");
        assert_true(status == WEFT_OK || injected);
        weft_buffer_free(data);
        weft_buffer_free(scratch);
        assert_int_equal(reset_separate_devices(NULL), 0);
    }
    assert_in_range(failures, 30, 100);
}

int main(void) {
    setenv("WEFT_DEVICE", "cpu", 1); /* so that buffers may be in place */
    const struct CMUnitTest tests[] = {
        SEPARATE_CASE(an_overwritten_array_is_not_uploaded),
        SEPARATE_CASE(only_the_footprint_moves),
        SEPARATE_CASE(skipped_elements_keep_their_values),
        SEPARATE_CASE(an_empty_range_moves_nothing),
        SEPARATE_CASE(one_array_as_two_arguments_moves_once_for_all_passes),
        SEPARATE_CASE(overlapping_arrays_share_a_block_and_leave_their_gap_alone),
        SEPARATE_CASE(a_read_through_one_alias_uploads_what_the_other_overwrites),
        SEPARATE_CASE(a_failed_check_is_reported_and_returns_no_poison),
        SEPARATE_CASE(after_a_fault_what_was_not_uploaded_is_not_downloaded),
        SEPARATE_CASE(a_cancelled_launch_returns_no_poison),
        SEPARATE_CASE(buffers_move_only_when_asked),
        SEPARATE_CASE(scratch_with_a_host_array_can_be_fetched_but_not_put),
        SEPARATE_CASE(a_written_buffer_follows_its_launches_and_leaves_the_host_array_alone),
        SEPARATE_CASE(a_buffer_that_is_only_read_stays_on_both_devices_until_a_put),
        SEPARATE_CASE(an_in_place_buffer_is_the_host_array_until_it_leaves_the_cpu),
        SEPARATE_CASE(launches_reuse_their_blocks),
        SEPARATE_CASE(spare_blocks_are_bounded_in_number_and_size),
        SEPARATE_CASE(spare_blocks_go_before_memory_runs_out),
        SEPARATE_CASE(each_call_may_fail_in_turn),
    };
    return cmocka_run_group_tests(tests, create_move_kernel, free_move_kernel);
}
