/* Turns terms and branch conditions into the linear rows of coverage.h. */
#pragma once

#include "passes/footprint/coverage.h"
#include "passes/footprint/terms.h"

/* A row whose coefficients are still terms: of 64 bits, not varying, and null for 0. */
struct condition {
    uint16_t kind, width;
    uint32_t earlier;
    const struct term *coefficients[VARIABLE_COUNT + 1];
};

/* Conditions that must all hold. Lists share their tails. Null means that nothing will do. */
struct conditions {
    const struct condition *first;
    const struct conditions *rest;
    size_t count;
};

extern const struct conditions NO_CONDITIONS;

struct linearizer {
    struct terms *terms;
    struct intern_table conditions;
    /* The loop of each counter variable. A counter that is not here is not linear. */
    const struct loop *counted[MAX_COUNTERS];
    bool adopts_counters; /* it is given a free place instead */
    unsigned earlier;     /* for the conditions that are made */
    unsigned work;
};

/* Each gives conditions that are enough, or null if a term is not linear or they are too many. */
const struct conditions *linearize_offset(struct linearizer *linearizer, const struct term *offset,
                                          struct condition *row);
const struct conditions *require_truth(struct linearizer *linearizer, const struct term *condition,
                                       const struct conditions *list);
const struct conditions *require_both(struct linearizer *linearizer, const struct conditions *a,
                                      const struct conditions *b);
