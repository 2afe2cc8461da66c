/* A queue is a stream with what its launches and copies need. Closed ones are kept for reuse.
 *
 * Waiting takes longer than a small copy or a very short launch does. So while a GPU has only one
 * queue, whose order then holds for everything, finishing leaves such work to linger. */
#pragma once

#include "backend/cuda/gpu.h"
#include "backend/cuda/staging.h"

struct queue {
    struct gpu *gpu;
    struct queue *next_idle;
    cu_stream stream;
    device_address control; /* of a struct control; all zeros between launches, but for a fault */
    /* Kernels write straight to this host memory, so learning that none faulted takes no copy. */
    struct fault *fault;
    device_address fault_address;
    struct staging staging;

    bool must_wait;
    int launches_lingered; /* since one was waited for */
    struct {
        struct executable *executable; /* null unless the next wait is for this */
        float work;
        int64_t start;
    } timed;
};

weft_status gpu_queue_open(struct device *device, struct queue **queue);
void gpu_queue_close(struct queue *queue);
/* Before the launch is issued. */
void gpu_queue_note_launch(struct queue *queue, const struct launch *launch);
weft_status gpu_queue_finish(struct queue *queue, struct fault *fault);
