/* A thread claims its share of a pass, runs it, and says so on a cache line of its own, which all
 * the others watch. A helper may come late or never, so the caller runs any share that lies
 * unclaimed. No pass starts before the caller has ended the one before, so it alone decides when
 * to stop. */
#include "backend/cpu/run/lockstep.h"

#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/os/machine.h"
#include "base/os/threads.h"
#include "base/pool.h"

#include <float.h>
#include <stdalign.h>

enum {
    PASSES_PER_LOOK = 8, /* at the clock */
    /* In steps of a busy wait. After the first, a share's thread is probably absent; after the
     * second, someone has probably lost their processor. */
    SHORT_WAIT = 64,
    LONG_WAIT = 2048,
    STOPPED = -1,
};

struct place {
    alignas(CACHE_LINE_BYTES) _Atomic int32_t claimed; /* passes, from the first */
    alignas(CACHE_LINE_BYTES) _Atomic int32_t done; /* the same, or STOPPED in the caller's place */
};

struct lockstep {
    const struct grid *grid;
    struct lockstep_plan plan;
    struct worker *callers_worker;
    struct place places[MOST_THREADS];
    struct lockstep_outcome outcome;
};

static int32_t passes_done(const struct place *place) {
    return atomic_load_explicit(&place->done, memory_order_acquire);
}

static void announce(struct place *place, int32_t done) {
    atomic_store_explicit(&place->done, done, memory_order_release);
}

static bool claim(struct place *place, int32_t pass) {
    return atomic_compare_exchange_strong(&place->claimed, &pass, pass + 1);
}

static void run_share(const struct lockstep *lockstep, struct worker *worker, int64_t first,
                      int64_t end, int32_t pass) {
    worker->task.pass = lockstep->grid->pass + pass;
    worker_run(worker, first, end);
    worker_end_pass(worker);
}

static int64_t start_of(const struct lockstep *lockstep, int share) {
    return share_start(lockstep->grid->cell_count, lockstep->plan.threads, share);
}

/* Asked for together, the lines arrive in the time of one. */
static void ask_for_news(const struct lockstep *lockstep) {
    for (int t = 1; t < lockstep->plan.threads; t++)
        __builtin_prefetch(&lockstep->places[t].done);
}

/* ---- Helpers ---- */

/* False if it is time to leave. */
static bool await_pass(const struct lockstep *lockstep, int32_t pass) {
    for (int waited = 0; waited < LONG_WAIT; waited++) {
        int32_t least = INT32_MAX;
        for (int t = 0; t < lockstep->plan.threads; t++) {
            int32_t done = passes_done(&lockstep->places[t]);
            least = MIN(least, done);
        }
        if (least >= pass || least == STOPPED)
            return least != STOPPED;
        processor_relax();
    }
    return false;
}

static void follow(struct lockstep *lockstep, struct worker *worker, int number) {
    struct place *own = &lockstep->places[number];
    int64_t first = start_of(lockstep, number), end = start_of(lockstep, number + 1);
    for (;;) {
        int32_t pass = atomic_load_explicit(&own->claimed, memory_order_relaxed);
        if (!await_pass(lockstep, pass))
            return;
        if (claim(own, pass)) {
            run_share(lockstep, worker, first, end, pass);
            announce(own, pass + 1);
        }
    }
}

/* ---- The caller ---- */

/* Returns whether it had to run the share itself. */
static bool see_to_share(struct lockstep *lockstep, struct worker *worker, int number, int32_t pass,
                         bool was_absent) {
    struct place *place = &lockstep->places[number];
    for (int waited = was_absent ? SHORT_WAIT : 0; passes_done(place) <= pass;
         waited += waited < LONG_WAIT) {
        if (waited == SHORT_WAIT && claim(place, pass)) {
            run_share(lockstep, worker, start_of(lockstep, number), start_of(lockstep, number + 1),
                      pass);
            announce(place, pass + 1);
            return true;
        }
        if (waited < LONG_WAIT)
            processor_relax();
        else
            thread_yield();
    }
    return false;
}

/* Times the caller's share, and returns whether the clock allows more passes. `last_look` is when
 * it was last called, or 0. */
static bool run_and_look(struct lockstep *lockstep, struct worker *worker, int64_t cells,
                         int32_t pass, int64_t *last_look) {
    struct lockstep_outcome *outcome = &lockstep->outcome;
    int64_t start = clock_nanoseconds();
    run_share(lockstep, worker, 0, cells, pass);
    int64_t now = clock_nanoseconds();
    outcome->cell_nanoseconds =
        MIN(outcome->cell_nanoseconds, (float)(now - start + 1) / (float)cells);
    outcome->was_slow = *last_look && (float)(now - *last_look) >
                                          (float)PASSES_PER_LOOK * lockstep->plan.slowest_pass;
    *last_look = now;
    return now < lockstep->plan.deadline && !outcome->was_slow;
}

static void lead(struct lockstep *lockstep, struct worker *worker) {
    const struct grid *grid = lockstep->grid;
    bool absent[MOST_THREADS] = {0}, goes_on = true;
    int64_t cells = start_of(lockstep, 1), last_look = 0;
    int32_t pass = 0;
    for (; goes_on; pass++) {
        report_pass(grid->launch, grid->pass + pass);
        if (pass % PASSES_PER_LOOK == 1)
            goes_on = run_and_look(lockstep, worker, cells, pass, &last_look);
        else
            run_share(lockstep, worker, 0, cells, pass);
        goes_on &= grid->pass + pass + 1 < lockstep->plan.end_pass && !has_faulted(grid) &&
                   !is_cancelled(grid->launch);
        if (goes_on)
            announce(&lockstep->places[0], pass + 1);
        ask_for_news(lockstep);
        for (int t = 1; t < lockstep->plan.threads; t++)
            absent[t] = see_to_share(lockstep, worker, t, pass, absent[t]);
    }
    announce(&lockstep->places[0], STOPPED);
    lockstep->outcome.passes = pass;
}

static void take_part(void *context, int number) {
    struct lockstep *lockstep = context;
    struct worker worker;
    if (!number) {
        lead(lockstep, lockstep->callers_worker);
    } else if (worker_begin(&worker, lockstep->grid, number, lockstep->plan.threads)) {
        follow(lockstep, &worker, number);
        worker_end(&worker);
    }
}

struct lockstep_outcome run_in_lockstep(const struct grid *grid, struct lockstep_plan plan) {
    struct lockstep lockstep;
    lockstep.grid = grid;
    lockstep.plan = plan;
    lockstep.outcome = (struct lockstep_outcome){.cell_nanoseconds = FLT_MAX};
    for (int t = 0; t < plan.threads; t++) {
        atomic_init(&lockstep.places[t].claimed, 0);
        atomic_init(&lockstep.places[t].done, 0);
    }
    struct worker worker;
    lockstep.callers_worker = &worker;
    if (worker_begin(&worker, grid, 0, plan.threads)) {
        pool_run(plan.threads, take_part, &lockstep);
        worker_end(&worker);
    }
    return lockstep.outcome;
}
