/* The SPMD vectorizer. From the item function it makes a gang: a function that runs many items at
 * once, one in each lane. */
#pragma once

#include "analysis/divergence.h"
#include "backend/cpu/item/item.h"
#include "backend/cpu/target.h"

enum {
    MAX_PARTS = 4,        /* unless a loop leaps through memory: see width.c */
    MAX_GROUP_PARTS = 64, /* where one gang is a whole group */
    MAX_PART_LANES = 64,
};

/* A gang is several registers wide, so that the parts hide each other's latency. */
struct gang_form {
    unsigned lanes; /* in a part: a power of two, and 1 only if nothing is varying */
    unsigned parts;
    bool masked;   /* only the first ITEM_ACTIVE lanes have items */
    bool is_group; /* a whole one, whose lanes go in step and so need no barriers */
};

static const struct gang_form SCALAR_FORM = {.lanes = 1, .parts = 1};

static inline unsigned gang_width(struct gang_form form) {
    return form.lanes * form.parts;
}

/* Whether the lanes must take turns at an atomic, rather than be combined into one. */
bool atomic_goes_by_lane(const struct divergence *divergence, LLVMValueRef call);

enum { GANG_GUESSED_WRONG = 1 };

/* The gang takes the item's parameters. It returns 0; or -1 - lane for a lane that has faulted,
 * leaving the site, index and length in the task; or GANG_GUESSED_WRONG, having changed nothing.
 * Its barriers are still calls. */
LLVMValueRef vectorize_item(struct unit *unit, const struct item *item,
                            const struct divergence *divergence, const struct cpu_target *target,
                            struct gang_form form);
