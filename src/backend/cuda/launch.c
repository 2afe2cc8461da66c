/* Turns a launch into a call for each of its passes and grids. */
#include "backend/cuda/launch.h"

#include "backend/cuda/blocks.h"
#include "backend/gpu/batches.h"
#include "base/error.h"

#include <string.h>

struct run {
    struct queue *queue;
    const struct launch *launch;
    struct block_shape shape;
    struct call call;
};

static void start_run(struct run *run, struct queue *queue, const struct launch *launch) {
    struct block_plan blocks =
        plan_blocks(&launch->executable->traits, launch, queue->gpu->device.info.compute_units);
    run->queue = queue;
    run->launch = launch;
    run->shape = blocks.shape;

    struct call *call = &run->call;
    call->function = launch->executable->entry;
    memcpy(call->block, blocks.threads, sizeof blocks.threads);
    call->shared_bytes = blocks.shared_bytes;
    call->word_count = ENTRY_SLOTS + launch->slot_count;
    call->words[ENTRY_STOPPED] = queue->stopped;
    call->words[ENTRY_FAULT] = (uintptr_t)queue->fault;
    call->words[ENTRY_ITEMS] = (uint32_t)blocks.items_in_thread;
    for (int d = 0; d < 3; d++) {
        call->words[ENTRY_SIZE + d] = (uint32_t)launch->geometry.size[d];
        call->words[ENTRY_ORIGIN + d] = (uint32_t)launch->geometry.origin[d];
    }
    for (uint32_t i = 0; i < launch->slot_count; i++)
        call->words[ENTRY_SLOTS + i] = launch->slots[i];
}

static weft_status issue_passes(void *context, int32_t first, int32_t count) {
    struct run *run = context;
    struct call *call = &run->call;
    const struct box *box = &run->launch->box;
    for (int32_t i = 0; i < count; i++) {
        call->words[ENTRY_PASS] = (uint32_t)(first + i);
        struct grid grid = first_grid(box, run->shape);
        do {
            for (int d = 0; d < 3; d++) {
                call->words[ENTRY_BEGIN + d] = (uint32_t)grid.box.begin[d];
                call->words[ENTRY_END + d] = (uint32_t)grid.box.end[d];
                call->grid[d] = grid.blocks[d];
            }
            TRY(cu_status(stream_call(&run->queue->stream, call), "launch the kernel"));
        } while (next_grid(box, run->shape, &grid));
    }
    return WEFT_OK;
}

static weft_status wait_for_batch(void *context, bool *has_faulted) {
    const struct run *run = context;
    TRY(cu_status(stream_wait(&run->queue->stream), "finish a pass"));
    *has_faulted = run->queue->fault->raised;
    return WEFT_OK;
}

weft_status launch_passes(struct queue *queue, const struct launch *launch) {
    struct run run;
    start_run(&run, queue, launch);
    return run_batches(launch,
                       &(struct batcher){issue_passes, wait_for_batch, &run, MOST_CALLS_IN_CHAIN});
}
