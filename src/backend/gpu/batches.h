/* Passes go to a device in batches. Between two batches the host waits, and looks for a fault or a
 * cancellation; within one, the kernels that follow a fault return at once. */
#pragma once

#include "backend/backend.h"

struct batcher {
    weft_status (*issue)(void *context, int32_t first_pass, int32_t count);
    /* Waits for what was issued. It leaves a fault for the queue's `finish` to report. */
    weft_status (*wait)(void *context, bool *has_faulted);
    void *context;
    int32_t multiple; /* a batch of at least this many passes is best a multiple of it */
};

/* Issues the launch's passes, and waits for all but the last batch. */
weft_status run_batches(const struct launch *launch, const struct batcher *batcher);
