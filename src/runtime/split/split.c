/* After each launch, the shares for its kernel and size move toward those with which every device
 * would have finished at the same moment. */
#include "runtime/split/split.h"

#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/os/forks.h"
#include "runtime/execute.h"
#include "runtime/split/deal.h"
#include "runtime/split/shares.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ID_BYTES = 32 * MAX_MEMBERS };

static const double MOST_BORROWED_IMBALANCE = 16;

struct split {
    struct composite composite;
    struct split *next;
    bool is_fixed;
    uint32_t weights[MAX_MEMBERS];
    char id[ID_BYTES];
};

struct balance {
    struct record record;
    bool is_known;
    double weights[MAX_MEMBERS];
};

/* ---- Balancing ---- */

static struct balance *find_balance(const struct composite *split, const struct plan *plan) {
    return (struct balance *)history_find(plan, split, sizeof(struct balance));
}

static bool read_balance(struct balance *balance, double *weights) {
    if (!balance)
        return false;
    lock_take(&balance->record.lock);
    bool is_known = balance->is_known;
    if (is_known)
        memcpy(weights, balance->weights, sizeof balance->weights);
    lock_release(&balance->record.lock);
    return is_known;
}

static void write_balance(struct balance *balance, const double *weights) {
    lock_take(&balance->record.lock);
    balance->is_known = true;
    memcpy(balance->weights, weights, sizeof balance->weights);
    lock_release(&balance->record.lock);
}

/* A device that was useless at another size may not be at this one, and would take many launches
 * to climb back from nothing. */
static void borrow_balance(const struct plan *plan, const struct balance *balance, size_t count,
                           double *weights) {
    read_balance((struct balance *)history_nearest(plan, &balance->record), weights);
    double heaviest = 0;
    for (size_t i = 0; i < count; i++)
        heaviest = MAX(heaviest, weights[i]);
    for (size_t i = 0; i < count; i++)
        weights[i] = MAX(weights[i], heaviest / MOST_BORROWED_IMBALANCE);
}

/* Known shares go only half way, since times are noisy and items may differ in cost. */
static void rebalance(struct balance *balance, bool was_known, const struct share *shares,
                      size_t count) {
    double weights[MAX_MEMBERS] = {0};
    for (size_t i = 0; i < count; i++) {
        double time = (double)shares[i].nanoseconds;
        if (!shares[i].nanoseconds)
            return;
        weights[i] = (double)box_items(&shares[i].box) / (was_known ? sqrt(time) : time);
    }
    write_balance(balance, weights);
}

void split_suggest(struct composite *split, const struct plan *plan, const float *speeds) {
    struct balance *balance = find_balance(split, plan);
    double weights[MAX_MEMBERS] = {0};
    for (size_t i = 0; i < split->member_count; i++)
        weights[i] = speeds[i];
    if (balance)
        write_balance(balance, weights);
}

/* ---- Launching ---- */

const char *split_obstacle(const struct plan *plan) {
    if (plan->request->kernel->image.format_count)
        return "it prints, and one device collects its output";
    for (size_t i = 0; i < plan->array_count; i++)
        if (bits_has(plan->request->kernel->prepared.traits.atomic, plan->arrays[i].parameter))
            return "it uses atomics on global memory, which devices do not share";
    if (groups_to_deal(&plan->launch.geometry, &plan->launch.box) < 2)
        return "its range is a single group";
    return NULL;
}

/* Returns how many shares are not empty. */
static size_t deal_shares(const struct split *split, const struct plan *plan, const double *weights,
                          struct share *shares) {
    const struct composite *composite = &split->composite;
    struct box parts[MAX_MEMBERS];
    deal(&plan->launch.geometry, &plan->launch.box, weights, composite->member_count,
         split->is_fixed, parts);
    size_t count = 0;
    for (size_t i = 0; i < composite->member_count; i++)
        if (box_items(&parts[i]))
            shares[count++] = (struct share){composite->members[i], parts[i], 0};
    return count;
}

static weft_status run_and_log(struct split *split, struct plan *plan, struct share *shares,
                               size_t count, struct fault *fault) {
    if (count == 1)
        return execute_on(plan, shares[0].device, fault);
    weft_status status = run_shares(&split->composite, plan, shares, count, fault);
    plan->device = &split->composite.device;
    for (size_t i = 0; i < count; i++)
        if (shares[i].nanoseconds)
            log_line("%s on %s: %s ran %" PRId64 " of %" PRId64 " items in %.3f ms",
                     plan->request->kernel->image.name, split->id, shares[i].device->info.id,
                     box_items(&shares[i].box), box_items(&plan->launch.box),
                     (double)shares[i].nanoseconds / 1e6);
    return status;
}

static weft_status run_whole(const struct split *split, struct plan *plan, const char *obstacle,
                             struct fault *fault) {
    size_t heaviest = 0;
    for (size_t i = 1; i < split->composite.member_count; i++)
        if (split->weights[i] > split->weights[heaviest])
            heaviest = i;
    struct device *device = split->composite.members[heaviest];
    log_line("%s cannot be split, and runs whole on %s: %s", plan->request->kernel->image.name,
             device->info.id, obstacle);
    return execute_on(plan, device, fault);
}

static weft_status run(struct composite *composite, struct plan *plan, struct fault *fault) {
    struct split *split = (struct split *)composite;
    const char *obstacle = split_obstacle(plan);
    if (obstacle)
        return run_whole(split, plan, obstacle, fault);

    double weights[MAX_MEMBERS];
    for (size_t i = 0; i < MAX_MEMBERS; i++)
        weights[i] = split->weights[i];
    struct balance *balance = split->is_fixed ? NULL : find_balance(composite, plan);
    bool is_known = read_balance(balance, weights);
    if (balance && !is_known)
        borrow_balance(plan, balance, composite->member_count, weights);

    struct share shares[MAX_MEMBERS];
    size_t count = deal_shares(split, plan, weights, shares);
    TRY(run_and_log(split, plan, shares, count, fault));
    if (balance && count == composite->member_count)
        rebalance(balance, is_known, shares, count);
    return WEFT_OK;
}

/* ---- The device ---- */

static void describe(struct split *split) {
    weft_device_info *info = &split->composite.device.info;
    *info = (weft_device_info){.id = split->id, .name = split->id, .memory_bytes = UINT64_MAX};
    size_t length = 0;
    for (size_t i = 0; i < split->composite.member_count; i++) {
        const weft_device_info *member = &split->composite.members[i]->info;
        length +=
            snprintf(split->id + length, ID_BYTES - length, "%s%.16s", i ? "+" : "", member->id);
        if (split->is_fixed)
            length +=
                snprintf(split->id + length, ID_BYTES - length, "=%" PRIu32, split->weights[i]);
        info->is_gpu |= member->is_gpu;
        info->compute_units += member->compute_units;
        info->memory_bytes = MIN(info->memory_bytes, member->memory_bytes);
    }
}

static bool same_split(const struct split *a, const struct split *b) {
    return memcmp((const void *)a->composite.members, (const void *)b->composite.members,
                  sizeof a->composite.members) == 0 &&
           memcmp(a->weights, b->weights, sizeof a->weights) == 0 && a->is_fixed == b->is_fixed &&
           a->composite.clock == b->composite.clock;
}

weft_status split_find(struct device *cpu, struct device *const *members, const uint32_t *weights,
                       size_t count, int64_t (*clock)(void), struct device **device) {
    static struct split *known;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct split wanted = {
        .composite = {.run = run, .clock = clock, .cpu = cpu, .member_count = count},
        .is_fixed = weights != NULL};
    for (size_t i = 0; i < count; i++) {
        wanted.composite.members[i] = members[i];
        wanted.weights[i] = weights ? weights[i] : 1;
    }
    lock_take(&lock);
    struct split *split = known;
    while (split && !same_split(split, &wanted))
        split = split->next;
    if (!split) {
        split = malloc(sizeof *split);
        if (split) {
            *split = wanted;
            split->next = known;
            describe(split);
            known = split;
        }
    }
    lock_release(&lock);
    if (!split)
        return fail_out_of_memory();
    *device = &split->composite.device;
    return WEFT_OK;
}
