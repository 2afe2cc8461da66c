/* Deals a launch's cells (worker.h) to threads.
 *
 * Every thread has a share of them, the same in each launch so that its data stays in its cache,
 * and takes chunks from it; then it helps with the others' shares. Waking threads costs more than a
 * small launch does, so the caller starts alone unless the kernel has lately been slow.
 * One with atomics may keep to the caller (solo.h).
 * Passes that prove short go on in lockstep (lockstep.h). */
#include "backend/cpu/run/dispatch.h"

#include "backend/cpu/run/lockstep.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/os/machine.h"
#include "base/pool.h"

#include <float.h>
#include <math.h>
#include <stdalign.h>

enum {
    SLICE_NANOSECONDS = 10000000, /* how long moving memory is held still */
    CHUNKS_IN_SHARE = 4,          /* at least, so that late and slow threads can be helped */
    SAMPLE_FRACTION = 16,         /* of a launch that is timed before deciding to go on alone */
    LEAST_LOCKSTEP_PASSES = 4,
    LONGEST_LOCKSTEP_PASS_NANOSECONDS = 30000,
    LOCKSTEP_NANOSECONDS = 1000000, /* after which a pass is dealt and timed in the usual way */
};

/* The least work that is worth another thread. */
static const float THREAD_NANOSECONDS = 1000, LOCKSTEP_THREAD_NANOSECONDS = 500;
/* Long against claiming a chunk, and short against waiting for the last one. */
static const float CHUNK_NANOSECONDS = 30000;
static const float SHORTEST_CHUNK_NANOSECONDS = 2000, LONGEST_CHUNK_NANOSECONDS = 5000000;
/* This much is claimed whole, so that a helper which began late has claimed it before the caller is
 * done. Taking it over would drag its data between caches, in this launch and in the next. */
static const float LAST_CHUNK_NANOSECONDS = 5000;
static const float SHORT_SHARE_NANOSECONDS = 8000;
static const float FEWEST_TURNING_ITEMS = 100000, MOST_TURNING_ITEMS = 700000; /* in a share */

struct share {
    alignas(CACHE_LINE_BYTES) _Atomic int64_t next;
    int64_t begin, end;
};

struct job {
    alignas(CACHE_LINE_BYTES) struct grid grid;
    float cell_nanoseconds;
    int64_t deadline; /* of the slice */
    bool pinned;
    bool goes_backwards; /* through the chunks of each share */
    int threads;
    /* Written by the caller, away from what the helpers read. */
    alignas(
        CACHE_LINE_BYTES) float callers_pace; /* for a cell, without the cost of using threads */
    bool caller_lacks_memory;
    struct solo solo;
    struct share shares[MOST_THREADS];
};

static weft_status fail_without_scratch(void) {
    return fail(WEFT_ERROR_MEMORY, "out of host memory for private and local arrays");
}

/* Chunks shrink as a share runs out, so that the threads end together. */
static int64_t chunk_length(const struct job *job, float cell_nanoseconds, int64_t remaining) {
    const struct executable *executable = job->grid.launch->executable;
    float longest = CHUNK_NANOSECONDS;
    if (has_way(executable->trial.ways, WAY_REFILL)) { /* a bout needs a batch for each half */
        float batches =
            2 * (float)BATCH_ITEMS / (float)executable->header.cell[0] * cell_nanoseconds;
        longest = MAX(longest, MIN(batches, LONGEST_CHUNK_NANOSECONDS));
    }
    float share = (float)job->grid.cell_count / (float)job->threads;
    float nanoseconds =
        MIN(share / (float)CHUNKS_IN_SHARE, (float)remaining / 2) * cell_nanoseconds;
    nanoseconds = MIN(MAX(nanoseconds, SHORTEST_CHUNK_NANOSECONDS), longest);
    if ((float)remaining * cell_nanoseconds < LAST_CHUNK_NANOSECONDS)
        return MAX(remaining, 1);
    /* However heavy the cells are, a bout needs two. */
    int64_t least = trial_has_rivals(&executable->trial) && remaining >= 4 ? 2 : 1;
    return MAX(least, 1 + (int64_t)MIN(nanoseconds / cell_nanoseconds, share));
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
    struct solo *solo; /* while the caller keeps the pass to itself */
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
        int64_t mirroring = job->goes_backwards ? share->begin + share->end - first - end : 0;
        shift->cell_nanoseconds =
            worker_run_timed(&shift->worker, first + mirroring, end + mirroring,
                             shift->cell_nanoseconds, &shift->now);
        /* Cheap cells may be followed by dear ones, so chunks grow by steps. */
        shift->most_cells = 4 * length;
        shift->cells_run += end - first;
        if (shift->solo && !solo_goes_on(shift->solo, end - first, shift->now))
            shift->deadline = shift->now;
    }
}

static void ask_for_launch(const struct job *job, int number) {
    pool_fetch(0,
               (struct pool_want){job, offsetof(struct job, threads) + sizeof job->threads, false});
    pool_fetch(1, (struct pool_want){&job->shares[number], sizeof *job->shares, true});
    const struct launch *launch = job->grid.launch;
    pool_fetch(2, (struct pool_want){launch, sizeof *launch, false});
    pool_fetch(
        3, (struct pool_want){launch->slots, launch->slot_count * sizeof *launch->slots, false});
}

static float share_nanoseconds(const struct job *job) {
    return job->cell_nanoseconds * (float)job->grid.cell_count / (float)job->threads;
}

static void work_on_shares(void *context, int number) {
    struct job *job = context;
    if (number)
        ask_for_launch(job, number);
    struct shift shift;
    if (!worker_begin(&shift.worker, &job->grid, number, job->threads)) {
        if (!number)
            job->caller_lacks_memory = true;
        return;
    }
    int64_t start = shift.now = clock_nanoseconds();
    shift.deadline = MAX(job->deadline, start + 1); /* each slice gets something done */
    shift.cell_nanoseconds = job->cell_nanoseconds;
    shift.most_cells = 1 + (int64_t)(CHUNK_NANOSECONDS / job->cell_nanoseconds);
    shift.cells_run = 0;
    shift.solo = !number && job->solo.is_ahead ? &job->solo : NULL;
    work_on_share(job, &job->shares[number], &shift);

    /* In a short job, helpers that looked at other shares would only get in each other's way. */
    if (!number ||
        MAX(share_nanoseconds(job), (float)(shift.now - start)) > SHORT_SHARE_NANOSECONDS)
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
        pool_run(job->solo.is_ahead ? 1 : job->threads, work_on_shares, job);
        if (job->caller_lacks_memory)
            return fail_without_scratch();
    } while (shares_remain(job));
    return WEFT_OK;
}

static int threads_worth_using(const struct job *job, int64_t cells, float least_nanoseconds) {
    float worth = job->cell_nanoseconds * (float)cells / least_nanoseconds;
    int available = MAX(1, pool_thread_count() - job->grid.launch->spare_threads);
    int64_t threads = MIN(MIN(available, MOST_THREADS), cells);
    return (int)(worth < (float)threads ? MAX(1, worth) : (float)threads);
}

/* Where a share's data somewhat outgrows its core's cache, what the last pass touched last is still
 * there. Beyond that, going backwards measures slower. */
static bool turns_back(const struct job *job) {
    static _Thread_local bool went_backwards;
    const struct executable *executable = job->grid.launch->executable;
    const int32_t *cell = executable->header.cell;
    float items = (float)job->grid.cell_count * (float)(cell[0] * cell[1] * cell[2]);
    if (items < (float)job->threads * FEWEST_TURNING_ITEMS ||
        items > (float)job->threads * MOST_TURNING_ITEMS)
        return false;
    bool has_run = atomic_load_explicit(&executable->cell_nanoseconds, memory_order_relaxed) > 0;
    went_backwards = !went_backwards && has_run && !executable->header.has_atomics;
    return went_backwards;
}

static weft_status run_together(struct job *job, int64_t first) {
    int64_t count = job->grid.cell_count - first;
    job->threads = threads_worth_using(job, count, THREAD_NANOSECONDS);
    job->goes_backwards = turns_back(job);
    for (int t = 0; t < job->threads; t++) {
        struct share *share = &job->shares[t];
        share->begin = first + share_start(count, job->threads, t);
        share->end = first + share_start(count, job->threads, t + 1);
        atomic_init(&share->next, share->begin);
    }
    job->callers_pace = job->cell_nanoseconds;
    struct executable *executable = job->grid.launch->executable;
    job->solo = (struct solo){0};
    if (executable->header.has_atomics)
        job->solo = begin_solo(&executable->solos, count, job->threads, clock_nanoseconds());
    weft_status status = run_shares(job);
    if (job->solo.is_timed)
        end_solo(&executable->solos, &job->solo, clock_nanoseconds());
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
        if (!worker_begin(&worker, &job->grid, 0, 1))
            return fail_without_scratch();
        done = run_alone(job, &worker);
        worker_end(&worker);
    }
    return done < count ? run_together(job, done) : WEFT_OK;
}

/* Follows a pass that took `nanoseconds`, and leaves the last, which often differs from the rest.
 * Returns false if lockstep was the slower. */
static bool continue_in_lockstep(struct job *job, int32_t end_pass, int64_t now,
                                 int64_t nanoseconds) {
    struct lockstep_plan plan = {
        .threads = threads_worth_using(job, job->grid.cell_count, LOCKSTEP_THREAD_NANOSECONDS),
        .end_pass = end_pass - 1,
        .deadline = MIN(now + LOCKSTEP_NANOSECONDS, job->deadline),
        .slowest_pass = 1.25f * (float)nanoseconds + THREAD_NANOSECONDS};
    struct lockstep_outcome outcome = run_in_lockstep(&job->grid, plan);
    job->grid.pass += outcome.passes;
    if (outcome.cell_nanoseconds < FLT_MAX)
        job->cell_nanoseconds = outcome.cell_nanoseconds;
    return !outcome.was_slow;
}

static weft_status run_passes(struct job *job) {
    struct grid *grid = &job->grid;
    const struct launch *launch = grid->launch;
    int32_t end = launch->first_pass + launch->pass_count;
    int64_t next_attempt = 0, delay = 1; /* at lockstep, in passes */
    for (grid->pass = launch->first_pass; grid->pass < end && !has_faulted(grid);) {
        if (grid->pass > launch->first_pass) {
            if (is_cancelled(launch))
                return WEFT_CANCELLED;
            TRY(pin(job));
        }
        report_pass(launch, grid->pass);
        bool attempts = end - grid->pass > LEAST_LOCKSTEP_PASSES && grid->pass >= next_attempt;
        int64_t start = attempts ? clock_nanoseconds() : 0;
        float earlier_pace = job->cell_nanoseconds;
        TRY(run_pass(job));
        grid->pass++;
        int64_t now = attempts ? clock_nanoseconds() : 0;
        if (!attempts || now - start > LONGEST_LOCKSTEP_PASS_NANOSECONDS || is_cancelled(launch))
            continue;
        /* That pass may have fetched its data from other threads' caches. */
        job->cell_nanoseconds = MIN(job->cell_nanoseconds, earlier_pace);
        delay = continue_in_lockstep(job, end, now, now - start) ? 1 : 4 * delay;
        next_attempt = grid->pass + delay - 1;
    }
    return WEFT_OK;
}

weft_status dispatch_launch(const struct launch *launch, struct fault *fault) {
    struct executable *executable = launch->executable;
    struct job job; /* whose shares are too many to clear */
    job.grid.launch = launch;
    job.deadline = INT64_MAX;
    job.pinned = job.caller_lacks_memory = false;
    TRY(pin(&job));
    job.grid = make_grid(launch, fault);
    struct few_items *few = &executable->few_items;
    struct turn turn = begin_turn(few, job.grid.cell_count, launch->pass_count);
    if (turn.goes_singly)
        deal_singly(&job.grid);

    _Atomic float *pace = turn.goes_singly ? &few->cell_nanoseconds : &executable->cell_nanoseconds;
    float known = atomic_load_explicit(pace, memory_order_relaxed);
    /* A kernel that has never run is tried on every thread, a cell at a time. */
    job.cell_nanoseconds = known > 0 ? known : CHUNK_NANOSECONDS;
    weft_status status = run_passes(&job);
    unpin(&job);
    end_turn(few, &turn);
    /* Helpers would have to fetch the line again after each write. */
    if (job.grid.cell_count > 1 && fabsf(job.cell_nanoseconds - known) > known / 8)
        atomic_store_explicit(pace, job.cell_nanoseconds, memory_order_relaxed);
    return status;
}
