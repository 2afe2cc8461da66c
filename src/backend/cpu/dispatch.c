/* Deals a launch's cells (worker.h) to threads.
 *
 * Every thread has a share of them, the same in each launch so that its data stays in its cache,
 * and takes chunks from it; then it helps with the others' shares. Waking threads costs more than a
 * small launch does, so the caller starts alone unless the kernel has lately been slow. */
#include "backend/cpu/dispatch.h"

#include "backend/cpu/worker.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/pool.h"

#include <stdalign.h>

enum {
    MOST_THREADS = 256,
    SLICE_NANOSECONDS = 10000000, /* how long moving memory is held still */
    CHUNKS_IN_SHARE = 4,          /* at least, so that late and slow threads can be helped */
    SAMPLE_FRACTION = 16,         /* of a launch that is timed before deciding to go on alone */
};

/* The least work that is worth another thread. */
static const float THREAD_NANOSECONDS = 1500;
/* Long against claiming a chunk, and short against waiting for the last one. */
static const float CHUNK_NANOSECONDS = 30000;
static const float SHORTEST_CHUNK_NANOSECONDS = 2000, LONGEST_CHUNK_NANOSECONDS = 1000000;
static const float SHORT_SHARE_NANOSECONDS = 8000;

struct share {
    alignas(64) _Atomic int64_t next;
    int64_t end;
};

struct job {
    struct grid grid;
    float cell_nanoseconds;
    int64_t deadline; /* of the slice */
    bool pinned;
    int threads;
    struct share *shares;
    /* Written by the caller, away from what the helpers read. */
    alignas(64) float callers_pace; /* for a cell, without the cost of using threads */
    bool caller_lacks_memory;
};

static weft_status fail_without_scratch(void) {
    return fail(WEFT_ERROR_MEMORY, "out of host memory for private and local arrays");
}

/* Chunks shrink as a share runs out, so that the threads end together. */
static int64_t chunk_length(const struct job *job, float cell_nanoseconds, int64_t remaining) {
    const struct executable *executable = job->grid.launch->executable;
    float longest = CHUNK_NANOSECONDS;
    if (has_way(executable->trial.ways, WAY_REFILL)) { /* a bout needs a batch for each half */
        float batches = 2.0f * BATCH_ITEMS / (float)executable->header.cell[0] * cell_nanoseconds;
        longest = MAX(longest, MIN(batches, LONGEST_CHUNK_NANOSECONDS));
    }
    float share = (float)job->grid.cell_count / (float)job->threads;
    float nanoseconds =
        MIN(share / (float)CHUNKS_IN_SHARE, (float)remaining / 2) * cell_nanoseconds;
    nanoseconds = MIN(MAX(nanoseconds, SHORTEST_CHUNK_NANOSECONDS), longest);
    return 1 + (int64_t)MIN(nanoseconds / cell_nanoseconds, share);
}

static bool has_cells(const struct job *job, const struct share *share) {
    return atomic_load_explicit(&share->next, memory_order_relaxed) < share->end &&
           !has_faulted(&job->grid);
}

/* One thread's way through the shares, in one slice. */
struct shift {
    struct worker worker;
    int64_t now, deadline;
    int64_t most_cells, cells_run;
    float cell_nanoseconds;
};

static void work_on_share(const struct job *job, struct share *share, struct shift *shift) {
    while (has_cells(job, share) && shift->now < shift->deadline) {
        int64_t remaining = share->end - atomic_load_explicit(&share->next, memory_order_relaxed);
        int64_t length = chunk_length(job, shift->cell_nanoseconds, remaining);
        length = MIN(length, shift->most_cells);
        int64_t first = atomic_fetch_add_explicit(&share->next, length, memory_order_relaxed);
        int64_t end = MIN(first + length, share->end);
        if (first >= end)
            return;
        shift->cell_nanoseconds =
            worker_run_timed(&shift->worker, first, end, shift->cell_nanoseconds, &shift->now);
        /* Cheap cells may be followed by dear ones, so chunks grow by steps. */
        shift->most_cells = 4 * length;
        shift->cells_run += end - first;
    }
}

static void work_on_shares(void *context, int number) {
    struct job *job = context;
    struct shift shift;
    if (!worker_begin(&shift.worker, &job->grid, job->threads)) {
        if (!number)
            job->caller_lacks_memory = true;
        return;
    }
    int64_t start = shift.now = clock_nanoseconds();
    shift.deadline = MAX(job->deadline, start + 1); /* each slice gets something done */
    shift.cell_nanoseconds = job->cell_nanoseconds;
    shift.most_cells = 1 + (int64_t)(CHUNK_NANOSECONDS / job->cell_nanoseconds);
    shift.cells_run = 0;
    work_on_share(job, &job->shares[number], &shift);

    /* In a short job, helpers that looked at other shares would only get in each other's way. */
    float expected = job->cell_nanoseconds * (float)job->grid.cell_count / (float)job->threads;
    if (!number || MAX(expected, (float)(shift.now - start)) > SHORT_SHARE_NANOSECONDS)
        for (int turn = 1; turn < job->threads; turn++)
            work_on_share(job, &job->shares[(number + turn) % job->threads], &shift);
    worker_end(&shift.worker);
    if (!number && shift.cells_run)
        job->callers_pace = (float)(shift.now - start + 1) / (float)shift.cells_run;
}

static bool shares_remain(const struct job *job) {
    for (int t = 0; t < job->threads; t++)
        if (has_cells(job, &job->shares[t]))
            return true;
    return false;
}

static void unpin(struct job *job) {
    const struct host_pinning *pinning = job->grid.launch->pinning;
    if (job->pinned)
        pinning->release(pinning->context);
    job->pinned = false;
}

/* Holds the memory still, first letting it move if its slice is over. */
static weft_status pin(struct job *job) {
    const struct host_pinning *pinning = job->grid.launch->pinning;
    if (!pinning || (job->pinned && clock_nanoseconds() < job->deadline))
        return WEFT_OK;
    unpin(job);
    TRY(pinning->acquire(pinning->context, job->grid.launch->slots));
    job->pinned = true;
    job->deadline = clock_nanoseconds() + SLICE_NANOSECONDS;
    return WEFT_OK;
}

static weft_status run_shares(struct job *job) {
    do {
        TRY(pin(job));
        pool_run(job->threads, work_on_shares, job);
        if (job->caller_lacks_memory)
            return fail_without_scratch();
    } while (shares_remain(job));
    return WEFT_OK;
}

static weft_status run_together(struct job *job, int64_t first) {
    int64_t count = job->grid.cell_count - first;
    float worth = job->cell_nanoseconds * (float)count / THREAD_NANOSECONDS;
    int available = MAX(1, pool_thread_count() - job->grid.launch->spare_threads);
    int64_t threads = MIN(MIN(available, MOST_THREADS), count);
    job->threads = (int)(worth < (float)threads ? MAX(1, worth) : (float)threads);

    struct share shares[MOST_THREADS];
    for (int t = 0; t < job->threads; t++) {
        atomic_init(&shares[t].next, first);
        first += count / job->threads + (t < count % job->threads);
        shares[t].end = first;
    }
    job->shares = shares;
    job->callers_pace = job->cell_nanoseconds;
    weft_status status = run_shares(job);
    job->shares = NULL;
    job->cell_nanoseconds = job->callers_pace;
    return status;
}

/* Runs the pass if it turns out as small as it was last time, and returns how many cells it ran. */
static int64_t run_alone(struct job *job, struct worker *worker) {
    int64_t count = job->grid.cell_count;
    if (count == 1) {
        worker_run(worker, 0, 1);
        return 1;
    }
    int64_t sample = MAX(1, count / SAMPLE_FRACTION), now = clock_nanoseconds();
    job->cell_nanoseconds = worker_run_timed(worker, 0, sample, job->cell_nanoseconds, &now);
    if (job->cell_nanoseconds * (float)sample > THREAD_NANOSECONDS)
        return sample;
    job->cell_nanoseconds = worker_run_timed(worker, sample, count, job->cell_nanoseconds, &now);
    return count;
}

static weft_status run_pass(struct job *job) {
    int64_t count = job->grid.cell_count, done = 0;
    if (count == 1 || job->cell_nanoseconds * (float)count < 2 * THREAD_NANOSECONDS) {
        struct worker worker;
        if (!worker_begin(&worker, &job->grid, 1))
            return fail_without_scratch();
        done = run_alone(job, &worker);
        worker_end(&worker);
    }
    return done < count ? run_together(job, done) : WEFT_OK;
}

static weft_status run_passes(struct job *job) {
    const struct launch *launch = job->grid.launch;
    for (int32_t p = 0; p < launch->pass_count && !has_faulted(&job->grid); p++) {
        job->grid.pass = launch->first_pass + p;
        if (launch->progress) {
            if (p && atomic_load_explicit(&launch->progress->cancelled, memory_order_relaxed))
                return WEFT_CANCELLED;
            atomic_store_explicit(&launch->progress->pass, job->grid.pass, memory_order_relaxed);
        }
        if (p)
            TRY(pin(job));
        TRY(run_pass(job));
    }
    return WEFT_OK;
}

weft_status dispatch_launch(const struct launch *launch, struct fault *fault) {
    struct executable *executable = launch->executable;
    float known = atomic_load_explicit(&executable->cell_nanoseconds, memory_order_relaxed);
    struct job job = {.grid.launch = launch,
                      /* A kernel that has never run is tried on every thread, a cell at a time. */
                      .cell_nanoseconds = known > 0 ? known : CHUNK_NANOSECONDS,
                      .deadline = INT64_MAX};
    TRY(pin(&job));
    job.grid = make_grid(launch, fault);
    weft_status status = run_passes(&job);
    unpin(&job);
    if (job.grid.cell_count > 1)
        atomic_store_explicit(&executable->cell_nanoseconds, job.cell_nanoseconds,
                              memory_order_relaxed);
    return status;
}
