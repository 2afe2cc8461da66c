/* The GPUs that the driver offers. */
#pragma once

#include "backend/cuda/stream.h"

#include <pthread.h>

struct gpu {
    struct device device;
    int handle; /* the driver's */
    char id[24], name[128];
    pthread_mutex_t lock;
    _Atomic(cu_context) context; /* the primary one, from its first use on */
    struct queue *queues;        /* under the lock: all that there are */
    struct queue *idle_queues;   /* under the lock */
    void *allocations;           /* under the lock: a tree for tsearch, of twins.c */
    _Atomic uint64_t twin_bytes;
    _Atomic int queue_count;
    _Atomic(struct stream *) lingering; /* has work that was not waited for; see queue.h */
};

static inline struct gpu *gpu_of(struct device *device) {
    return (struct gpu *)device;
}

/* Whether the GPU has only one queue, whose order then holds for everything. */
static inline bool gpu_has_one_queue(const struct gpu *gpu) {
    return gpu->queue_count == 1;
}

int gpu_count(void);
weft_status gpu_open(int ordinal, struct device **device);

/* Makes the GPU's context this thread's current one. Most of the driver's calls need that. */
weft_status gpu_enter(struct gpu *gpu);
/* Waits for lingering work. The context is current. */
cu_result gpu_settle(struct gpu *gpu);
/* Gives the thread back the context that it had, and returns `status`. */
weft_status gpu_leave(weft_status status);
