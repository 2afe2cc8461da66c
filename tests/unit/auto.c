/* The choices of `auto`, among devices whose speeds are made up and measured by a fake clock. */
#include "support/movable.h"
#include "support/move_kernel.h"
#include "support/separate_device.h"

#include "base/numbers.h"
#include "runtime/auto/auto.h"
#include "runtime/memory/device_memory.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>

enum { N = 1024, BIG = 1 << 18 };
enum { CPU, GPU, SECOND_GPU, DEVICE_COUNT };

static const double MICROSECOND = 1e3, MILLISECOND = 1e6;

static struct world {
    struct automatic automatic;
    struct device *listed[4]; /* by the driver */
    int listed_count;
    _Atomic bool driver_started;
    /* A launch's time: for each N items and pass, and once. */
    double time[DEVICE_COUNT], overhead[DEVICE_COUNT];
    double split_overhead; /* for a share that does not start the range */
    double upload_time;    /* that each of a GPU's next few launches takes on top */
    int uploads_left;
    int64_t wait, lingering; /* for the first GPU's latest launch: in general, and still */
    int clock_readings;
    int64_t now, busy[DEVICE_COUNT], items[DEVICE_COUNT];
} world;

static int in[BIG], out[BIG];

/* ---- Time ---- */

static _Thread_local int64_t thread_time;

static int64_t thread_clock(void) {
    return thread_time;
}

/* The devices have worked side by side since the last reading. */
static int64_t launch_clock(void) {
    world.clock_readings++;
    world.now += MAX(world.busy[CPU], MAX(world.busy[GPU], world.busy[SECOND_GPU]));
    memset(world.busy, 0, sizeof world.busy);
    return world.now;
}

static void spend_time(int device, const struct launch *launch) {
    int64_t items = box_items(&launch->box) * launch->pass_count;
    int64_t time = (int64_t)(world.overhead[device] + world.time[device] * (double)items / N);
    time += launch->box.begin[0] ? (int64_t)world.split_overhead : 0;
    world.items[device] += items;
    world.busy[device] += time;
    thread_time += time;
}

/* ---- Devices ---- */

static void launch_on_gpu(int ordinal, const struct launch *launch) {
    spend_time(GPU + ordinal, launch);
    if (world.uploads_left-- > 0)
        world.busy[GPU] += (int64_t)world.upload_time;
    world.lingering = launch->may_linger ? world.wait : 0;
    world.busy[GPU] += world.wait - world.lingering;
}

static weft_status settle(struct device *device __attribute__((unused))) {
    world.busy[GPU] += world.lingering;
    world.lingering = 0;
    return WEFT_OK;
}

static weft_status ping(struct device *device __attribute__((unused))) {
    world.busy[GPU] += world.wait + (int64_t)MICROSECOND;
    return WEFT_OK;
}

/* It gives the background time to finish, as a launch of the length that it pretends would. */
static weft_status launch_on_cpu(struct queue *queue, const struct launch *launch) {
    spend_time(CPU, launch);
    if (world.busy[CPU] > (int64_t)(50 * MILLISECOND))
        background_finish();
    return cpu_backend.launch(queue, launch);
}

static int count_devices(void) {
    world.driver_started = true;
    return world.listed_count;
}

static weft_status open_device(int ordinal, struct device **device) {
    *device = world.listed[ordinal];
    return WEFT_OK;
}

static int set_up(void **state) {
    static const struct backend DRIVER = {.count_devices = count_devices,
                                          .open_device = open_device};
    static const struct backend *const BACKENDS[] = {&DRIVER};
    static struct backend timed_backend;
    static struct device cpu;
    timed_backend = cpu_backend;
    timed_backend.launch = launch_on_cpu;
    cpu = *cpu_device();
    cpu.backend = &timed_backend;
    cpu.info.compute_units = 2;

    world = (struct world){.listed = {separate_device(0)},
                           .listed_count = 1,
                           .overhead = {0, 10 * MICROSECOND, 10 * MICROSECOND}};
    automatic_start(&world.automatic, &cpu, BACKENDS, 1, launch_clock);
    world.automatic.candidates.clock = thread_clock;
    separate.on_launch = launch_on_gpu;
    count_from(0, in, BIG);
    return create_move_kernel(state);
}

static int tear_down(void **state) {
    background_finish();
    free_move_kernel(state);
    return reset_separate_devices(state);
}

static void set_times(double on_cpu, double on_gpu) {
    world.time[CPU] = on_cpu;
    world.time[GPU] = on_gpu;
}

/* ---- Launches ---- */

static struct move host_move(int items) {
    return (struct move){.device = &world.automatic.composite.device,
                         .range = weft_range(items),
                         .in = host_ints(in, items),
                         .out = host_ints(out, items)};
}

/* Returns their mean time. Every item runs exactly once in each. */
static double repeat(struct move move, int count) {
    memset(world.items, 0, sizeof world.items);
    int64_t start = launch_clock();
    for (int i = 0; i < count; i++) {
        assert_ok(run_move(&move));
        background_finish();
    }
    assert_int_equal(world.items[CPU] + world.items[GPU] + world.items[SECOND_GPU],
                     count * move.range.size[0] * move.range.passes);
    return (double)(launch_clock() - start) / count;
}

static void start_driver(void) {
    candidates_encourage(&world.automatic.candidates, SAVINGS_WORTH_A_SEARCH);
    background_finish();
}

static void assert_settles_near(struct move move, double best) {
    repeat(move, 300);
    double mean = repeat(move, 1000);
    if (mean > 1.05 * best)
        fail_msg("a launch takes %g ns instead of %g", mean, best);
}

TEST(small_launches_never_start_the_driver) {
    set_times(5 * MICROSECOND, 0);
    repeat(host_move(N), 30000);
    set_times(30 * MICROSECOND, 0);
    repeat(host_move(N), 3000);
    assert_false(world.driver_started);
}

TEST(launches_that_transfers_would_slow_never_start_the_driver) {
    set_times(0.1 * MICROSECOND, 0);
    repeat(host_move(BIG), 100);
    assert_false(world.driver_started);
    assert_int_equal(world.automatic.candidates.savings, 0);
}

TEST(a_few_slow_items_stay_on_the_cpu) {
    set_times(N * 40 * MILLISECOND, N * 1000 * MILLISECOND);
    repeat(host_move(1), 20);
    assert_false(world.driver_started);
    start_driver();
    repeat(host_move(1), 100);
    assert_int_equal(separate.items[0], 0);
}

TEST(a_faster_gpu_takes_over) {
    set_times(10 * MILLISECOND, 0.1 * MILLISECOND);
    repeat(host_move(N), 5);
    assert_false(world.driver_started);
    assert_settles_near(host_move(N), 0.11 * MILLISECOND);
    assert_each(i, N, out[i], i + 1);
}

TEST(a_slower_gpu_costs_little) {
    set_times(MILLISECOND, 30 * MILLISECOND);
    assert_settles_near(host_move(N), MILLISECOND);
    assert_true(separate.items[0] > 0);
}

/* The bus would take 19 us over this input alone, and the first uploads take ten times that. */
TEST(a_gpu_that_skips_unchanged_inputs_wins_in_its_first_trial) {
    world.automatic.composite.cpu->info.compute_units = 16;
    start_driver();
    set_times(35 * MICROSECOND * N / BIG, 0);
    world.overhead[GPU] = 25 * MICROSECOND;
    world.upload_time = 190 * MICROSECOND;
    world.uploads_left = 4;
    repeat(host_move(BIG), 20);
    assert_true(repeat(host_move(BIG), 10) < 26 * MICROSECOND);
}

TEST(a_gpu_that_must_upload_every_time_costs_little) {
    world.automatic.composite.cpu->info.compute_units = 16;
    start_driver();
    set_times(35 * MICROSECOND * N / BIG, 0);
    world.upload_time = 190 * MICROSECOND;
    world.uploads_left = INT_MAX;
    repeat(host_move(BIG), 20);
    assert_int_equal(world.items[GPU], 6 * BIG);
    assert_true(repeat(host_move(BIG), 30) < 36 * MICROSECOND);
}

TEST(each_size_has_its_own_choice) {
    start_driver();
    set_times(12 * MICROSECOND, 0.1 * MICROSECOND);
    world.overhead[GPU] = 20 * MICROSECOND;
    assert_settles_near(host_move(8 * N), 21 * MICROSECOND);
    assert_settles_near(host_move(N), 12 * MICROSECOND);
    assert_true(repeat(host_move(8 * N), 1) < 21 * MICROSECOND);
}

TEST(equal_devices_share_the_work) {
    world.listed[world.listed_count++] = separate_device(1);
    set_times(4 * MILLISECOND, 4 * MILLISECOND);
    world.time[SECOND_GPU] = 2 * MILLISECOND;
    assert_settles_near(host_move(N), 1.01 * MILLISECOND);
    assert_each(i, N, out[i], i + 1);
}

TEST(passes_that_must_exchange_results_are_not_tried_on_a_split) {
    start_driver();
    set_times(20 * MICROSECOND, 20 * MICROSECOND);
    struct move move = host_move(N);
    move.range.passes = 50;
    move.out = move.in = host_ints(in, 2 * N);
    for (int shift = 0; shift <= 1; shift++) {
        free_move_kernel(NULL);
        create_move_kernel(NULL);
        move.from = shift * N;
        move.step = shift;
        bool was_split = false;
        for (int i = 0; i < 30; i++) {
            repeat(move, 1);
            was_split |= strchr(weft_last_device(), '+') != NULL;
        }
        assert_int_equal(was_split, !shift);
    }
}

TEST(a_settled_choice_seldom_reads_the_clock) {
    start_driver();
    set_times(0.5 * MICROSECOND, 0);
    repeat(host_move(N), 3000);
    world.clock_readings = 0;
    repeat(host_move(N), 10000);
    assert_in_range(world.clock_readings, 4, 30);
}

TEST(the_choice_follows_a_change_of_load) {
    set_times(MILLISECOND, 20 * MILLISECOND);
    assert_settles_near(host_move(N), MILLISECOND);
    set_times(100 * MILLISECOND, 5 * MILLISECOND);
    assert_settles_near(host_move(N), 5.01 * MILLISECOND);
    set_times(MICROSECOND, MICROSECOND);
    repeat(host_move(N), 30000);
    assert_settles_near(host_move(N), MICROSECOND);
}

TEST(one_long_launch_moves_to_the_gpu_on_its_way) {
    set_times(20 * MILLISECOND, 0.2 * MILLISECOND);
    assert_true(repeat(host_move(BIG), 1) < 20 * MILLISECOND * BIG / N / 4);
    assert_each(i, BIG, out[i], i + 1);
    repeat(host_move(BIG), 5);
    assert_int_equal(world.items[CPU], 0);
}

TEST(many_passes_move_to_the_gpu_on_their_way) {
    set_times(50 * MILLISECOND, MILLISECOND);
    struct move move = host_move(N);
    move.range.passes = 100;
    move.step = N;
    move.out = host_ints(out, 100 * N);
    assert_true(repeat(move, 1) < 50 * MILLISECOND * 100 / 4);
    assert_each(i, 100 * N, out[i], i % N + 1);
}

TEST(a_first_launch_can_be_cancelled_between_its_pieces) {
    struct move move = host_move(N);
    move.range.passes = 10;
    move.out = move.in;
    assert_ok(weft_progress_create(&move.range.progress));
    weft_cancel(move.range.progress);
    assert_status(run_move(&move), WEFT_CANCELLED);
    assert_each(i, N, in[i], i + 1);
    weft_progress_free(move.range.progress);
}

/* ---- Where the data lies ---- */

static struct move buffer_move(weft_buffer *buffer, int items) {
    struct move move = host_move(items);
    move.in = move.out = buffer_value(buffer);
    return move;
}

TEST(kernels_that_share_a_buffer_agree_on_a_device) {
    start_driver();
    weft_buffer *buffer;
    assert_ok(buffer_create(BUFFER_COPIED, WHOLE(in), host_move(N).device, NULL, &buffer));
    set_times(4 * MICROSECOND, 0.1 * MICROSECOND);
    world.split_overhead = 100 * MICROSECOND;
    /* The large launch gains more on the GPU than the small one loses, but less than a move. */
    for (int round = 0; round < 3000; round++) {
        if (round == 2000)
            separate.uploaded = separate.items[0] = 0;
        repeat(buffer_move(buffer, 16 * N), 1);
        repeat(buffer_move(buffer, N), 1);
    }
    assert_in_range(separate.items[0], 900 * 17 * N, 1000 * 17 * N);
    assert_in_range(separate.uploaded / sizeof in, 0, 30);
    assert_ok(buffer_get(buffer, NULL, 0, BIG));
    assert_each(i, BIG, in[i], i + (i < N ? 6000 : i < 16 * N ? 3000 : 0));
    weft_buffer_free(buffer);
}

TEST(a_gpu_that_queues_launches_wins_unless_each_is_followed_by_a_get) {
    static struct backend queuing;
    static struct device gpu;
    gpu = *separate_device(0);
    queuing = *gpu.backend;
    queuing.settle = settle;
    queuing.ping = ping;
    gpu.backend = &queuing;
    world.listed[0] = &gpu;
    start_driver();
    set_times(9 * MICROSECOND, 0);
    world.overhead[GPU] = 5 * MICROSECOND;
    world.wait = (int64_t)(15 * MICROSECOND);

    weft_buffer *buffer;
    assert_ok(buffer_create(BUFFER_COPIED, weft_array(in, N), host_move(N).device, NULL, &buffer));
    assert_settles_near(buffer_move(buffer, N), 5.1 * MICROSECOND);
    for (int i = 0; i < 5000; i++) {
        repeat(buffer_move(buffer, N), 1);
        assert_ok(buffer_get(buffer, NULL, 0, 1));
    }
    assert_string_equal(weft_last_device(), "cpu");
    weft_buffer_free(buffer);
    release_spare_blocks(&gpu);
}

TEST(a_move_neither_carries_nor_overwrites_a_change_that_was_not_put) {
    struct movable array = {.data = in, .count = N};
    weft_array elements = weft_elements(int, N);
    elements.data = &array;
    weft_buffer *buffer;
    assert_ok(buffer_create(BUFFER_IN_PLACE, elements, NULL, &MOVABLE_ACCESS, &buffer));
    struct move move = buffer_move(buffer, N);
    move.access = &MOVABLE_ACCESS;
    for (int i = 0; i < 3; i++) {
        move.device = i == 1 ? separate_device(0) : cpu_device();
        assert_ok(run_move(&move));
        assert_int_equal(in[i], i);
        in[i] = -1;
    }
    assert_each(i, 3, in[i], -1);
    assert_ok(buffer_get(buffer, &MOVABLE_ACCESS, 0, N));
    assert_each(i, N, in[i], i + 3);
    weft_buffer_free(buffer);
}

/* ---- Candidates ---- */

static _Thread_local bool is_launching_thread;
static _Atomic bool may_compile, launching_thread_waited;

static void stall(void) {
    launching_thread_waited |= is_launching_thread && !may_compile;
    while (!may_compile && !is_launching_thread)
        sched_yield();
}

TEST(launches_go_on_while_the_gpu_compiles) {
    start_driver();
    set_times(MILLISECOND, 0);
    is_launching_thread = true;
    separate.before_wait = stall;
    struct move move = host_move(N);
    for (int i = 0; i < 50; i++)
        assert_ok(run_move(&move));
    may_compile = true;
    assert_false(launching_thread_waited);
    assert_settles_near(move, 10 * MICROSECOND);
}

TEST(a_cpu_device_and_a_second_view_of_a_card_are_passed_over) {
    struct device card = *separate_device(0), view = card, other_cpu = card;
    struct backend other_driver = *card.backend;
    card.uuid[15] = view.uuid[15] = 1;
    view.info.name = "another name";
    struct device nameless_view = *separate_device(0), twin = card;
    view.backend = nameless_view.backend = &other_driver;
    twin.uuid[15] = 2;
    other_cpu.info.is_gpu = false;
    struct device *cases[][2] = {
        {&other_cpu, NULL}, {&view, NULL}, {&nameless_view, NULL}, {&twin, &twin}};
    for (int i = 0; i < COUNT(cases); i++) {
        struct candidates *candidates = &world.automatic.candidates;
        world.listed[0] = &card;
        world.listed[1] = cases[i][0];
        world.listed_count = 2;
        candidates->is_searching = false;
        start_driver();
        assert_int_equal(candidates->count, cases[i][1] ? 4 : 3);
        assert_ptr_equal(candidates->devices[1], &card);
    }
}

TEST(a_failing_gpu_gives_the_right_result_or_an_error) {
    start_driver();
    set_times(MILLISECOND, 0);
    int errors = 0, call = 0;
    for (bool injected = true; injected;) {
        free_move_kernel(NULL);
        assert_int_equal(reset_separate_devices(NULL), 0);
        create_move_kernel(NULL);
        separate.fail_after = ++call;
        struct move move = host_move(N);
        for (int i = 0; i < 10; i++) {
            memset(out, 0, N * sizeof *out);
            weft_status status = run_move(&move);
            background_finish();
            if (status == WEFT_OK)
                assert_each(k, N, out[k], k + 1);
            else
                assert_error_has("injected failure");
            errors += status != WEFT_OK;
        }
        injected = separate.fail_after == 0;
    }
    /* Only a failed download is too late to mend. */
    assert_true(call > 8);
    assert_int_equal(errors, 1);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    setenv("WEFT_DEVICE", "cuda:999", 1); /* whatever the machine, launches may leave the CPU */
    const struct CMUnitTest tests[] = {
        CASE(small_launches_never_start_the_driver),
        CASE(launches_that_transfers_would_slow_never_start_the_driver),
        CASE(a_few_slow_items_stay_on_the_cpu),
        CASE(a_faster_gpu_takes_over),
        CASE(a_slower_gpu_costs_little),
        CASE(a_gpu_that_skips_unchanged_inputs_wins_in_its_first_trial),
        CASE(a_gpu_that_must_upload_every_time_costs_little),
        CASE(each_size_has_its_own_choice),
        CASE(equal_devices_share_the_work),
        CASE(passes_that_must_exchange_results_are_not_tried_on_a_split),
        CASE(a_settled_choice_seldom_reads_the_clock),
        CASE(the_choice_follows_a_change_of_load),
        CASE(one_long_launch_moves_to_the_gpu_on_its_way),
        CASE(many_passes_move_to_the_gpu_on_their_way),
        CASE(a_first_launch_can_be_cancelled_between_its_pieces),
        CASE(kernels_that_share_a_buffer_agree_on_a_device),
        CASE(a_gpu_that_queues_launches_wins_unless_each_is_followed_by_a_get),
        CASE(a_move_neither_carries_nor_overwrites_a_change_that_was_not_put),
        CASE(launches_go_on_while_the_gpu_compiles),
        CASE(a_cpu_device_and_a_second_view_of_a_card_are_passed_over),
        CASE(a_failing_gpu_gives_the_right_result_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
