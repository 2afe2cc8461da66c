#include "runtime/auto/prospects.h"

#include "base/numbers.h"
#include "runtime/auto/streak.h"
#include "runtime/memory/holds.h"
#include "runtime/split/deal.h"
#include "runtime/split/split.h"

#include <math.h>

enum { LEAST_LANES = 4 };

/* The best that a GPU does, in nanoseconds and bytes for each. */
static const float LAUNCH_TIME = 8000, PASS_TIME = 1000, BEST_BUS_SPEED = 55;
/* An input that has not changed is only compared (docs/cuda.md), by the CPU's threads, at best at
 * this speed for each. Until then it is uploaded, at worst at this one. */
static const float BEST_COMPARING_SPEED = 25, WORST_UPLOAD_SPEED = 5;
/* How often at best a GPU starts a launch from its queue. */
static const float QUEUED_LAUNCH_TIME = 2000;
/* A buffer's move also allocates and faults in its new storage. */
static const float MOVE_TIME = 10000, MOVE_SPEED = 10;
/* A split falls short of its members' joint speed, and has threads to wake. */
static const float SPLIT_EFFICIENCY = 0.9F, SPLIT_TIME = 50000;

static uint64_t length_of(struct extent extent) {
    return extent.end > extent.begin ? extent.end - extent.begin : 0;
}

bool fits_in_lanes(const struct plan *plan, const struct device *cpu) {
    return box_items(&plan->launch.box) <= (int64_t)cpu->info.compute_units * LEAST_LANES;
}

struct gpu_times least_times_on_gpu(const struct plan *plan, const struct device *cpu) {
    struct buffer_use uses[MAX_PARAMETERS];
    plan_find_uses(plan, uses);
    float read = 0, written = 0;
    for (const struct bound_array *a = plan->arrays; a < plan->arrays + plan->array_count; a++)
        if (!a->buffer && !bits_has(plan->variant.aliased, a->parameter)) {
            read += (float)length_of(uses[a->parameter].may_read);
            written += (float)length_of(uses[a->parameter].may_write);
        }
    float rest =
        LAUNCH_TIME + PASS_TIME * (float)(plan->launch.pass_count - 1) + written / BEST_BUS_SPEED;
    float comparing_speed = BEST_COMPARING_SPEED * (float)cpu->info.compute_units;
    return (struct gpu_times){
        .with_new_inputs = rest + read / BEST_BUS_SPEED,
        .with_same_inputs = rest + read / fmaxf(comparing_speed, BEST_BUS_SPEED),
        .first_uploads = read / WORST_UPLOAD_SPEED,
    };
}

/* In a queue, an empty kernel would take as long as a pass. The rest of its time is waiting. */
float time_if_queued(float until_return, float until_end, float of_empty_kernel) {
    float waiting = fmaxf(0, of_empty_kernel - PASS_TIME);
    float queued = fmaxf(until_return, fmaxf(until_end - waiting, QUEUED_LAUNCH_TIME));
    return queued + (until_end - queued) * streak_share_of_wait();
}

static bool might_be_queued(const struct plan *plan) {
    for (const struct bound_array *a = plan->arrays; a < plan->arrays + plan->array_count; a++)
        if (!a->buffer && a->written)
            return false;
    return plan->launch.may_linger;
}

static uint64_t length_in_both(struct extent a, struct extent b) {
    return length_of((struct extent){MAX(a.begin, b.begin), MIN(a.end, b.end)});
}

/* Between passes, a split's devices exchange what one may have written and another may touch. */
static float least_time_of_exchanges(const struct plan *plan) {
    const struct launch *launch = &plan->launch;
    if (launch->pass_count == 1)
        return 0;
    struct buffer_use halves[2][MAX_PARAMETERS];
    for (int i = 0; i < 2; i++)
        plan_find_uses_of(plan, slice_box(&launch->geometry, &launch->box, i, i + 1, 2), halves[i]);
    uint64_t bytes = 0;
    for (const struct bound_array *a = plan->arrays; a < plan->arrays + plan->array_count; a++)
        for (int i = 0; i < 2; i++) {
            struct extent written = halves[i][a->parameter].may_write;
            const struct buffer_use *other = &halves[1 - i][a->parameter];
            bytes += MAX(length_in_both(written, other->may_read),
                         length_in_both(written, other->may_write));
        }
    float each = bytes ? 2 * LAUNCH_TIME + (float)bytes / BEST_BUS_SPEED : 0;
    return each * (float)(launch->pass_count - 1);
}

/* Infinite until every member has been timed. */
static float least_time_on_split(const struct plan *plan, const struct policy *policy,
                                 size_t member_count) {
    float speed = 0;
    for (size_t i = 0; i < member_count; i++) {
        if (!(policy->estimates[i].typical > 0))
            return INFINITY;
        speed += 1 / policy->estimates[i].typical;
    }
    return SPLIT_TIME + plan_work(plan) / speed / SPLIT_EFFICIENCY + least_time_of_exchanges(plan);
}

/* The largest buffer keeps the pulls for all of a launch's. Null if there is none. */
static _Atomic float *pulls_of(const struct plan *plan) {
    const struct bound_array *largest = NULL;
    for (const struct bound_array *a = plan->arrays; a < plan->arrays + plan->array_count; a++)
        if (a->buffer &&
            (!largest || a->place.end - a->place.begin > largest->place.end - largest->place.begin))
            largest = a;
    return largest ? buffer_pulls(largest->buffer) : NULL;
}

void assess(const struct plan *plan, struct device *const *devices, size_t count,
            const struct policy *policy, struct prospect *prospects) {
    const _Atomic float *pulls = pulls_of(plan);
    struct gpu_times gpu =
        count > 1 ? least_times_on_gpu(plan, devices[CPU_OPTION]) : (struct gpu_times){0};
    float least_on_gpu = gpu.with_same_inputs;
    if (count > 1 && might_be_queued(plan))
        least_on_gpu = time_if_queued(0, least_on_gpu, LAUNCH_TIME);
    if (fits_in_lanes(plan, devices[CPU_OPTION]))
        least_on_gpu = MAX(least_on_gpu, policy->estimates[CPU_OPTION].typical * plan_work(plan));
    for (size_t i = 0; i < count; i++) {
        const struct composite *split = composite_of(devices[i]);
        uint64_t bytes = split ? bytes_to_hold(plan, split->members, split->member_count)
                               : bytes_to_hold(plan, &devices[i], 1);
        prospects[i] = (struct prospect){
            .is_open = !split || !split_obstacle(plan),
            .is_split = split != NULL,
            .least = i == CPU_OPTION ? 0 : least_on_gpu,
            .first_uploads = i == CPU_OPTION ? 0 : gpu.first_uploads,
            .move = bytes ? MOVE_TIME + (float)bytes / MOVE_SPEED : 0,
            .pull = pulls ? atomic_load_explicit(&pulls[i], memory_order_relaxed) : 0,
        };
        if (split && prospects[i].is_open)
            prospects[i].least = least_time_on_split(plan, policy, split->member_count);
    }
}

void update_pulls(const struct plan *plan, const struct policy *policy, size_t incumbent,
                  const struct prospect *prospects, size_t count, float weight) {
    _Atomic float *pulls = pulls_of(plan);
    float work = plan_work(plan), time = policy->estimates[incumbent].typical * work;
    for (size_t i = 0; pulls && i < count; i++) {
        float there = policy->estimates[i].typical * work;
        float saving = there > 0 ? time - there : MIN(0, time - prospects[i].least);
        float pull = i == incumbent ? 0 : prospects[i].pull + weight * saving;
        atomic_store_explicit(&pulls[i], fmaxf(0, fminf(pull, round_trip(&prospects[i]))),
                              memory_order_relaxed);
    }
}
