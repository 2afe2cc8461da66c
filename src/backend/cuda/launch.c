/* Queues a launch's passes, as single calls or as replays of a graph. */
#include "backend/cuda/launch.h"

#include "backend/cuda/blocks.h"
#include "backend/gpu/batches.h"
#include "base/error.h"

#include <string.h>

enum { GRAPH_PASSES = 32, PASSES_WORTH_A_GRAPH = 256 };

struct run {
    struct queue *queue;
    const struct launch *launch;
    struct block_shape shape;
    struct cu_kernel_call call;
    cu_replay graph;                           /* of GRAPH_PASSES passes, or null */
    int32_t numbers[ENTRY_SLOTS];              /* the entry's, from ENTRY_PASS on */
    void *parameters[ENTRY_SLOTS + MAX_SLOTS]; /* where each is */
};

static void start_run(struct run *run, struct queue *queue, const struct launch *launch) {
    run->queue = queue;
    run->launch = launch;
    run->graph = NULL;
    struct block_plan blocks =
        plan_blocks(&launch->executable->traits, launch, queue->gpu->device.info.compute_units);
    run->shape = blocks.shape;
    run->call = (struct cu_kernel_call){.function = launch->executable->entry,
                                        .shared_bytes = blocks.shared_bytes,
                                        .parameters = run->parameters};
    memcpy(run->call.block, blocks.threads, sizeof blocks.threads);
    run->numbers[ENTRY_ITEMS] = blocks.items_in_thread;
    for (int d = 0; d < 3; d++) {
        run->numbers[ENTRY_SIZE + d] = launch->geometry.size[d];
        run->numbers[ENTRY_ORIGIN + d] = launch->geometry.origin[d];
    }
    run->parameters[ENTRY_CONTROL] = &queue->control;
    run->parameters[ENTRY_FAULT] = &queue->fault_address;
    for (int i = ENTRY_PASS; i < ENTRY_SLOTS; i++)
        run->parameters[i] = &run->numbers[i];
    for (uint32_t i = 0; i < launch->slot_count; i++)
        run->parameters[ENTRY_SLOTS + i] = &launch->slots[i];
}

/* Where kernel calls go: to the end of a graph if there is one, or else to the stream. */
struct recording {
    cu_graph graph;
    cu_node last;
};

static cu_result issue_call(const struct run *run, struct recording *recording) {
    const struct cu_kernel_call *call = &run->call;
    if (!recording)
        return cu.launch(call->function, call->grid[0], call->grid[1], call->grid[2],
                         call->block[0], call->block[1], call->block[2], call->shared_bytes,
                         run->queue->stream, call->parameters, NULL);
    cu_node after = recording->last;
    return cu.add_kernel_node(&recording->last, recording->graph, after ? &after : NULL,
                              after ? 1 : 0, call);
}

static cu_result issue_passes(struct run *run, int32_t first, int32_t count,
                              struct recording *recording) {
    const struct box *box = &run->launch->box;
    for (int32_t i = 0; i < count; i++) {
        run->numbers[ENTRY_PASS] = first + i;
        struct grid grid = first_grid(box, run->shape);
        do {
            for (int d = 0; d < 3; d++) {
                run->numbers[ENTRY_BEGIN + d] = grid.box.begin[d];
                run->numbers[ENTRY_END + d] = grid.box.end[d];
                run->call.grid[d] = grid.blocks[d];
            }
            CU_TRY(issue_call(run, recording));
        } while (next_grid(box, run->shape, &grid));
    }
    return CU_SUCCESS;
}

static cu_result record_graph(struct run *run) {
    struct recording recording = {0};
    CU_TRY(cu.create_graph(&recording.graph, 0));
    cu_result result = issue_passes(run, 0, GRAPH_PASSES, &recording);
    if (result == CU_SUCCESS)
        result = cu.create_replay(&run->graph, recording.graph, 0);
    cu.destroy_graph(recording.graph);
    return result;
}

static cu_result set_pass_base(const struct queue *queue, int32_t pass) {
    return cu.set_words(queue->control + offsetof(struct control, pass_base), (unsigned)pass, 1,
                        queue->stream);
}

static cu_result replay_passes(struct run *run, int32_t first, int32_t count) {
    if (!run->graph)
        CU_TRY(record_graph(run));
    cu_result result = CU_SUCCESS;
    for (int32_t done = 0; done < count && result == CU_SUCCESS; done += GRAPH_PASSES) {
        result = set_pass_base(run->queue, first + done);
        if (result == CU_SUCCESS)
            result = cu.launch_replay(run->graph, run->queue->stream);
    }
    CU_TRY(set_pass_base(run->queue, 0));
    return result;
}

static cu_result issue_batch(struct run *run, int32_t first, int32_t count) {
    int32_t singles = run->launch->pass_count < PASSES_WORTH_A_GRAPH ? count : count % GRAPH_PASSES;
    CU_TRY(issue_passes(run, first, singles, NULL));
    return singles < count ? replay_passes(run, first + singles, count - singles) : CU_SUCCESS;
}

static weft_status launch_batch(void *run, int32_t first, int32_t count) {
    return cu_status(issue_batch(run, first, count), "launch the kernel");
}

static weft_status wait_for_batch(void *context, bool *has_faulted) {
    const struct run *run = context;
    TRY(cu_status(cu.wait_for_stream(run->queue->stream), "finish a pass"));
    *has_faulted = run->queue->fault->raised;
    return WEFT_OK;
}

weft_status launch_passes(struct queue *queue, const struct launch *launch) {
    struct run run;
    start_run(&run, queue, launch);
    weft_status status =
        run_batches(launch, &(struct batcher){launch_batch, wait_for_batch, &run, GRAPH_PASSES});
    if (run.graph)
        cu.destroy_replay(run.graph); /* the driver keeps it until it has run */
    return status;
}
