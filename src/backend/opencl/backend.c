/* Any device with an OpenCL 1.2 driver. Even a CPU gets buffers of its own, as a discrete card
 * does. */
#include "backend/opencl/launch.h"
#include "backend/opencl/program.h"
#include "backend/opencl/queue.h"
#include "backend/opencl/regions.h"
#include "base/error.h"
#include "base/numbers.h"

static weft_status compile(struct device *device, struct unit *unit,
                           const struct prepared_kernel *kernel, const struct variant *variant,
                           struct bytes *code) {
    return source_compile(unit, kernel, variant, !device->info.is_gpu, code);
}

static weft_status upload(struct queue *queue, device_address to, const void *from, uint64_t size) {
    if (size == 0)
        return WEFT_OK;
    return cl_status(cl.EnqueueWriteBuffer(queue->commands, region_buffer(to), CL_TRUE,
                                           offset_in_region(to), size, from, 0, NULL, NULL),
                     "copy to the device");
}

static weft_status download(struct queue *queue, void *to, device_address from, uint64_t size) {
    if (size == 0)
        return WEFT_OK;
    return cl_status(cl.EnqueueReadBuffer(queue->commands, region_buffer(from), CL_TRUE,
                                          offset_in_region(from), size, to, 0, NULL, NULL),
                     "copy from the device");
}

static weft_status clear(struct queue *queue, device_address address, uint64_t size) {
    static const uint8_t ZEROS[16];
    if (size == 0)
        return WEFT_OK;
    size_t step = greatest_common_divisor(sizeof ZEROS, address | size);
    return cl_status(cl.EnqueueFillBuffer(queue->commands, region_buffer(address), ZEROS, step,
                                          offset_in_region(address), size, 0, NULL, NULL),
                     "clear memory");
}

/* A driver finds a buffer's memory at its first use, too late for the runtime to make room. */
static weft_status commit(struct device *device, device_address address) {
    struct queue *queue;
    TRY(opencl_queue_open(device, &queue));
    weft_status status = clear(queue, address, 1);
    if (status == WEFT_OK)
        status = cl_status(cl.Finish(queue->commands), "allocate memory");
    opencl_queue_close(queue);
    return status;
}

static void release(struct device *device, device_address address, uint64_t size) {
    (void)device, (void)size;
    cl.ReleaseMemObject(region_remove(address));
}

static weft_status allocate(struct device *device, uint64_t size, device_address *address) {
    if (size > MIN(device->info.memory_bytes, region_start(1) - 1))
        return cl_status(CL_INVALID_BUFFER_SIZE, "allocate memory");
    cl_mem buffer;
    TRY(opencl_create_buffer(opencl_device_of(device), MAX(size, 1), NULL, &buffer));
    weft_status status = region_add(buffer, address);
    if (status != WEFT_OK) {
        cl.ReleaseMemObject(buffer);
        return status;
    }
    status = commit(device, *address);
    if (status != WEFT_OK)
        release(device, *address, size);
    return status;
}

const struct backend opencl_backend = {
    .name = "opencl",
    .count_devices = opencl_count,
    .open_device = opencl_open,
    .compile = compile,
    .load = opencl_load,
    .unload = opencl_unload,
    .allocate = allocate,
    .release = release,
    .open_queue = opencl_queue_open,
    .close_queue = opencl_queue_close,
    .upload = upload,
    .download = download,
    .clear = clear,
    .launch = opencl_launch,
    .finish = opencl_queue_finish,
};
