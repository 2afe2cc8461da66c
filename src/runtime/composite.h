/* A device that stands for others and has no back end of its own: `auto`, or a split. */
#pragma once

#include "backend/backend.h"

enum { MAX_MEMBERS = 9 }; /* a CPU and eight GPUs */

struct plan;

struct composite {
    struct device device;
    /* Leaves in the plan the device that ran it. */
    weft_status (*run)(struct composite *, struct plan *, struct fault *);
    int64_t (*clock)(void); /* in nanoseconds */
    struct device *cpu;     /* where buffers start, and where failed work is redone */
    size_t member_count;    /* those that a first launch uses */
    struct device *members[MAX_MEMBERS];
};

/* Null for a real device. */
static inline struct composite *composite_of(struct device *device) {
    return device->backend ? NULL : (struct composite *)device;
}
