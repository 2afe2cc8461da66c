#pragma once

#include "backend/cuda/ptx/ptx.h"
#include "backend/cuda/queue.h"

struct executable {
    cu_module module;
    cu_function entry;
    struct ptx_traits traits;
    _Atomic float short_work; /* the most items that it has been seen to finish very soon */
};

/* Gives the stream the passes, and may wait for all but the last few. The GPU's context is current.
 */
weft_status launch_passes(struct queue *queue, const struct launch *launch);
