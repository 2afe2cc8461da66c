/* A back end's queue, together with the device that it belongs to. */
#pragma once

#include "runtime/devices.h"

struct device_queue {
    struct device *device;
    struct queue *queue;
};

static inline weft_status queue_open(struct device *device, struct device_queue *queue) {
    weft_status status = check_not_lost(device->backend);
    queue->device = device;
    return status == WEFT_OK ? device->backend->open_queue(device, &queue->queue) : status;
}

static inline weft_status queue_launch(struct device_queue queue, const struct launch *launch) {
    return queue.device->backend->launch(queue.queue, launch);
}

/* Waits for work whose submission gave `status`, and returns the outcome of the two. A fault or a
 * device's failure counts for more than a cancellation. */
static inline weft_status queue_finish(struct device_queue queue, weft_status status,
                                       struct fault *fault) {
    weft_status finished = queue.device->backend->finish(queue.queue, fault);
    bool submitted = status == WEFT_OK || status == WEFT_CANCELLED;
    return submitted && finished != WEFT_OK ? finished : status;
}

/* Returns `status`. After a failure, it first waits for what was queued before. */
static inline weft_status queue_settle(struct device_queue queue, weft_status status) {
    struct fault none;
    return status == WEFT_OK ? status : queue_finish(queue, status, &none);
}

/* Finishes and closes a queue on which no launch is running. */
static inline weft_status queue_close(struct device_queue queue, weft_status status) {
    struct fault none;
    status = queue_finish(queue, status, &none);
    queue.device->backend->close_queue(queue.queue);
    return status;
}
