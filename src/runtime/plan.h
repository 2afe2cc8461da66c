/* What a launch asks for, checked and worked out with no regard to the device, and then filled in
 * for one. */
#pragma once

#include "runtime/launch.h"

/* Bytes of an owner: a buffer, a movable array, or (for null) the process's address space. */
struct place {
    const void *owner;
    uint64_t begin, end;
};

/* An argument in global memory that is not null. */
struct bound_array {
    uint16_t parameter, slot;
    bool written;
    bool on_host; /* its contents are in the host array, rather than in a buffer's storage */
    struct host_array host;
    weft_buffer *buffer; /* in explicit mode */
    struct place place;
};

struct plan {
    const struct launch_request *request;
    struct device *device;
    struct specializer *specializer; /* that learns from the launch on that device, or null */
    struct launch launch;            /* at first of the whole range and every pass */
    struct variant variant;          /* what the whole launch allows */
    bool has_effects; /* the user's data may have changed, so it cannot start again */
    size_t array_count;
    /* An array's address is only a mark that it is not null, until a device gives it one. */
    uint64_t slots[MAX_SLOTS];
    struct bound_array arrays[MAX_PARAMETERS];
};

weft_status plan_launch(const struct launch_request *request, struct plan *plan);

/* The items of its box, times its passes. */
static inline float plan_work(const struct plan *plan) {
    return (float)box_items(&plan->launch.box) * (float)plan->launch.pass_count;
}

/* The footprint of its passes over a box, for each parameter. */
void plan_find_uses_of(const struct plan *plan, struct box box, struct buffer_use *uses);

static inline void plan_find_uses(const struct plan *plan, struct buffer_use *uses) {
    plan_find_uses_of(plan, plan->launch.box, uses);
}

/* Turns the marks of local arrays into their offsets. */
void plan_place_local_arrays(struct plan *plan);
