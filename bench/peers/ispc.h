/* Launches the twin of each kernel in ispc/NAME.ispc, with OpenMP as the task system. A task
 * is a part of the range's last dimension. <weft.h> serves only to describe ranges. */
#pragma once

#include "in_place.h"

#include <omp.h>
#include <weft.h>

#define RUNS_LOOPS false
#define HELPER static inline
#define DATA(host) ((void *)(host))

enum { WIDEST_GANG = 16, UNEVEN_TASKS_A_THREAD = 32 };

struct tasks {
    int count, length, end;
};

/* Whole groups, or else whole gangs or rows. */
static inline struct tasks tasks_of(weft_range range, bool is_uneven) {
    int last = range.size[1] > 1, end = (int)range.size[last];
    int unit = range.group[last] ? (int)range.group[last] : last ? 1 : WIDEST_GANG;
    int most = omp_get_max_threads() * (is_uneven ? UNEVEN_TASKS_A_THREAD : 1);
    int length = ((end + unit - 1) / unit + most - 1) / most * unit;
    return (struct tasks){(end + length - 1) / length, length, end};
}

static inline int task_start(struct tasks tasks, int task) {
    return task < tasks.count ? task * tasks.length : tasks.end;
}

/* The region's end waits for the last pass. */
#define RUN_TASKS(schedule, kernel, range, ...)                                                    \
    _Pragma("omp parallel") for (int pass = 0; pass < (range).passes; pass++) {                    \
        if (pass) {                                                                                \
            _Pragma("omp barrier")                                                                 \
        }                                                                                          \
        _Pragma(schedule) for (int task = 0; task < tasks.count; task++) kernel##_part(            \
            task_start(tasks, task), task_start(tasks, task + 1), pass, __VA_ARGS__);              \
    }

#define LAUNCH(kernel, range, ...)                                                                 \
    do {                                                                                           \
        struct tasks tasks = tasks_of(range, current_workload->is_uneven);                         \
        if (current_workload->is_uneven)                                                           \
            RUN_TASKS("omp for schedule(dynamic) nowait", kernel, range, __VA_ARGS__)              \
        else                                                                                       \
            RUN_TASKS("omp for schedule(static) nowait", kernel, range, __VA_ARGS__)               \
    } while (0)
