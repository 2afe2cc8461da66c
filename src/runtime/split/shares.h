/* Runs the shares of one launch at the same time, and merges what they write. */
#pragma once

#include "runtime/composite.h"
#include "runtime/plan.h"

struct share {
    struct device *device;
    struct box box;      /* not empty */
    int64_t nanoseconds; /* that it took, with its transfers; 0 if its device failed */
};

weft_status run_shares(const struct composite *split, struct plan *plan, struct share *shares,
                       size_t count, struct fault *fault);
