#include "runtime/auto/auto.h"

#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/os/forks.h"
#include "runtime/auto/pieces.h"
#include "runtime/auto/prospects.h"
#include "runtime/auto/streak.h"
#include "runtime/code/variants.h"
#include "runtime/execute.h"
#include "runtime/memory/holds.h"
#include "runtime/memory/transfers.h"
#include "runtime/split/split.h"

/* Deciding and timing take a few microseconds, so of short launches only one in a sample is. A
 * sample doubles while the choice stands, until it takes SAMPLE_TIME. */
enum { MOST_SAMPLE_LAUNCHES = 1024 };

/* In nanoseconds. */
static const float SAMPLE_TIME = 2e6F;
static const float TELLING_LAUNCH = 1e6F; /* its time says something about other sizes */
static const float LONG_LAUNCH = 500e6F;  /* more than a driver's start and a compilation */

/* What is known of one kernel and size. The record's lock guards all that is not atomic. */
struct experience {
    struct record record;
    _Atomic(struct device *) favourite; /* the latest incumbent */
    _Atomic int untimed;                /* launches that may still go straight there */
    _Atomic bool has_begun;
    int sample_launches; /* that the next timed one stands for; 0 if each is timed */
    bool has_failed[MAX_OPTIONS];
    struct policy policy;
};

/* One launch, or one piece of it. */
struct attempt {
    struct automatic *automatic;
    struct experience *experience;
    struct plan *plan;
    size_t count; /* of options */
    struct prospect prospects[MAX_OPTIONS];
    struct decision decision;
};

_Thread_local struct streak streak;

static const char *kernel_name(const struct attempt *attempt) {
    return attempt->plan->request->kernel->image.name;
}

static struct device *device_of(const struct attempt *attempt, size_t option) {
    return attempt->automatic->candidates.devices[option];
}

static float time_since(const struct attempt *attempt, int64_t start) {
    return (float)(attempt->automatic->composite.clock() - start + 1);
}

/* ---- Deciding ---- */

/* A kernel that is slow on the CPU at a similar or smaller size need not be timed there again. */
static void borrow_cpu_time(const struct plan *plan, struct experience *experience) {
    struct experience *other = (struct experience *)history_nearest(plan, &experience->record);
    if (!other || other->record.work > 4 * experience->record.work)
        return;
    lock_take(&other->record.lock);
    float typical = other->policy.estimates[CPU_OPTION].typical;
    lock_release(&other->record.lock);
    lock_take(&experience->record.lock);
    if (typical * other->record.work >= TELLING_LAUNCH)
        experience->policy.estimates[CPU_OPTION].typical = typical;
    lock_release(&experience->record.lock);
}

static enum readiness request_code(const struct attempt *attempt, struct device *device) {
    struct kernel *kernel = attempt->plan->request->kernel;
    const struct composite *split = composite_of(device);
    if (!split)
        return variant_request(kernel, device, &attempt->plan->variant);
    enum readiness worst = CODE_READY;
    for (size_t i = CPU_OPTION + 1; i < split->member_count; i++) {
        enum readiness readiness =
            variant_request(kernel, split->members[i], &attempt->plan->variant);
        worst = MAX(worst, readiness);
    }
    return worst;
}

static void suggest_shares(const struct attempt *attempt, struct composite *split) {
    float speeds[MAX_MEMBERS];
    for (size_t i = 0; i < split->member_count; i++)
        speeds[i] = 1 / attempt->experience->policy.estimates[i].typical;
    split_suggest(split, attempt->plan, speeds);
}

/* An option whose code is not ready is left for a later launch, unless this one would then take
 * longer than the compilation. */
static bool can_run_on(const struct attempt *attempt, size_t option) {
    if (option == CPU_OPTION)
        return true;
    enum readiness readiness = request_code(attempt, device_of(attempt, option));
    const struct estimate *estimates = attempt->experience->policy.estimates;
    float delay =
        (estimates[CPU_OPTION].typical - estimates[option].typical) * plan_work(attempt->plan);
    return readiness == CODE_READY || (readiness == CODE_PENDING && delay > LONG_LAUNCH);
}

static void decide(struct attempt *attempt) {
    struct experience *experience = attempt->experience;
    struct prospect *prospects = attempt->prospects;
    /* The buffers' locks may be long in coming, so they are taken outside the record's. */
    lock_take(&experience->record.lock);
    struct policy policy = experience->policy;
    lock_release(&experience->record.lock);
    assess(attempt->plan, attempt->automatic->candidates.devices, attempt->count, &policy,
           prospects);

    lock_take(&experience->record.lock);
    bool any_has_failed = false; /* the split comes after its members */
    for (size_t i = 0; i < attempt->count; i++) {
        any_has_failed |= experience->has_failed[i];
        prospects[i].is_open &=
            prospects[i].is_split ? !any_has_failed : !experience->has_failed[i];
    }
    struct decision *decision = &attempt->decision;
    do {
        *decision = policy_decide(&policy, prospects, attempt->count, plan_work(attempt->plan));
        prospects[decision->option].is_open = can_run_on(attempt, decision->option);
    } while (!prospects[decision->option].is_open);
    if (prospects[decision->option].is_split && !policy.estimates[decision->option].trials &&
        decision->trial_length)
        suggest_shares(attempt, composite_of(device_of(attempt, decision->option)));
    lock_release(&experience->record.lock);
}

/* ---- Learning ---- */

/* A launch counts in full only where a GPU might be several times faster, whatever its inputs. */
static void note_savings(const struct attempt *attempt, float nanoseconds, float weight) {
    struct candidates *candidates = &attempt->automatic->candidates;
    const struct device *cpu = device_of(attempt, CPU_OPTION);
    if (candidates->is_searching || fits_in_lanes(attempt->plan, cpu))
        return;
    struct gpu_times least = least_times_on_gpu(attempt->plan, cpu);
    float savings = MAX(0, nanoseconds - 4 * least.with_new_inputs) +
                    MAX(0, nanoseconds - least.with_same_inputs) / 8;
    candidates_encourage(candidates, (int64_t)(savings * weight));
}

static void note_choice(const struct attempt *attempt, bool is_incumbent) {
    struct experience *experience = attempt->experience;
    size_t option = attempt->decision.option;
    struct device *device = device_of(attempt, option);
    if (is_incumbent ? device != experience->favourite : attempt->decision.trial_length)
        log_line("auto %s %s for %s with %.3g items: %.3g ms", is_incumbent ? "chooses" : "tries",
                 device->info.id, kernel_name(attempt), plan_work(attempt->plan),
                 experience->policy.estimates[option].typical * plan_work(attempt->plan) / 1e6);
    if (is_incumbent)
        experience->favourite = device;
}

static int next_sample_launches(int launches, float nanoseconds) {
    int fitting = (int)MIN(SAMPLE_TIME / nanoseconds, (float)MOST_SAMPLE_LAUNCHES);
    return MIN(2 * MAX(launches, 1), fitting);
}

static void learn(const struct attempt *attempt, float nanoseconds) {
    struct experience *experience = attempt->experience;
    struct policy *policy = &experience->policy;
    size_t option = attempt->decision.option;
    lock_take(&experience->record.lock);
    float weight = (float)MAX(experience->sample_launches - experience->untimed, 1);
    bool is_incumbent =
        policy_learn(policy, attempt->decision, plan_work(attempt->plan), nanoseconds, weight);
    if (is_incumbent)
        update_pulls(attempt->plan, policy, option, attempt->prospects, attempt->count, weight);
    note_choice(attempt, is_incumbent);
    experience->sample_launches =
        is_incumbent && !attempt->prospects[option].is_split
            ? next_sample_launches(experience->sample_launches, nanoseconds)
            : 0;
    experience->untimed = MAX(experience->sample_launches - 1, 0);
    float typical = policy->estimates[option].typical * plan_work(attempt->plan);
    lock_release(&experience->record.lock);
    /* A short launch that the system interrupts is no reason to start a driver. */
    note_savings(attempt, MIN(nanoseconds, typical), weight);
}

/* ---- Running ---- */

/* Compiles and moves buffers, neither of which belongs in a launch's time. */
static weft_status get_ready(struct attempt *attempt) {
    size_t option = attempt->decision.option;
    struct plan *plan = attempt->plan;
    bool is_split = attempt->prospects[option].is_split;
    TRY(prepare_on(plan, device_of(attempt, is_split ? CPU_OPTION : option)));
    if (attempt->prospects[option].move > 0 && !is_split) {
        TRY(hold_buffers(&plan, 1));
        release_buffers(plan);
    }
    return WEFT_OK;
}

static weft_status run_and_learn(struct attempt *attempt, struct fault *fault) {
    struct device *device = device_of(attempt, attempt->decision.option);
    struct composite *split = composite_of(device);
    bool may_linger = !split && device->backend->settle;
    TRY(get_ready(attempt));
    if (may_linger)
        TRY(device->backend->settle(device));
    int64_t start = attempt->automatic->composite.clock();
    TRY(split ? split->run(split, attempt->plan, fault) : execute(attempt->plan, fault));
    float nanoseconds = time_since(attempt, start);
    if (may_linger) {
        TRY(device->backend->settle(device));
        float until_end = time_since(attempt, start);
        TRY(device->backend->ping(device));
        nanoseconds =
            time_if_queued(nanoseconds, until_end, time_since(attempt, start) - until_end);
    }
    learn(attempt, nanoseconds);
    return WEFT_OK;
}

/* Goes on to another option for as long as one fails without having changed anything. */
static weft_status run_decided(struct attempt *attempt, struct fault *fault) {
    for (;; decide(attempt)) {
        size_t option = attempt->decision.option;
        attempt->plan->has_effects = false;
        weft_status status = run_and_learn(attempt, fault);
        if (has_results(status) || option == CPU_OPTION)
            return status;
        log_line("auto gives up %s for %s with %.3g items: %s", device_of(attempt, option)->info.id,
                 kernel_name(attempt), plan_work(attempt->plan), weft_last_error());
        lock_take(&attempt->experience->record.lock);
        attempt->experience->has_failed[option] = true;
        lock_release(&attempt->experience->record.lock);
        if (attempt->plan->has_effects)
            return status;
    }
}

/* Returns whether this is the first launch of its size. */
static bool begin(struct attempt *attempt, struct automatic *automatic,
                  struct experience *experience, struct plan *plan) {
    size_t count = automatic->candidates.count;
    *attempt = (struct attempt){
        .automatic = automatic, .experience = experience, .plan = plan, .count = MAX(count, 1)};
    bool is_first = !experience->has_begun && !atomic_exchange(&experience->has_begun, true);
    if (is_first)
        borrow_cpu_time(plan, experience);
    decide(attempt);
    return is_first;
}

static struct experience *find_experience(struct automatic *automatic, const struct plan *plan) {
    return (struct experience *)history_find(plan, automatic, sizeof(struct experience));
}

static weft_status run_piece(struct automatic *automatic, struct plan *plan, struct fault *fault) {
    struct experience *experience = find_experience(automatic, plan);
    if (!experience)
        return execute_on(plan, automatic->composite.cpu, fault);
    struct attempt attempt;
    begin(&attempt, automatic, experience, plan);
    return run_decided(&attempt, fault);
}

/* A first launch starts on the CPU, with pieces that double. If it turns out long, the search for
 * GPUs begins, and each remaining piece is a launch of its own for the policy. */
static weft_status run_in_pieces(struct attempt *attempt, int count, struct fault *fault) {
    struct plan *plan = attempt->plan;
    TRY(get_ready(attempt));
    const struct launch whole = plan->launch;
    float spent = 0;
    float least = least_times_on_gpu(plan, device_of(attempt, CPU_OPTION)).with_new_inputs;
    bool is_long = false;
    for (int done = 0; done < count;) {
        if (done && whole.pass_count > 1 && whole.progress && whole.progress->cancelled)
            return WEFT_CANCELLED;
        int end = is_long || !done ? done + 1 : MIN(2 * done, count);
        select_pieces(plan, &whole, done, end, count);
        int64_t start = attempt->automatic->composite.clock();
        TRY(is_long ? run_piece(attempt->automatic, plan, fault) : execute(plan, fault));
        spent += time_since(attempt, start);
        done = end;
        float saving_on_each = spent / (float)done - least / (float)count;
        is_long |= saving_on_each * (float)(count - done) > LONG_LAUNCH;
        if (is_long)
            candidates_encourage(&attempt->automatic->candidates, SAVINGS_WORTH_A_SEARCH);
    }
    plan->launch = whole;
    if (is_long)
        borrow_cpu_time(plan, attempt->experience);
    else
        learn(attempt, spent);
    return WEFT_OK;
}

static bool buffers_lie_on(const struct plan *plan, struct device *device) {
    for (const struct bound_array *a = plan->arrays; a < plan->arrays + plan->array_count; a++)
        if (a->buffer && buffer_bytes_to_bring(a->buffer, device))
            return false;
    return true;
}

/* The favourite, if a short launch can go there with no further thought, and otherwise null. */
static struct device *take_short_cut(const struct automatic *automatic,
                                     struct experience *experience, const struct plan *plan) {
    int untimed = atomic_load_explicit(&experience->untimed, memory_order_acquire);
    struct device *device = experience->favourite;
    if (!untimed || composite_of(device) ||
        (automatic->candidates.count && !buffers_lie_on(plan, device)) ||
        (device != automatic->composite.cpu &&
         variant_request(plan->request->kernel, device, &plan->variant) != CODE_READY))
        return NULL;
    atomic_store_explicit(&experience->untimed, untimed - 1, memory_order_release);
    return device;
}

static weft_status decide_and_run(struct automatic *automatic, struct experience *experience,
                                  struct plan *plan, struct fault *fault) {
    struct device *cpu = automatic->composite.cpu;
    struct attempt attempt;
    bool is_first = begin(&attempt, automatic, experience, plan);
    bool may_be_long =
        is_first && attempt.decision.option == CPU_OPTION && !fits_in_lanes(plan, cpu);
    int pieces = may_be_long ? count_pieces(plan, cpu->info.compute_units) : 1;
    return pieces > 1 ? run_in_pieces(&attempt, pieces, fault) : run_decided(&attempt, fault);
}

static weft_status run(struct composite *composite, struct plan *plan, struct fault *fault) {
    struct automatic *automatic = (struct automatic *)composite;
    struct experience *experience =
        automatic->candidates.count == 1 ? NULL : find_experience(automatic, plan);
    if (!experience)
        return execute_on(plan, composite->cpu, fault);
    streak_note_launch();
    struct device *device = take_short_cut(automatic, experience, plan);
    if (device == composite->cpu)
        return execute_on(plan, device, fault);
    if (device) {
        weft_status status = execute_on(plan, device, fault);
        if (has_results(status) || plan->has_effects)
            return status;
    }
    return decide_and_run(automatic, experience, plan, fault);
}

void automatic_start(struct automatic *automatic, struct device *cpu,
                     const struct backend *const *backends, size_t backend_count,
                     int64_t (*clock)(void)) {
    *automatic = (struct automatic){
        .composite = {.device.info = cpu->info,
                      .run = run,
                      .clock = clock,
                      .cpu = cpu,
                      .member_count = 1,
                      .members = {cpu}},
        .candidates = {.backends = backends,
                       .backend_count = backend_count,
                       .clock = clock,
                       .count = backend_count ? 0 : 1,
                       .devices = {cpu}},
    };
    automatic->composite.device.info.id = "auto";
}

void automatic_forget_gpus(struct automatic *automatic) {
    automatic->candidates.count = 1;
}
