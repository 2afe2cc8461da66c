#include "backend/cuda/queue.h"

#include "backend/cuda/ptx/ptx.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static cu_result forget_fault(struct queue *queue) {
    queue->fault->raised = 0;
    return cu.set_bytes(queue->control, 0, sizeof(struct control), queue->stream);
}

static weft_status set_up(struct queue *queue) {
    const char *action = "make a queue";
    TRY(cu_status(cu.create_stream(&queue->stream, CU_STREAM_NON_BLOCKING), action));
    TRY(cu_status(cu.allocate(&queue->control, sizeof(struct control)), action));
    void *fault;
    TRY(cu_status(cu.allocate_pinned(&fault, sizeof(struct fault), CU_HOST_DEVICE_MAP), action));
    queue->fault = fault;
    TRY(cu_status(cu.map_pinned(&queue->fault_address, fault, 0), action));
    return cu_status(forget_fault(queue), action);
}

static void undo_set_up(const struct queue *queue) {
    if (queue->fault)
        cu.release_pinned(queue->fault);
    if (queue->control)
        cu.release(queue->control);
    if (queue->stream)
        cu.destroy_stream(queue->stream);
}

static weft_status create_queue(struct gpu *gpu, struct queue **created) {
    struct queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return fail_out_of_memory();
    queue->gpu = gpu;
    weft_status status = set_up(queue);
    if (status != WEFT_OK) {
        undo_set_up(queue);
        free(queue);
        return status;
    }
    *created = queue;
    return WEFT_OK;
}

weft_status gpu_queue_open(struct device *device, struct queue **queue) {
    struct gpu *gpu = gpu_of(device);
    pthread_mutex_lock(&gpu->lock);
    *queue = gpu->idle_queues;
    if (*queue)
        gpu->idle_queues = (*queue)->next_idle;
    pthread_mutex_unlock(&gpu->lock);
    if (*queue)
        return WEFT_OK;
    TRY(gpu_enter(gpu));
    return gpu_leave(create_queue(gpu, queue));
}

void gpu_queue_close(struct queue *queue) {
    struct gpu *gpu = queue->gpu;
    pthread_mutex_lock(&gpu->lock);
    queue->next_idle = gpu->idle_queues;
    gpu->idle_queues = queue;
    pthread_mutex_unlock(&gpu->lock);
}

static weft_status wait_and_take_fault(struct queue *queue, struct fault *fault) {
    TRY(cu_status(cu.wait_for_stream(queue->stream), "finish the launch"));
    if (!queue->fault->raised)
        return WEFT_OK;
    memcpy(fault, queue->fault, sizeof *fault);
    TRY(cu_status(forget_fault(queue), "recover from a fault"));
    return WEFT_ERROR_FAULT;
}

weft_status gpu_queue_finish(struct queue *queue, struct fault *fault) {
    TRY(gpu_enter(queue->gpu));
    return gpu_leave(wait_and_take_fault(queue, fault));
}
