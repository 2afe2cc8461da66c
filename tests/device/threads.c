/* Host threads that compile, launch, watch and cancel at once. */
#include "traffic.h"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>

enum { THREADS = 8, PART = 300, ROUNDS = 50 };

static pthread_barrier_t start;

struct worker {
    pthread_t thread;
    bool (*work)(int number);
    int number;
    bool succeeded;
};

static void *run_worker(void *context) {
    struct worker *worker = context;
    pthread_barrier_wait(&start);
    worker->succeeded = worker->work(worker->number);
    return NULL;
}

/* cmocka's assertions serve one thread, so workers only report. */
static void run_threads(bool (*work)(int number)) {
    struct worker workers[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.work = work, .number = i};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&start);
    assert_each(i, THREADS, workers[i].succeeded, true);
}

static uint64_t variants_made(void) {
    weft_statistics statistics = weft_get_statistics();
    return statistics.compilations + statistics.disk_cache_hits;
}

WEFT_KERNEL void note_group_size(int *sizes) {
    sizes[weft_global_id(0)] = weft_local_size(0);
}

static bool launch_one_of_two_shapes(int number) {
    int sizes[64], group = number % 2 ? 8 : 32;
    return weft_run(note_group_size, weft_groups(weft_range(64), group), WHOLE(sizes)) == WEFT_OK &&
           sizes[63] == group;
}

TEST(each_variant_compiles_once) {
    uint64_t before = variants_made();
    run_threads(launch_one_of_two_shapes);
    assert_int_equal(variants_made() - before, on_split() ? 4 : 2);
}

WEFT_KERNEL void increment(int *values) {
    values[weft_global_id(0)]++;
}

TEST(a_kernel_that_ignores_groups_has_one_variant_for_all) {
    int values[60] = {0};
    assert_runs(increment, weft_range(60), WHOLE(values));
    uint64_t before = variants_made();
    for (int group = 1; group <= 6; group++)
        assert_runs(increment, weft_groups(weft_range(60), group), WHOLE(values));
    assert_int_equal(variants_made(), before);
}

/* Odd threads fault each time, and must see their own error. */
static bool launch_or_fault(int number) {
    int values[PART] = {0};
    char length[32];
    snprintf(length, sizeof length, "of length %d", number);
    for (int round = 0; round < ROUNDS; round++) {
        weft_status status =
            weft_run(increment, weft_range(PART), weft_array(values, number % 2 ? number : PART));
        if (number % 2 ? status != WEFT_ERROR_FAULT || !strstr(weft_last_error(), length)
                       : status != WEFT_OK)
            return false;
    }
    return number % 2 || values[PART - 1] == ROUNDS;
}

TEST(a_fault_stays_with_its_thread) {
    run_threads(launch_or_fault);
}

static int shared[THREADS * PART];
static weft_buffer *shared_buffer;

static bool work_on_own_part(int number) {
    weft_range range = weft_origin(weft_range(PART), number * PART);
    range.device = number % 2 ? "cpu" : NULL;
    for (int round = 0; round < ROUNDS; round++)
        if (weft_run(increment, range, shared_buffer) != WEFT_OK)
            return false;
    return weft_get_part(shared_buffer, number * PART, PART) == WEFT_OK;
}

TEST(threads_share_a_buffer) {
    assert_ok(weft_buffer_create(WHOLE(shared), &shared_buffer));
    run_threads(work_on_own_part);
    assert_each(i, COUNT(shared), shared[i], ROUNDS);
    weft_buffer_free(shared_buffer);
}

WEFT_KERNEL void count_passes(int *counts) {
    counts[weft_global_id(0)] = weft_pass() + 1;
}

static void *cancel_after_pass_ten(void *progress) {
    while (weft_current_pass(progress) < 10)
        sched_yield();
    weft_cancel(progress);
    return NULL;
}

TEST(another_thread_follows_and_cancels_the_passes) {
    int counts[PART] = {0};
    weft_range range = weft_passes(weft_range(PART), INT32_MAX);
    assert_ok(weft_progress_create(&range.progress));
    assert_int_equal(weft_current_pass(range.progress), -1);
    pthread_t watcher;
    assert_int_equal(pthread_create(&watcher, NULL, cancel_after_pass_ten, range.progress), 0);
    assert_status(weft_run(count_passes, range, WHOLE(counts)), WEFT_CANCELLED);
    pthread_join(watcher, NULL);
    assert_in_range(counts[0], 11, INT32_MAX - 1);
    assert_each(i, PART, counts[i], counts[0]);
    assert_int_equal(weft_current_pass(range.progress), -1);

    assert_runs(count_passes, weft_passes(range, 7), WHOLE(counts));
    assert_each(i, PART, counts[i], 7);
    weft_progress_free(range.progress);
}

WEFT_KERNEL void count_own_part(int length, int *bins) {
    int part = weft_global_id(1) * weft_global_size(0) + weft_global_id(0);
    for (int k = 0; k < length; k++)
        bins[part * 16 + (k * 3 + part) % 16]++;
}

/* Launches take turns at running them singly and in gangs. */
TEST(a_few_heavy_items_each_run_once) {
    enum { WIDTH = 19, HEIGHT = 2, LENGTH = 1600, LAUNCHES = 12 };
    static int bins[WIDTH * HEIGHT * 16];
    for (int launch = 0; launch < LAUNCHES; launch++)
        assert_runs(count_own_part, weft_range(WIDTH, HEIGHT), LENGTH, WHOLE(bins));
    int each = LAUNCHES * LENGTH / 16;
    assert_each(i, COUNT(bins), bins[i], each);
}

/* Each pass reads what a distant item wrote in the one before. */
WEFT_KERNEL void relay(int n, int bad_pass, unsigned *halves) {
    int i = weft_global_id(0), from = weft_pass() % 2 * n;
    int to = weft_pass() == bad_pass && i == n - 1 ? -1 : n - from + i;
    halves[to] = halves[from + n - 1 - i] * 3 + (unsigned)weft_pass();
}

TEST(many_short_passes_each_see_the_one_before) {
    enum { MOST = 200000, PASSES = 60 };
    static unsigned halves[2 * MOST];
    unsigned factor = 1, sum = 0;
    for (unsigned pass = 0; pass < PASSES; pass++) {
        factor *= 3;
        sum = sum * 3 + pass;
    }
    for (int n = MOST; n; n /= 3) {
        weft_range range = weft_passes(weft_range(n), PASSES);
        assert_faults(relay, range, n, PASSES / 2, WHOLE(halves));
        for (int i = 0; i < n; i++)
            halves[i] = (unsigned)i;
        assert_runs(relay, range, n, -1, WHOLE(halves));
        assert_each(i, n, halves[i], (unsigned)i * factor + sum);
    }
}

WEFT_KERNEL void mark_pass(int *marks) {
    marks[weft_pass()] = 1;
}

TEST(an_early_cancel_leaves_the_first_pass_alone_to_run) {
    int marks[] = {-1, -1, -1, -1};
    weft_range range = weft_passes(weft_range(1), COUNT(marks));
    assert_ok(weft_progress_create(&range.progress));
    weft_cancel(range.progress);
    assert_status(weft_run(mark_pass, range, WHOLE(marks)), WEFT_CANCELLED);
    assert_each(i, COUNT(marks), marks[i], i ? -1 : 1);
    weft_progress_free(range.progress);
}

static size_t heap_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

TEST(many_launches_leave_memory_flat) {
    int launches = on_gpu() ? 20000 : 1000000, value = 0;
    assert_runs(increment, weft_range(1), weft_array(&value, 1));
    size_t before = heap_in_use();
    for (int i = 1; i < launches; i++)
        assert_runs(increment, weft_range(1), weft_array(&value, 1));
    assert_in_range(heap_in_use(), 0, before + 65536);
    assert_int_equal(value, launches);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variant_compiles_once),
        cmocka_unit_test(a_kernel_that_ignores_groups_has_one_variant_for_all),
        cmocka_unit_test(a_fault_stays_with_its_thread),
        cmocka_unit_test(threads_share_a_buffer),
        cmocka_unit_test(another_thread_follows_and_cancels_the_passes),
        cmocka_unit_test(a_few_heavy_items_each_run_once),
        cmocka_unit_test(many_short_passes_each_see_the_one_before),
        cmocka_unit_test(an_early_cancel_leaves_the_first_pass_alone_to_run),
        cmocka_unit_test(many_launches_leave_memory_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
