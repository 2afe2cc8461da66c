/* How a launch's items are dealt to threads and blocks. */
#pragma once

#include "backend/backend.h"
#include "backend/cuda/ptx/ptx.h"
#include "backend/gpu/grid.h"

struct block_plan {
    struct block_shape shape;
    unsigned threads[3];
    int32_t items_in_thread;
    unsigned shared_bytes;
};

struct block_plan plan_blocks(const struct ptx_traits *traits, const struct launch *launch,
                              int multiprocessors);
