/* A range of a few heavy items, such as one for each part of an array, makes too few gangs to
 * occupy the threads or to hold a bout. Its items may instead be dealt out singly, to scalar code.
 * That changes how many threads work, so here whole launches take turns in the trial. */
#pragma once

#include "backend/cpu/run/trial.h"

struct few_items {
    struct trial trial;             /* WAY_SCALAR stands for singly, and WAY_VECTOR for as usual */
    _Atomic float leaders_pace;     /* for a gang, in a launch that awaits its rival; or 0 */
    _Atomic float cell_nanoseconds; /* as the executable's, for single items */
    _Atomic bool has_run;
};

/* One launch. */
struct turn {
    bool is_timed, is_guess, is_rival, goes_singly;
    int64_t start, work; /* in gangs and passes */
    struct bout bout;
};

/* Left as zeros, it never deals singly. */
void few_items_begin(struct few_items *few, const struct trial *of_chunks);
struct turn begin_turn(struct few_items *few, int64_t gangs, int32_t passes);
void end_turn(struct few_items *few, struct turn *turn);
