/* Judges when a kernel is hot, and which of its steering values are stable.
 *
 * Each is judged on its own, by the time that launches have spent on its latest few values. So a
 * width stays stable beside an offset that changes, and so do two widths that take turns. */
#pragma once

#include "passes/variant.h"

enum { RECENT_VALUES = 4 };

struct recent_value {
    uint64_t value;
    int64_t nanoseconds;
    uint32_t launches;
    bool was_fixed;
};

/* Starts as all zeros, but for the first two. */
struct stability {
    unsigned count;          /* of steering values */
    int64_t hot_nanoseconds; /* the running time that is worth a compilation */
    int64_t nanoseconds;     /* since the last verdict */
    struct {
        struct recent_value recent[RECENT_VALUES]; /* the latest first */
        unsigned values_fixed;                     /* each doubles what the next must show */
    } steering[MAX_STEERING];
};

/* Adds time spent on a launch, or on a later piece of it. Returns whether a verdict is due. */
bool stability_note(struct stability *stability, const uint64_t *values, int64_t nanoseconds,
                    bool is_new_launch);

/* The stable ones among the latest values. */
struct fixed_values stability_verdict(struct stability *stability);
