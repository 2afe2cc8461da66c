/* How the CPU finds the fastest way to run a kernel, and whether threads help. */
#include "backend/cpu/run/dispatch.h"
#include "backend/cpu/run/worker.h"
#include "base/os/clock.h"

#include "../device/harness.h"

enum { CELL_ITEMS = 16, CELLS = 4 * MOST_THREADS, HEAVY_CELL_NANOSECONDS = 100000 };

static _Atomic int items_by_way[WAY_COUNT];

static int32_t spend_time(struct task *task) {
    int items = task->box.end[0] - task->box.begin[0];
    items_by_way[task->way] += items;
    int64_t end = clock_nanoseconds() + (int64_t)items / CELL_ITEMS * HEAVY_CELL_NANOSECONDS;
    while (clock_nanoseconds() < end)
        continue;
    return 0;
}

TEST(cells_that_each_fill_a_chunk_still_hold_bouts) {
    struct executable executable = {.entry = spend_time,
                                    .header.cell = {CELL_ITEMS, 1, 1},
                                    .cell_nanoseconds = HEAVY_CELL_NANOSECONDS};
    assert_ok(trial_begin(&executable.trial, 1U << WAY_VECTOR | 1U << WAY_SCALAR));
    struct launch launch = {
        .executable = &executable, .box.end = {CELLS * CELL_ITEMS, 1, 1}, .pass_count = 1};
    assert_ok(dispatch_launch(&launch, &(struct fault){0}));
    assert_true(items_by_way[WAY_SCALAR] > 0);
    assert_int_equal(items_by_way[WAY_SCALAR] + items_by_way[WAY_VECTOR], CELLS * CELL_ITEMS);
}

enum { THREADS = 16, SOLO_CELLS = 4096, SHARED_PACE = 100, PASSES = 1000 };

/* The time of many passes by an imagined clock, as a share of what all threads would take. */
static double time_with_solos(struct solo_record *record, int64_t pace_alone) {
    int64_t now = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        struct solo solo = begin_solo(record, SOLO_CELLS, THREADS, now);
        for (int cell = 0; cell < SOLO_CELLS; cell++) {
            now += solo.is_ahead ? pace_alone : SHARED_PACE;
            if (solo.is_ahead)
                solo_goes_on(&solo, 1, now);
        }
        end_solo(record, &solo, now);
    }
    return (double)now / SHARED_PACE / SOLO_CELLS / PASSES;
}

TEST(one_thread_keeps_the_passes_only_while_it_is_faster) {
    struct solo_record record = {0};
    assert_true(time_with_solos(&record, SHARED_PACE / 10) < 0.11);
    assert_true(time_with_solos(&record, (int64_t)SHARED_PACE * THREADS) < 1.001);
    assert_true(time_with_solos(&record, SHARED_PACE / 10) < 0.35);
}

TEST(a_few_items_always_run_together) {
    struct solo_record record = {.shared_pace = SHARED_PACE};
    assert_false(begin_solo(&record, THREADS, THREADS, 0).is_ahead);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_that_each_fill_a_chunk_still_hold_bouts),
        cmocka_unit_test(one_thread_keeps_the_passes_only_while_it_is_faster),
        cmocka_unit_test(a_few_items_always_run_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
