#include "backend/cuda/queue.h"

#include "backend/cuda/launch.h"
#include "base/error.h"
#include "base/os/clock.h"

#include <stdlib.h>
#include <string.h>

enum {
    VERY_SHORT_NANOSECONDS = 100000,
    MOST_LINGERING_LAUNCHES = 64,
    /* Work that is held for longer might have run meanwhile, so holding stops for a while. */
    MOST_HOLDING_NANOSECONDS = 10000,
    FLUSHES_FOR_A_DELAY = 128,
};

static cu_result forget_fault(struct queue *queue) {
    queue->fault->raised = 0;
    return stream_clear(&queue->stream, queue->stopped, sizeof(int32_t));
}

static cu_result set_up(struct queue *queue) {
    CU_TRY(stream_create(&queue->stream));
    /* Nothing lingers once the count is 2, since gpu_queue_finish does these in reverse. */
    queue->gpu->queue_count++;
    CU_TRY(gpu_settle(queue->gpu));
    CU_TRY(cu.allocate(&queue->stopped, sizeof(int32_t)));
    void *fault;
    CU_TRY(cu.allocate_pinned(&fault, sizeof(struct fault), 0));
    queue->fault = fault;
    return forget_fault(queue);
}

static void undo_set_up(struct queue *queue) {
    if (queue->fault)
        cu.release_pinned(queue->fault);
    if (queue->stopped)
        cu.release(queue->stopped);
    stream_destroy(&queue->stream);
}

static weft_status create_queue(struct gpu *gpu, struct queue **created) {
    struct queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return fail_out_of_memory();
    queue->gpu = gpu;
    weft_status status = cu_status(set_up(queue), "make a queue");
    if (status != WEFT_OK) {
        undo_set_up(queue);
        free(queue);
        return status;
    }
    pthread_mutex_lock(&gpu->lock);
    queue->next = gpu->queues;
    gpu->queues = queue;
    pthread_mutex_unlock(&gpu->lock);
    *created = queue;
    return WEFT_OK;
}

/* Work that has been settled meanwhile was not delayed. */
static void note_return(struct queue *queue) {
    if (queue->held_since && clock_nanoseconds() - queue->held_since > MOST_HOLDING_NANOSECONDS &&
        stream_holds_calls(&queue->stream))
        queue->flushes_owed = FLUSHES_FOR_A_DELAY;
    queue->held_since = 0;
}

weft_status gpu_queue_open(struct device *device, struct queue **queue) {
    struct gpu *gpu = gpu_of(device);
    pthread_mutex_lock(&gpu->lock);
    *queue = gpu->idle_queues;
    if (*queue)
        gpu->idle_queues = (*queue)->next_idle;
    pthread_mutex_unlock(&gpu->lock);
    if (*queue) {
        note_return(*queue);
        return WEFT_OK;
    }
    TRY(gpu_enter(gpu));
    return gpu_leave(create_queue(gpu, queue));
}

/* The next user may free or overwrite the memory in which a fetch lands. */
static void drop_fetches(struct queue *queue) {
    bool enters =
        fetches_are_under_way(&queue->staging.fetches) && gpu_enter(queue->gpu) == WEFT_OK;
    fetches_drop(&queue->staging.fetches, &queue->stream);
    if (enters)
        gpu_leave(WEFT_OK);
}

void gpu_queue_close(struct queue *queue) {
    struct gpu *gpu = queue->gpu;
    drop_fetches(queue);
    pthread_mutex_lock(&gpu->lock);
    queue->next_idle = gpu->idle_queues;
    gpu->idle_queues = queue;
    pthread_mutex_unlock(&gpu->lock);
}

void gpu_queues_forget(struct gpu *gpu, cu_function function) {
    pthread_mutex_lock(&gpu->lock);
    struct queue *first = gpu->queues;
    pthread_mutex_unlock(&gpu->lock);
    for (struct queue *queue = first; queue; queue = queue->next)
        stream_forget(&queue->stream, function);
}

void gpu_queue_note_launch(struct queue *queue, const struct launch *launch) {
    struct executable *executable = launch->executable;
    float work = (float)box_items(&launch->box) * (float)launch->pass_count;
    if (launch->may_linger && !executable->traits.can_fault && work <= executable->short_work &&
        !queue->staging.fetches.count && queue->launches_lingered < MOST_LINGERING_LAUNCHES) {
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
    struct fetches *fetches = &queue->staging.fetches;
    cu_result result = fetches_are_under_way(fetches) ? fetches_await_start(fetches, &queue->stream)
                                                      : stream_wait(&queue->stream);
    if (queue->timed.executable)
        learn_length(queue);
    queue->timed.executable = NULL;
    queue->must_wait = false;
    atomic_compare_exchange_strong(&queue->gpu->lingering, &(struct stream *){&queue->stream},
                                   NULL);
    TRY(cu_status(result, "finish the launch"));
    if (!queue->fault->raised)
        return WEFT_OK;
    memcpy(fault, queue->fault, sizeof *fault);
    TRY(cu_status(forget_fault(queue), "recover from a fault"));
    return WEFT_ERROR_FAULT;
}

static weft_status hold_or_flush(struct queue *queue) {
    if (!queue->flushes_owed) {
        queue->held_since = clock_nanoseconds();
        return WEFT_OK;
    }
    queue->flushes_owed--;
    TRY(gpu_enter(queue->gpu));
    return gpu_leave(cu_status(stream_flush(&queue->stream), "launch the kernel"));
}

weft_status gpu_queue_finish(struct queue *queue, struct fault *fault) {
    if (!queue->must_wait && gpu_has_one_queue(queue->gpu)) {
        queue->gpu->lingering = &queue->stream;
        if (gpu_has_one_queue(queue->gpu))
            return stream_holds_calls(&queue->stream) ? hold_or_flush(queue) : WEFT_OK;
    }
    TRY(gpu_enter(queue->gpu));
    return gpu_leave(wait_and_take_fault(queue, fault));
}
