#include "backend/opencl/queue.h"

#include "base/error.h"

#include <stdlib.h>

static const struct fault NO_FAULT;

weft_status opencl_create_buffer(struct opencl_device *device, uint64_t size, const void *contents,
                                 cl_mem *buffer) {
    TRY(opencl_start(device));
    cl_int result;
    *buffer = cl.CreateBuffer(device->context, contents ? CL_MEM_COPY_HOST_PTR : 0, size,
                              (void *)contents, &result);
    return cl_status(result, "allocate memory");
}

static weft_status set_up(struct queue *queue) {
    struct opencl_device *device = queue->device;
    TRY(opencl_create_buffer(device, sizeof NO_FAULT, &NO_FAULT, &queue->fault));
    cl_int result;
    queue->commands = cl.CreateCommandQueue(device->context, device->handle, 0, &result);
    if (result != CL_SUCCESS)
        cl.ReleaseMemObject(queue->fault);
    return cl_status(result, "make a queue");
}

weft_status opencl_queue_open(struct device *device, struct queue **opened) {
    struct opencl_device *owner = opencl_device_of(device);
    pthread_mutex_lock(&owner->lock);
    *opened = owner->idle_queues;
    if (*opened)
        owner->idle_queues = (*opened)->next_idle;
    pthread_mutex_unlock(&owner->lock);
    if (*opened)
        return WEFT_OK;

    struct queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return fail_out_of_memory();
    queue->device = owner;
    weft_status status = set_up(queue);
    if (status == WEFT_OK)
        *opened = queue;
    else
        free(queue);
    return status;
}

void opencl_queue_close(struct queue *queue) {
    /* Its record may still hold a fault that could not be read or cleared. */
    if (queue->may_fault) {
        cl.ReleaseCommandQueue(queue->commands);
        cl.ReleaseMemObject(queue->fault);
        free(queue);
        return;
    }
    struct opencl_device *device = queue->device;
    pthread_mutex_lock(&device->lock);
    queue->next_idle = device->idle_queues;
    device->idle_queues = queue;
    pthread_mutex_unlock(&device->lock);
}

static void replace_last_kernel(struct queue *queue, cl_event event) {
    if (queue->last_kernel)
        cl.ReleaseEvent(queue->last_kernel);
    queue->last_kernel = event;
}

cl_int opencl_queue_kernel(struct queue *queue, cl_kernel kernel, cl_uint dimensions,
                           const size_t *items, const size_t *group) {
    cl_event event;
    CL_TRY(cl.EnqueueNDRangeKernel(queue->commands, kernel, dimensions, NULL, items, group, 0, NULL,
                                   &event));
    replace_last_kernel(queue, event);
    return CL_SUCCESS;
}

weft_status opencl_queue_wait(struct queue *queue, struct fault *fault) {
    fault->raised = 0;
    cl_int result = queue->may_fault ? cl.EnqueueReadBuffer(queue->commands, queue->fault, CL_TRUE,
                                                            0, sizeof *fault, fault, 0, NULL, NULL)
                                     : cl.Finish(queue->commands);
    /* A kernel that was broken off need say so only through its event. */
    if (result == CL_SUCCESS && queue->last_kernel)
        result = cl.WaitForEvents(1, &queue->last_kernel);
    replace_last_kernel(queue, NULL);
    return cl_status(result, "finish the launch");
}

weft_status opencl_queue_finish(struct queue *queue, struct fault *fault) {
    struct fault record;
    TRY(opencl_queue_wait(queue, &record));
    if (record.raised) {
        TRY(cl_status(cl.EnqueueWriteBuffer(queue->commands, queue->fault, CL_TRUE, 0,
                                            sizeof NO_FAULT, &NO_FAULT, 0, NULL, NULL),
                      "recover from a fault"));
        *fault = record;
    }
    queue->may_fault = false;
    return record.raised ? WEFT_ERROR_FAULT : WEFT_OK;
}
