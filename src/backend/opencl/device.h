/* The devices that the installed drivers offer, GPUs first. */
#pragma once

#include "backend/backend.h"
#include "backend/opencl/driver.h"

#include <pthread.h>

struct opencl_device {
    struct device device;
    cl_platform_id platform;
    cl_device_id handle;
    char id[24], name[256];
    unsigned features;      /* see enum opencl_feature */
    bool takes_ptx;         /* inline, in its source */
    size_t max_group_items; /* in a row along x */
    size_t max_group_extents[3];
    cl_ulong local_bytes;
    pthread_mutex_t lock;
    _Atomic(cl_context) context; /* from its first use on */
    struct queue *idle_queues;   /* under the lock */
};

static inline struct opencl_device *opencl_device_of(struct device *device) {
    return (struct opencl_device *)device;
}

int opencl_count(void);
weft_status opencl_open(int ordinal, struct device **device);

/* Sees that the device has its context. */
weft_status opencl_start(struct opencl_device *device);

/* Some drivers end the process when a launch asks for more than there is. */
weft_status opencl_check_local_memory(const struct opencl_device *device, uint64_t bytes);
