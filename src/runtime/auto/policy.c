#include "runtime/auto/policy.h"

#include "base/numbers.h"

#include <math.h>

enum {
    TRIAL_LAUNCHES = 8,
    SPLIT_TRIAL_LAUNCHES = 12, /* its first shares are uneven */
    COLD_LAUNCHES = 4,         /* of those, in which a GPU uploads even what has not changed */
};

/* After its first, second or any later trial, an option waits for the next until other launches
 * have taken this many times what that would lose. */
static const float PATIENCE[] = {16, 64, 256};

/* A trial that has lost this many nanoseconds ends early, as does one that is this many times
 * slower than the incumbent when warm. */
static const float MOST_LOSS = 200e6F, HOPELESS_RATIO = 3;

static float time_of(const struct policy *policy, size_t option, float work) {
    return policy->estimates[option].typical * work;
}

static float cost_of(float time, const struct prospect *prospect) {
    return time + MAX(0, round_trip(prospect) - prospect->pull);
}

/* The cheapest option that has been timed, or else the one that looks cheapest. */
static size_t find_incumbent(const struct policy *policy, const struct prospect *prospects,
                             size_t count, float work) {
    size_t best = CPU_OPTION;
    float best_cost = INFINITY;
    bool best_is_timed = false;
    for (size_t i = 0; i < count; i++) {
        float time = time_of(policy, i, work);
        bool is_timed = time > 0;
        float cost = cost_of(is_timed ? time : prospects[i].least, &prospects[i]);
        if (prospects[i].is_open && (is_timed == best_is_timed ? cost < best_cost : is_timed)) {
            best = i;
            best_cost = cost;
            best_is_timed = is_timed;
        }
    }
    return best;
}

static int trial_length(const struct prospect *prospect) {
    return prospect->is_split ? SPLIT_TRIAL_LAUNCHES : TRIAL_LAUNCHES;
}

/* `time` and `cost` are the incumbent's. */
static bool deserves_trial(const struct estimate *estimate, const struct prospect *prospect,
                           float time, float cost, float work) {
    if (!(estimate->typical > 0))
        return cost_of(prospect->least, prospect) < cost ||
               (prospect->least < time &&
                estimate->idle * (time - prospect->least) >= round_trip(prospect));

    /* Even an option as fast as its rival loses something by being cold. */
    float rival = estimate->rival * work;
    float each = MAX(0, estimate->typical * work - rival) + rival / 2;
    float loss = MIN((float)trial_length(prospect) * each, MOST_LOSS + each) + round_trip(prospect);
    float patience = PATIENCE[MIN(MAX(estimate->trials, 1), COUNT_OF(PATIENCE)) - 1];
    return prospect->least < time && estimate->idle > 0 &&
           estimate->idle * rival >= patience * loss;
}

struct decision policy_decide(const struct policy *policy, const struct prospect *prospects,
                              size_t count, float work) {
    if (policy->launches_left && policy->trial < count && prospects[policy->trial].is_open)
        return (struct decision){.option = policy->trial, .against = policy->against};
    size_t incumbent = find_incumbent(policy, prospects, count, work);
    float time = time_of(policy, incumbent, work), cost = cost_of(time, &prospects[incumbent]);
    if (!(time > 0))
        return (struct decision){incumbent, TRIAL_LAUNCHES, 0, prospects[incumbent].first_uploads};
    for (size_t i = 0; i < count; i++)
        if (i != incumbent && prospects[i].is_open &&
            deserves_trial(&policy->estimates[i], &prospects[i], time, cost, work))
            return (struct decision){i, trial_length(&prospects[i]), time,
                                     prospects[i].first_uploads};
    return (struct decision){.option = incumbent, .against = time};
}

/* The lower one, of an even number. */
static float median(const float *values, size_t count) {
    float sorted[RECENT_LAUNCHES] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at && sorted[at - 1] > values[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[i];
    }
    return sorted[(count - 1) / 2];
}

static void add_time(struct estimate *estimate, float time) {
    estimate->recent[estimate->count++ % RECENT_LAUNCHES] = time;
    if (estimate->count == 2 * RECENT_LAUNCHES)
        estimate->count = RECENT_LAUNCHES;
    estimate->typical = median(estimate->recent, MIN(estimate->count, RECENT_LAUNCHES));
    estimate->idle = estimate->rival = 0;
}

static void start_trial(struct policy *policy, struct decision decision) {
    policy->estimates[decision.option].count = 0;
    policy->estimates[decision.option].trials++;
    policy->trial = decision.option;
    policy->launches_left = decision.trial_length;
    policy->cold_launches_left = decision.first_uploads > 0 ? COLD_LAUNCHES : 0;
    policy->first_uploads = decision.first_uploads;
    policy->against = decision.against;
    policy->loss = 0;
}

/* A kernel's first launches have no rival, and are cut short by their own length. */
static void continue_trial(struct policy *policy, float work, float nanoseconds) {
    struct estimate *own = &policy->estimates[policy->trial];
    float warm = own->typical * work - (policy->cold_launches_left ? policy->first_uploads : 0);
    bool is_hopeless =
        own->count > 1 && policy->against > 0 && warm > HOPELESS_RATIO * policy->against;
    policy->loss += nanoseconds - policy->against;
    policy->launches_left = is_hopeless || policy->loss > MOST_LOSS ? 0 : policy->launches_left - 1;
    if (policy->cold_launches_left == 1)
        own->count = 0; /* only the times that follow are typical */
    policy->cold_launches_left = MAX(policy->cold_launches_left - 1, 0);
}

bool policy_learn(struct policy *policy, struct decision decision, float work, float nanoseconds,
                  float weight) {
    struct estimate *own = &policy->estimates[decision.option];
    if (decision.trial_length)
        start_trial(policy, decision);
    add_time(own, nanoseconds / work);
    if (policy->launches_left && policy->trial == decision.option) {
        continue_trial(policy, work, nanoseconds);
        return false;
    }
    policy->launches_left = 0;
    for (struct estimate *other = policy->estimates; other < policy->estimates + MAX_OPTIONS;
         other++)
        if (other != own) {
            other->idle += weight;
            other->rival = MAX(other->rival, own->typical);
        }
    return true;
}
