/* A split gives the CPU's results however it is dealt, wherever its arrays lie, and whichever call
 * of a device fails. */
#include "support/c_kernels.h"
#include "support/movable.h"
#include "support/move_kernel.h"
#include "support/separate_device.h"

#include "base/os/clock.h"
#include "runtime/memory/merge.h"
#include "runtime/split/deal.h"
#include "runtime/split/split.h"

#include <stdlib.h>

enum { N = 512, GROUP = 16, GROUPS = N / GROUP };

static const char SOURCE[] =
    "#define KERNEL(name) WEFT_KERNEL void name(const int *order, int *data)\n"
    "#define I weft_global_id(0)\n"
    "#define N weft_global_size(0)\n"
    "KERNEL(adjacent) { ((char *)data)[I] += 1 + weft_group_id(0); }\n"
    "KERNEL(interleaved) { ((char *)data)[I % 16 * (N / 16) + I / 16] += 1 + weft_local_id(0); }\n"
    "KERNEL(scattered) { if (order[I] % 3) ((char *)data)[order[I]] += I; }\n"
    "KERNEL(shifting) {\n"
    "    int *from = data + weft_pass() % 2 * N, *to = data + (1 - weft_pass() % 2) * N;\n"
    "    to[I] = from[(I + 37) % N] * 3 + from[I];\n"
    "}\n"
    "KERNEL(chasing) { data[order[(I + 100 * weft_pass()) % N]] += I; }\n"
    "KERNEL(racing) { if (order[I] >= 0 && (I == 0 || I == N - 1)) data[0] = I ? 0x100 : 1; }\n"
    "KERNEL(counting) { weft_atomic_add(&data[order[I] % 4], 1); }\n";

enum { ADJACENT, INTERLEAVED, SCATTERED, SHIFTING, CHASING, RACING, COUNTING, KERNEL_COUNT };
static const char *const NAMES[KERNEL_COUNT] = {"adjacent", "interleaved", "scattered", "shifting",
                                                "chasing",  "racing",      "counting"};
static struct kernel *kernels[KERNEL_COUNT];

static weft_status create_kernels(struct unit *unit, void *unused) {
    (void)unused;
    image_list images = compile_c_kernels(unit, SOURCE);
    for (int i = 0; i < KERNEL_COUNT; i++)
        assert_ok(kernel_create(find_image(&images, NAMES[i]), &kernels[i]));
    return WEFT_OK;
}

static int set_up(void **state) {
    assert_ok(unit_run(create_kernels, NULL));
    return create_move_kernel(state);
}

static int tear_down(void **state) {
    for (int i = 0; i < KERNEL_COUNT; i++)
        kernel_free(kernels[i]);
    return free_move_kernel(state);
}

/* Of the CPU and the two separate devices, leaving out those whose weight is negative. */
static struct device *fixed_split(int on_cpu, int on_first, int on_second) {
    struct device *all[] = {cpu_device(), separate_device(0), separate_device(1)}, *members[3];
    int wanted[] = {on_cpu, on_first, on_second};
    uint32_t weights[3];
    size_t count = 0;
    for (int i = 0; i < 3; i++)
        if (wanted[i] >= 0) {
            members[count] = all[i];
            weights[count++] = wanted[i];
        }
    struct device *split;
    assert_ok(split_find(cpu_device(), members, weights, count, clock_nanoseconds, &split));
    return split;
}

enum mode { IMPLICIT, MOVABLE, EXPLICIT, IN_PLACE, MODE_COUNT };

struct trial {
    int kernel, passes;
    enum mode mode;
    struct device *device;
    weft_progress *progress;
    int data[2 * N];
};

static weft_status run_trial(struct trial *trial) {
    int order[2 * N];
    for (int i = 0; i < 2 * N; i++) {
        order[i] = i * 205 % N;
        trial->data[i] = trial->kernel == RACING ? 0 : i * 0x10101;
    }
    struct movable arrays[] = {{.data = order, .count = 2 * N},
                               {.data = trial->data, .count = 2 * N}};
    bool moves = trial->mode == MOVABLE || trial->mode == IN_PLACE;
    const struct host_access *access = moves ? &MOVABLE_ACCESS : NULL;
    struct value values[2];
    weft_buffer *buffers[2] = {NULL, NULL};
    for (int i = 0; i < 2; i++) {
        weft_array elements = weft_array(arrays[i].data, 2 * N);
        elements.data = moves ? &arrays[i] : elements.data;
        if (trial->mode >= EXPLICIT)
            assert_ok(buffer_create(moves ? BUFFER_IN_PLACE : BUFFER_COPIED, elements,
                                    trial->device, access, &buffers[i]));
        values[i] = buffers[i] ? buffer_value(buffers[i]) : host_ints((void *)elements.data, 2 * N);
    }
    weft_range range = weft_passes(weft_groups(weft_range(N), GROUP), trial->passes);
    range.progress = trial->progress;
    struct launch_request request = {kernels[trial->kernel], &range, values, trial->device, access};
    separate.before_wait = assert_nothing_pinned;
    weft_status status = launch_run(&request, NULL);
    if (buffers[1] && (status == WEFT_OK || status == WEFT_CANCELLED)) {
        weft_status fetched = buffer_get(buffers[1], access, 0, 2 * N);
        status = fetched == WEFT_OK ? status : fetched;
    }
    weft_buffer_free(buffers[0]);
    weft_buffer_free(buffers[1]);
    return status;
}

static void assert_as_on_cpu(const struct trial *trial) {
    struct trial plain = {.kernel = trial->kernel, .passes = trial->passes, .device = cpu_device()};
    assert_ok(run_trial(&plain));
    if (memcmp(trial->data, plain.data, sizeof plain.data) != 0)
        fail_msg("%s is wrong on %s, in mode %d with %d passes", NAMES[trial->kernel],
                 trial->device->info.id, trial->mode, trial->passes);
}

/* ---- Results ---- */

TEST(every_share_gives_the_same_results) {
    static const int groups[][3] = {
        {GROUPS, 0, -1}, {GROUPS - 1, 1, -1}, {GROUPS / 2, GROUPS / 2, -1}, {1, GROUPS - 1, -1},
        {0, GROUPS, -1}, {-1, 5, GROUPS - 5}, {7, 1, GROUPS - 8},           {3, 0, GROUPS - 3},
    };
    for (int g = 0; g < COUNT(groups); g++)
        for (int kernel = ADJACENT; kernel <= CHASING; kernel++)
            for (int choice = 0; choice < 2 * MODE_COUNT; choice++) {
                struct trial trial = {.kernel = kernel,
                                      .passes = choice % 2 ? 5 : 1,
                                      .mode = choice / 2,
                                      .device =
                                          fixed_split(groups[g][0], groups[g][1], groups[g][2])};
                assert_ok(run_trial(&trial));
                for (int i = 0; i < 2; i++)
                    assert_int_equal(
                        atomic_exchange(&separate.items[i], 0),
                        groups[g][1 + i] < 0 ? 0 : groups[g][1 + i] * GROUP * trial.passes);
                assert_as_on_cpu(&trial);
            }
}

TEST(racing_stores_leave_one_of_their_values) {
    struct trial trial = {.kernel = RACING, .passes = 1, .device = fixed_split(1, 1, -1)};
    assert_ok(run_trial(&trial));
    assert_true(trial.data[0] == 1 || trial.data[0] == 0x100);
}

TEST(global_atomics_run_whole_on_one_device) {
    struct trial trial = {.kernel = COUNTING, .passes = 1, .device = fixed_split(1, 2, -1)};
    assert_ok(run_trial(&trial));
    assert_string_equal(weft_last_device(), "separate:0");
    assert_int_equal(separate.items[0], N);
    assert_as_on_cpu(&trial);
}

TEST(a_cancelled_split_stops_every_device_after_the_same_pass) {
    for (int kernel = ADJACENT; kernel <= CHASING; kernel++) {
        struct trial trial = {.kernel = kernel, .passes = 9, .device = fixed_split(1, 1, 1)};
        assert_ok(weft_progress_create(&trial.progress));
        weft_cancel(trial.progress);
        assert_status(run_trial(&trial), WEFT_CANCELLED);
        trial.passes = 1;
        assert_as_on_cpu(&trial);
        weft_progress_free(trial.progress);
    }
}

/* ---- Transfers ---- */

static int in[N], out[N];

static struct move fresh_move(struct device *device) {
    count_from(0, in, N);
    count_from(-N, out, N);
    return (struct move){
        .device = device, .range = weft_range(N), .in = host_ints(in, N), .out = host_ints(out, N)};
}

TEST(a_device_gets_only_its_own_part_and_only_once) {
    struct move move = fresh_move(fixed_split(3, 1, -1));
    move.range.passes = 7;
    assert_ok(run_move(&move));
    assert_string_equal(weft_last_device(), "cpu=3+separate:0=1");
    assert_int_equal(separate.uploaded, N / 4 * sizeof(int));
    assert_int_equal(separate.downloaded, N / 4 * sizeof(int));
    assert_each(i, N, out[i], i + 1);
}

TEST(a_buffer_that_is_only_read_stays_on_every_device) {
    struct move move = fresh_move(fixed_split(1, 1, -1));
    weft_buffer *buffer;
    assert_ok(buffer_create(BUFFER_COPIED, WHOLE(in), move.device, NULL, &buffer));
    move.in = buffer_value(buffer);
    for (int i = 0; i < 3; i++)
        assert_ok(run_move(&move));
    assert_int_equal(separate.uploaded, sizeof in);
    assert_each(i, N, out[i], i + 1);
    weft_buffer_free(buffer);
}

TEST(a_fault_in_any_share_is_reported) {
    for (int shift = -1; shift <= 1; shift += 2) {
        struct move move = fresh_move(fixed_split(1, 1, -1));
        move.to = shift;
        assert_status(run_move(&move), WEFT_ERROR_FAULT);
        assert_error_has(shift < 0 ? "work item 0: index -1" : "work item 511: index 512");
        assert_each(i, N, out[i] == i - N || out[i] == i + 1 - shift, true);
    }
}

TEST(merging_takes_whole_units_that_changed) {
    enum { SIZE = 24 };
    for (uint32_t unit = 1; unit <= 8; unit *= 2)
        for (uint32_t size = unit; size <= SIZE; size += unit)
            for (uint32_t bit = 0; bit < 8 * size; bit++) {
                char sent[SIZE] = {0}, result[SIZE] = {0}, target[SIZE];
                memset(target, 7, SIZE);
                result[bit / 8] = (char)(1 << bit % 8);
                merge_changes(target, result, sent, size, unit);
                assert_each(i, SIZE, target[i], i / unit == bit / 8 / unit ? result[i] : 7);
            }
}

/* ---- Shares ---- */

TEST(a_range_is_cut_into_whole_groups_along_its_last_long_dimension) {
    struct geometry geometry = {.size = {1024, 1024, 2}, .group = {8, 8, 1}};
    struct box whole = {.end = {1024, 1024, 2}}, parts[3];
    deal(&geometry, &whole, (double[]){1e-9, 1, 1e-9}, 3, false, parts);
    struct box expected[] = {
        {{0, 0, 0}, {1024, 8, 2}}, {{0, 8, 0}, {1024, 1016, 2}}, {{0, 1016, 0}, {1024, 1024, 2}}};
    assert_memory_equal(parts, expected, sizeof expected);
}

static _Thread_local int64_t fake_time;
static int64_t nanoseconds_per_item[2];

static int64_t fake_clock(void) {
    return fake_time;
}

static void spend_time(int ordinal, const struct launch *launch) {
    fake_time += nanoseconds_per_item[ordinal] * box_items(&launch->box);
}

TEST(shares_follow_speed) {
    struct device *members[] = {separate_device(0), separate_device(1)}, *split;
    assert_ok(split_find(cpu_device(), members, NULL, 2, fake_clock, &split));
    separate.on_launch = spend_time;
    /* The time of an item on each device, and the first one's share of the items. */
    static const int cases[][3] = {{10, 30, N / 4 * 3}, {70, 10, N / 8}, {10, 100000, N - 1}};
    for (int c = 0; c < COUNT(cases); c++) {
        nanoseconds_per_item[0] = cases[c][0];
        nanoseconds_per_item[1] = cases[c][1];
        for (int i = 0; i < (c ? 12 : 2); i++) {
            struct move move = fresh_move(split);
            separate.items[0] = 0;
            assert_ok(run_move(&move));
        }
        assert_in_range(separate.items[0], cases[c][2] - 1, cases[c][2] + (c < 2));
    }
}

/* ---- Failures ---- */

/* Returns how many of the failures were made good. */
static int fail_each_call_in_turn(struct trial trial) {
    int survived = 0;
    for (int call = 1;; call++) {
        separate.fail_after = call;
        weft_status status = run_trial(&trial);
        bool injected = separate.fail_after == 0;
        if (status != WEFT_OK)
            assert_error_has(status == WEFT_ERROR_MEMORY ? "out of memory" : "injected failure");
        assert_int_equal(reset_separate_devices(NULL), 0);
        if (status == WEFT_OK)
            assert_as_on_cpu(&trial);
        if (!injected) {
            assert_ok(status);
            return survived;
        }
        survived += status == WEFT_OK;
    }
}

TEST(a_failure_ends_in_the_right_result_or_an_error) {
    for (int kernel = ADJACENT; kernel <= CHASING; kernel++)
        for (int choice = 0; choice < 4 * MODE_COUNT; choice++) {
            struct trial trial = {.kernel = kernel,
                                  .passes = choice % 2 ? 3 : 1,
                                  .mode = choice / 4,
                                  .device = fixed_split(choice / 2 % 2 ? 1 : -1, 1, 1)};
            /* At least a queue, an allocation, an upload, a launch and a wait. */
            assert_true(fail_each_call_in_turn(trial) >= 5);
        }
}

TEST(a_named_device_that_cannot_build_the_kernel_is_an_error) {
    static struct device lacking;
    lacking = *separate_device(0);
    struct device *members[] = {cpu_device(), &lacking}, *split;
    lacking.target = "not in the cache";
    assert_ok(split_find(members[0], members, NULL, 2, clock_nanoseconds, &split));
    struct move move = fresh_move(split);
    separate.fail_after = 1;
    assert_status(run_move(&move), WEFT_ERROR_DEVICE);
    assert_each(i, N, out[i], i - N);
}

int main(void) {
    setenv("WEFT_DEVICE", "cpu", 1); /* so that buffers may be in place */
    const struct CMUnitTest tests[] = {
        SEPARATE_CASE(a_named_device_that_cannot_build_the_kernel_is_an_error),
        SEPARATE_CASE(every_share_gives_the_same_results),
        SEPARATE_CASE(racing_stores_leave_one_of_their_values),
        SEPARATE_CASE(global_atomics_run_whole_on_one_device),
        SEPARATE_CASE(a_cancelled_split_stops_every_device_after_the_same_pass),
        SEPARATE_CASE(a_device_gets_only_its_own_part_and_only_once),
        SEPARATE_CASE(a_buffer_that_is_only_read_stays_on_every_device),
        SEPARATE_CASE(a_fault_in_any_share_is_reported),
        SEPARATE_CASE(merging_takes_whole_units_that_changed),
        SEPARATE_CASE(a_range_is_cut_into_whole_groups_along_its_last_long_dimension),
        SEPARATE_CASE(shares_follow_speed),
        SEPARATE_CASE(a_failure_ends_in_the_right_result_or_an_error),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
