/* Host memory holds the truth. The CPU works on it in place, and each other device on a mirror that
 * transfers.h keeps in step. The devices work in rounds: one for the whole launch if the shares
 * need nothing from each other, and otherwise one for each pass. In a round the calling thread runs
 * the CPU's share while a pool thread attends to each other device.
 *
 * That thread also makes its device's transfers, so that they overlap with the CPU's work, provided
 * that no share writes what another touches and that the arrays stay where they are. Otherwise the
 * calling thread makes them, while nothing runs on the CPU. */
#include "runtime/split/shares.h"

#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/pool.h"
#include "runtime/execute.h"
#include "runtime/hot/specializer.h"
#include "runtime/memory/holds.h"
#include "runtime/memory/transfers.h"
#include "runtime/trace.h"

#include <stdio.h>
#include <stdlib.h>

enum { REASON_BYTES = 1024, MANY_BYTES = 4 << 20 };

static const double MOST_COPYING = 0.4, SHARE_FOR_MOST_COPYING = 0.35;

struct lane {
    struct share *share;
    struct plan plan;
    struct buffer_use uses[MAX_PARAMETERS];
    const struct buffer_use *others[MAX_MEMBERS];
    struct transfers transfers;
    bool is_delivered; /* or has begun to be */
    bool is_redone;
    int64_t launch_start; /* for the trace */
    weft_status status;
    struct fault fault;
    char reason[REASON_BYTES]; /* for the status, which another thread may have met */
};

struct run {
    const struct composite *split;
    struct plan *plan; /* the whole launch, on the CPU */
    bool overlaps_transfers;
    int32_t first_pass, pass_count; /* of the round */
    _Atomic size_t claimed;
    size_t count;
    struct lane lanes[];
};

static bool is_remote(const struct lane *lane) {
    return !lane->plan.device->backend->shares_host_memory;
}

static bool is_first_round(const struct run *run) {
    return run->first_pass == run->plan->launch.first_pass;
}

static bool is_last_round(const struct run *run) {
    const struct launch *launch = &run->plan->launch;
    return run->first_pass + run->pass_count == launch->first_pass + launch->pass_count;
}

/* ---- The steps of a lane ---- */

typedef weft_status lane_step(struct run *, struct lane *);

/* Unless the lane's device has failed. A fault stands until a failure replaces it. */
static void take_step(struct run *run, struct lane *lane, lane_step *step) {
    if (!has_results(lane->status))
        return;
    int64_t start = run->split->clock();
    weft_status status = step(run, lane);
    lane->share->nanoseconds += run->split->clock() - start;
    if (status != WEFT_OK)
        lane->status = status;
    if (!has_results(status))
        snprintf(lane->reason, sizeof lane->reason, "%s", weft_last_error());
}

static void set_passes(const struct run *run, struct lane *lane) {
    lane->plan.launch.first_pass = run->first_pass;
    lane->plan.launch.pass_count = run->pass_count;
}

static weft_status run_in_place(struct run *run, struct lane *lane) {
    set_passes(run, lane);
    return execute_in_place(&lane->plan, &lane->fault);
}

static weft_status start(struct run *run, struct lane *lane) {
    struct transfers *transfers = &lane->transfers;
    TRY(is_first_round(run) ? transfers_send(transfers) : transfers_catch_up(transfers));
    set_passes(run, lane);
    if (is_last_round(run))
        transfers_expect_delivery(transfers);
    lane->launch_start = trace_begin();
    return queue_settle(transfers->queue, queue_launch(transfers->queue, &lane->plan.launch));
}

static weft_status finish(struct run *run, struct lane *lane) {
    (void)run;
    weft_status status = queue_finish(lane->transfers.queue, WEFT_OK, &lane->fault);
    trace_launch(lane->launch_start, &lane->plan);
    return status;
}

static weft_status publish(struct run *run, struct lane *lane) {
    (void)run;
    return transfers_publish(&lane->transfers);
}

static weft_status deliver(struct run *run, struct lane *lane) {
    (void)run;
    if (lane->is_delivered)
        return WEFT_OK;
    lane->is_delivered = true;
    return transfers_deliver(&lane->transfers, lane->status);
}

static void step_remote_lanes(struct run *run, lane_step *step) {
    for (size_t i = 0; i < run->count; i++)
        if (is_remote(&run->lanes[i]))
            take_step(run, &run->lanes[i], step);
}

/* ---- A round ---- */

static void attend(struct run *run, struct lane *lane) {
    if (run->overlaps_transfers)
        take_step(run, lane, start);
    take_step(run, lane, finish);
    if (run->overlaps_transfers && is_last_round(run))
        take_step(run, lane, deliver);
}

static void work(void *context, int worker) {
    struct run *run = context;
    for (size_t i = 0; worker == 0 && i < run->count; i++)
        if (!is_remote(&run->lanes[i]))
            take_step(run, &run->lanes[i], run_in_place);
    for (size_t i; (i = run->claimed++) < run->count;)
        if (is_remote(&run->lanes[i]))
            attend(run, &run->lanes[i]);
}

static void copy_plan(struct lane *lane, const struct plan *plan) {
    lane->plan = *plan;
    lane->plan.launch.slots = lane->plan.slots;
    lane->plan.launch.box = lane->share->box;
    lane->plan.launch.progress = NULL;
    lane->plan.launch.may_linger = false; /* since it is timed */
}

static weft_status redo_on_cpu(struct run *run, struct lane *lane) {
    log_line("%s: the share of %s is redone on the CPU: %s", run->plan->request->kernel->image.name,
             lane->share->device->info.id, lane->reason);
    transfers_end(&lane->transfers);
    copy_plan(lane, run->plan);
    lane->is_redone = true;
    TRY(prepare_on(&lane->plan, run->split->cpu));
    return run_in_place(run, lane);
}

/* A share can start again for as long as nothing that it wrote has reached the host. */
static void redo_failed_lanes(struct run *run) {
    for (struct lane *lane = run->lanes; lane < run->lanes + run->count; lane++)
        if (!has_results(lane->status) && is_remote(lane) && !lane->is_delivered) {
            lane->status = WEFT_OK;
            take_step(run, lane, redo_on_cpu);
        }
}

static void run_round(struct run *run) {
    if (run->plan->launch.progress)
        run->plan->launch.progress->pass = run->first_pass;
    if (!run->overlaps_transfers)
        step_remote_lanes(run, start);
    run->claimed = 0;
    pool_run((int)run->count, work, run);
    if (is_first_round(run))
        redo_failed_lanes(run);
}

/* The first lane whose device failed, or else the first that faulted, or null. */
static const struct lane *troubled_lane(const struct run *run) {
    const struct lane *troubled = NULL;
    for (const struct lane *lane = run->lanes; lane < run->lanes + run->count; lane++) {
        if (!has_results(lane->status))
            return lane;
        if (!troubled && lane->status != WEFT_OK)
            troubled = lane;
    }
    return troubled;
}

static weft_status run_rounds(struct run *run, struct fault *fault) {
    const weft_progress *progress = run->plan->launch.progress;
    for (;; run->first_pass += run->pass_count) {
        run_round(run);
        if (troubled_lane(run) || is_last_round(run) || (progress && progress->cancelled))
            break;
        step_remote_lanes(run, publish);
        if (troubled_lane(run))
            break;
    }
    const struct lane *troubled = troubled_lane(run);
    if (!troubled || has_results(troubled->status))
        step_remote_lanes(run, deliver);
    troubled = troubled_lane(run);
    if (!troubled)
        return is_last_round(run) ? WEFT_OK : WEFT_CANCELLED;
    *fault = troubled->fault;
    return fail(troubled->status, "the share of %s failed, so the results are incomplete: %s",
                troubled->share->device->info.id, troubled->reason);
}

/* ---- Setting up ---- */

static void find_uses(struct run *run) {
    const struct plan *plan = run->plan;
    for (struct lane *lane = run->lanes; lane < run->lanes + run->count; lane++) {
        plan_find_uses(&lane->plan, lane->uses);
        size_t other_count = 0;
        for (const struct lane *other = run->lanes; other < run->lanes + run->count; other++)
            if (other != lane)
                lane->others[other_count++] = other->uses;
        transfers_begin(&lane->transfers, &lane->plan, lane->uses, lane->others, other_count);
    }
    bool entangled = false;
    for (const struct lane *lane = run->lanes; lane < run->lanes + run->count; lane++)
        entangled |= is_remote(lane) && transfers_are_entangled(&lane->transfers);
    bool in_step = plan->launch.pass_count > 1 && (entangled || plan->launch.progress);
    run->pass_count = in_step ? 1 : plan->launch.pass_count;
    run->overlaps_transfers =
        !entangled && !plan->request->access && (size_t)pool_thread_count() >= run->count;

    /* What a share is sure to write in some pass, it may not have written yet, or last. */
    for (size_t i = 0; in_step && i < run->count; i++)
        for (size_t a = 0; a < plan->array_count; a++)
            run->lanes[i].uses[plan->arrays[a].parameter].must_write = (struct extent){0, 0};
}

/* A thread copies far more slowly than the bus does, so large transfers get CPU threads of their
 * own, though fewer where the other devices have little of the work. */
static void spare_threads(struct run *run) {
    int spare = 0;
    uint64_t bytes = 0;
    double share = 0;
    for (const struct lane *lane = run->lanes; lane < run->lanes + run->count; lane++)
        if (is_remote(lane)) {
            spare++;
            bytes += transfers_bytes(&lane->transfers);
            share +=
                (double)box_items(&lane->share->box) / (double)box_items(&run->plan->launch.box);
        }
    int copiers =
        (int)(pool_thread_count() * MOST_COPYING * MIN(1, share / SHARE_FOR_MOST_COPYING));
    if (run->overlaps_transfers && bytes >= MANY_BYTES)
        spare = MAX(spare, copiers);
    for (size_t i = 0; i < run->count; i++)
        run->lanes[i].plan.launch.spare_threads = spare;
}

static weft_status hold_and_run(struct run *run, struct fault *fault) {
    struct plan *plans[MAX_MEMBERS + 1] = {run->plan};
    for (size_t i = 0; i < run->count; i++) {
        plans[i + 1] = &run->lanes[i].plan;
        TRY(prepare_on(plans[i + 1], run->lanes[i].share->device));
    }
    TRY(hold_buffers(plans, run->count + 1));
    find_uses(run);
    spare_threads(run);
    run->plan->has_effects = true;
    weft_status status = run_rounds(run, fault);
    for (struct lane *lane = run->lanes; lane < run->lanes + run->count; lane++) {
        transfers_end(&lane->transfers);
        lane->share->nanoseconds = lane->is_redone ? 0 : MAX(lane->share->nanoseconds, 1);
        if (status == WEFT_OK && is_remote(lane) && lane->plan.specializer)
            specializer_note(&lane->plan, lane->share->nanoseconds, true);
    }
    release_buffers(run->plan);
    return status;
}

weft_status run_shares(const struct composite *split, struct plan *plan, struct share *shares,
                       size_t count, struct fault *fault) {
    struct run *run = malloc(sizeof *run + count * sizeof(struct lane));
    if (!run)
        return fail_out_of_memory();
    plan->device = split->cpu;
    *run = (struct run){
        .split = split, .plan = plan, .first_pass = plan->launch.first_pass, .count = count};
    for (size_t i = 0; i < count; i++) {
        struct lane *lane = &run->lanes[i];
        lane->share = &shares[i];
        lane->share->nanoseconds = 0;
        lane->is_delivered = lane->is_redone = false;
        lane->status = WEFT_OK;
        lane->reason[0] = '\0';
        copy_plan(lane, plan);
    }
    weft_status status = hold_and_run(run, fault);
    free(run);
    return status;
}
