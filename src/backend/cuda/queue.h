/* A queue is a stream with what its launches and copies need. Closed ones are kept for reuse. */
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
};

weft_status gpu_queue_open(struct device *device, struct queue **queue);
void gpu_queue_close(struct queue *queue);
weft_status gpu_queue_finish(struct queue *queue, struct fault *fault);
