/* A queue is a command queue with a fault record. Closed ones are kept for reuse. */
#pragma once

#include "backend/opencl/device.h"

struct queue {
    struct opencl_device *device;
    struct queue *next_idle;
    cl_command_queue commands;
    cl_mem fault;         /* a struct fault; all zeros between launches */
    cl_event last_kernel; /* or null, once it has been waited for */
    bool may_fault;       /* since it was last finished */
};

weft_status opencl_queue_open(struct device *device, struct queue **opened);
void opencl_queue_close(struct queue *queue);
cl_int opencl_queue_kernel(struct queue *queue, cl_kernel kernel, cl_uint dimensions,
                           const size_t *items, const size_t *group);
/* Waits for the queue and reads its fault record, which stays as it is. */
weft_status opencl_queue_wait(struct queue *queue, struct fault *fault);
weft_status opencl_queue_finish(struct queue *queue, struct fault *fault);

/* A buffer that starts with `contents`, unless that is null. */
weft_status opencl_create_buffer(struct opencl_device *device, uint64_t size, const void *contents,
                                 cl_mem *buffer);
