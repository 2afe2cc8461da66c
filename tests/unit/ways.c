/* The trial between the ways of running a kernel on the CPU, with an entry that only takes time. */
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_that_each_fill_a_chunk_still_hold_bouts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
