#pragma once

#include "backend/cuda/queue.h"

struct executable {
    cu_module module;
    cu_function entry;
    bool block_is_group, threads_stride;
};

/* Queues the passes, and may wait for all but the last few. The GPU's context is current. */
weft_status launch_passes(struct queue *queue, const struct launch *launch);
