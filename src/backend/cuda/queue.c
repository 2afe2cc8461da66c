#include "backend/cuda/queue.h"

#include "backend/cuda/launch.h"
#include "base/error.h"
#include "base/os/clock.h"

#include <stdlib.h>
#include <string.h>

enum { VERY_SHORT_NANOSECONDS = 100000, MOST_LINGERING_LAUNCHES = 64 };

static cu_result forget_fault(struct queue *queue) {
    queue->fault->raised = 0;
    return cu.set_bytes(queue->control, 0, sizeof(struct control), queue->stream);
}

static weft_status set_up(struct queue *queue) {
    const char *action = "make a queue";
    /* Nothing lingers once the count is 2, since gpu_queue_finish does these in reverse. */
    queue->gpu->queue_count++;
    TRY(cu_status(gpu_settle(queue->gpu), action));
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

void gpu_queue_note_launch(struct queue *queue, const struct launch *launch) {
    struct executable *executable = launch->executable;
    float work = (float)box_items(&launch->box) * (float)launch->pass_count;
    if (launch->may_linger && !executable->traits.can_fault && work <= executable->short_work &&
        queue->launches_lingered < MOST_LINGERING_LAUNCHES) {
        queue->launches_lingered++;
        return;
    }
    queue->must_wait = true;
    queue->timed = (__typeof__(queue->timed)){executable, work, clock_nanoseconds()};
}

/* The time may include that of the launches which lingered. */
static void learn_length(struct queue *queue) {
    struct executable *executable = queue->timed.executable;
    int64_t nanoseconds = clock_nanoseconds() - queue->timed.start;
    if (nanoseconds < VERY_SHORT_NANOSECONDS)
        executable->short_work = MAX(executable->short_work, queue->timed.work);
    else if (nanoseconds / (queue->launches_lingered + 1) > VERY_SHORT_NANOSECONDS &&
             queue->timed.work <= executable->short_work)
        executable->short_work = 0;
    queue->launches_lingered = 0;
}

static weft_status wait_and_take_fault(struct queue *queue, struct fault *fault) {
    cu_result result = cu.wait_for_stream(queue->stream);
    if (queue->timed.executable)
        learn_length(queue);
    queue->timed.executable = NULL;
    queue->must_wait = false;
    atomic_compare_exchange_strong(&queue->gpu->lingering, &(cu_stream){queue->stream}, NULL);
    TRY(cu_status(result, "finish the launch"));
    if (!queue->fault->raised)
        return WEFT_OK;
    memcpy(fault, queue->fault, sizeof *fault);
    TRY(cu_status(forget_fault(queue), "recover from a fault"));
    return WEFT_ERROR_FAULT;
}

weft_status gpu_queue_finish(struct queue *queue, struct fault *fault) {
    if (!queue->must_wait && queue->gpu->queue_count == 1) {
        queue->gpu->lingering = queue->stream;
        if (queue->gpu->queue_count == 1)
            return WEFT_OK;
    }
    TRY(gpu_enter(queue->gpu));
    return gpu_leave(wait_and_take_fault(queue, fault));
}
