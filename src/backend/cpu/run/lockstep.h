/* Runs many short passes in one visit to the pool. Each thread keeps one share of the cells, and
 * between passes the threads only wait for each other. */
#pragma once

#include "backend/cpu/run/worker.h"

struct lockstep_plan {
    int threads;
    int32_t end_pass;
    int64_t deadline;   /* by the clock */
    float slowest_pass; /* in nanoseconds; it stops soon if passes take longer */
};

struct lockstep_outcome {
    int32_t passes;         /* all whole, unless one has faulted */
    float cell_nanoseconds; /* without the waiting; huge if no pass was timed */
    bool was_slow;
};

/* Runs the grid's pass and those after it, until the plan or a cancellation ends them. It runs none
 * if there is no memory. */
struct lockstep_outcome run_in_lockstep(const struct grid *grid, struct lockstep_plan plan);
