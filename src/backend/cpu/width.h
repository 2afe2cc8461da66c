/* Chooses how many items a gang runs. */
#pragma once

#include "backend/cpu/gang/vectorize.h"
#include "backend/cpu/traversal.h"

struct gang_plan {
    struct gang_form main;
    /* For what is left of a row, and for the items on which the main gang guesses wrong. */
    bool has_tail;
    struct gang_form tail;
    bool has_scalar; /* as a rival to those two: see trial.h */
};

static inline bool plan_is_scalar(const struct gang_plan *plan) {
    return gang_width(plan->main) == 1;
}

struct gang_plan plan_gangs(struct unit *unit, const struct item *item,
                            const struct divergence *divergence, const struct cpu_target *target,
                            const struct memory_habits *habits);

/* The same width in fewer, longer parts, if the item moves only elements smaller than a word. */
struct gang_form join_parts(struct unit *unit, const struct item *item,
                            const struct divergence *divergence, const struct cpu_target *target,
                            struct gang_form form);

/* How many items lie along the lanes in one of the group layouts. */
unsigned group_row_length(const struct item *item);
