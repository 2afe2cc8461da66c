/* A queue is a stream with what its launches and copies need. Closed ones are kept for reuse.
 *
 * Waiting takes longer than a small copy or a very short launch does. So while a GPU has only one
 * queue, whose order then holds for everything, finishing leaves such work to linger. If the
 * program has been coming straight back with more, the stream even goes on holding it, for a longer
 * chain. */
#pragma once

#include "backend/cuda/gpu.h"
#include "backend/cuda/staging.h"

struct queue {
    struct gpu *gpu;
    struct queue *next, *next_idle;
    struct stream stream;
    device_address stopped; /* for ENTRY_STOPPED; 0 between launches */
    /* Kernels write straight to this pinned memory, so learning that none faulted takes no copy. */
    struct fault *fault;
    struct staging staging;

    bool must_wait;
    int launches_lingered; /* since one was waited for */
    int64_t held_since;    /* when finishing last left work unflushed, or 0 */
    int flushes_owed;      /* before it may do so again */
    struct {
        struct executable *executable; /* null unless the next wait is for this */
        float work;
        int64_t start;
    } timed;
};

weft_status gpu_queue_open(struct device *device, struct queue **queue);
void gpu_queue_close(struct queue *queue);
/* Before the function is unloaded. The context is current. */
void gpu_queues_forget(struct gpu *gpu, cu_function function);
/* Before the launch is issued. */
void gpu_queue_note_launch(struct queue *queue, const struct launch *launch);
weft_status gpu_queue_finish(struct queue *queue, struct fault *fault);
