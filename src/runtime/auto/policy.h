/* Picks among the options (the CPU, each GPU, and a split) for launches of one kernel and size.
 *
 * Most launches go to the incumbent, the option with the lowest cost. Any other gets a trial of a
 * few launches as soon as it could conceivably win, and again whenever enough launches have passed
 * to make the trial's loss small beside them. */
#pragma once

#include "runtime/composite.h"

enum { CPU_OPTION, MAX_OPTIONS = MAX_MEMBERS + 1, RECENT_LAUNCHES = 7 };

/* What is known of an option for one launch, beforehand. Times are in nanoseconds. */
struct prospect {
    bool is_open;
    bool is_split;
    float least;         /* that the launch could take there */
    float first_uploads; /* that its first few there may take on top */
    float move;          /* to bring the launch's buffers there */
    float pull;          /* what recent launches on those buffers would have saved there */
};

/* Times are in nanoseconds for each item and pass. */
struct estimate {
    float recent[RECENT_LAUNCHES];
    uint32_t count;  /* of launches timed since its last trial began */
    float typical;   /* the median of `recent`; 0 if unknown */
    float idle;      /* launches that have gone elsewhere since it last ran */
    float rival;     /* the longest typical time of the options that had them */
    uint32_t trials; /* so far */
};

struct policy {
    struct estimate estimates[MAX_OPTIONS];
    size_t trial; /* the option on trial, while there are launches left */
    int launches_left;
    int cold_launches_left; /* which may take `first_uploads` longer */
    float first_uploads;
    float loss, against; /* the trial's loss so far, beside a launch that takes `against` */
};

struct decision {
    size_t option;
    int trial_length;    /* if it is to start a trial */
    float against;       /* the time that the incumbent would take, or 0 if unknown */
    float first_uploads; /* the option's, if it is to start a trial */
};

/* `work` is the launch's items times its passes. The CPU's option is open. */
struct decision policy_decide(const struct policy *policy, const struct prospect *prospects,
                              size_t count, float work);

/* Takes the time of a decision's launch, which stands for `weight` launches. Returns whether it was
 * the incumbent's. */
bool policy_learn(struct policy *policy, struct decision decision, float work, float nanoseconds,
                  float weight);

/* The cost of a move counts twice, since the data is likely to be wanted back. */
static inline float round_trip(const struct prospect *prospect) {
    return 2 * prospect->move;
}
