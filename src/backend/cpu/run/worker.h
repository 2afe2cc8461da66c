/* One thread's part in a launch. The launch's box is a grid of cells, each a gang or a
 * group, and a worker runs whichever of their numbers it is given. */
#pragma once

#include "backend/cpu/run/load.h"
#include "base/numbers.h"
#include "base/os/float_mode.h"

enum { MOST_THREADS = 256 };

struct grid {
    const struct launch *launch;
    struct fault *fault;
    struct box box; /* the launch's, as tasks take it */
    int32_t row_length;
    int64_t cells[3], cell_count;
    int32_t shortfall; /* the items that a row's first cell lacks, so that the rest are aligned */
    int32_t pass;
    bool goes_singly; /* a cell is one item wide, and runs as scalar code */
};

struct worker {
    const struct grid *grid;
    int number, threads;
    struct task task;
    float_mode host_mode;
};

/* The launch's slots hold its addresses by now. */
struct grid make_grid(const struct launch *launch, struct fault *fault);
void deal_singly(struct grid *grid);

/* Those of a whole cell, along a dimension. */
static inline int32_t cell_items(const struct grid *grid, size_t dimension) {
    return grid->goes_singly && !dimension ? 1 : grid->launch->executable->header.cell[dimension];
}

static inline bool has_faulted(const struct grid *grid) {
    return atomic_load_explicit(&grid->fault->raised, memory_order_relaxed);
}

static inline bool is_cancelled(const struct launch *launch) {
    return launch->progress &&
           atomic_load_explicit(&launch->progress->cancelled, memory_order_relaxed);
}

static inline void report_pass(const struct launch *launch, int32_t pass) {
    if (launch->progress)
        atomic_store_explicit(&launch->progress->pass, pass, memory_order_relaxed);
}

/* Where a share begins, if `count` cells are dealt evenly. */
static inline int64_t share_start(int64_t count, int shares, int share) {
    return count / shares * share + MIN(count % shares, share);
}

/* False if there is no memory for it. It expects to share the pass with `threads` - 1 others. */
bool worker_begin(struct worker *worker, const struct grid *grid, int number, int threads);
/* For a worker that goes on to another pass: lets other threads see its stores. */
void worker_end_pass(const struct worker *worker);
void worker_end(const struct worker *worker);

/* Runs the cells from `first` up to `end`, or until a fault. */
void worker_run(struct worker *worker, int64_t first, int64_t end);
/* The same, and returns the nanoseconds for each cell, which were `expected` beforehand. `now` is
 * the clock, which it advances. The kernel's ways may compete meanwhile. */
float worker_run_timed(struct worker *worker, int64_t first, int64_t end, float expected,
                       int64_t *now);
