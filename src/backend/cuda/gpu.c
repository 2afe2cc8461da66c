#include "backend/cuda/gpu.h"

#include "backend/cuda/ptx/ptx.h"
#include "base/error.h"
#include "base/log.h"

#include <stdio.h>

enum { MAX_GPUS = 64 };

static struct gpu gpus[MAX_GPUS];
static int usable_count;

static bool describe(struct gpu *gpu, int driver_ordinal) {
    int capability;
    size_t memory_bytes;
    weft_device_info *info = &gpu->device.info;
    if (cu.get_device(&gpu->handle, driver_ordinal) ||
        cu.get_name(gpu->name, sizeof gpu->name, gpu->handle) ||
        cu.get_uuid(gpu->device.uuid, gpu->handle) ||
        cu.get_attribute(&capability, CU_ATTRIBUTE_CAPABILITY_MAJOR, gpu->handle) ||
        cu.get_attribute(&info->compute_units, CU_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu->handle) ||
        cu.get_memory_size(&memory_bytes, gpu->handle)) {
        log_line("leaving out CUDA device %d, which the driver cannot describe", driver_ordinal);
        return false;
    }
    if (capability < PTX_MAJOR_CAPABILITY) {
        log_line("leaving out %s, which is older than " PTX_PROCESSOR, gpu->name);
        return false;
    }
    snprintf(gpu->id, sizeof gpu->id, "cuda:%d", (int)(gpu - gpus));
    info->id = gpu->id;
    info->name = gpu->name;
    info->is_gpu = true;
    info->memory_bytes = memory_bytes;
    gpu->device.backend = &cuda_backend;
    gpu->device.target = "ptx " PTX_PROCESSOR;
    pthread_mutex_init(&gpu->lock, NULL);
    return true;
}

static void find_gpus(void) {
    int count;
    if (!cu_start() || cu.count_devices(&count) != CU_SUCCESS)
        return;
    for (int i = 0; i < count && usable_count < MAX_GPUS; i++)
        if (describe(&gpus[usable_count], i))
            usable_count++;
}

int gpu_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_gpus);
    return usable_count;
}

weft_status gpu_open(int ordinal, struct device **device) {
    if (ordinal < 0 || ordinal >= gpu_count())
        return fail(WEFT_ERROR_DEVICE, "there is no device cuda:%d", ordinal);
    *device = &gpus[ordinal].device;
    return WEFT_OK;
}

/* A context costs hundreds of milliseconds and megabytes, so listing a GPU does not make one. */
static weft_status retain_context(struct gpu *gpu) {
    pthread_mutex_lock(&gpu->lock);
    cu_context context = gpu->context;
    cu_result result = context ? CU_SUCCESS : cu.retain_context(&context, gpu->handle);
    if (result == CU_SUCCESS)
        gpu->context = context;
    pthread_mutex_unlock(&gpu->lock);
    return cu_status(result, "start the device");
}

weft_status gpu_enter(struct gpu *gpu) {
    if (!gpu->context)
        TRY(retain_context(gpu));
    return cu_status(cu.push_context(gpu->context), "use the device");
}

cu_result gpu_settle(struct gpu *gpu) {
    struct stream *stream = gpu->lingering;
    return stream ? stream_wait(stream) : CU_SUCCESS;
}

weft_status gpu_leave(weft_status status) {
    cu_context popped;
    cu.pop_context(&popped);
    return status;
}
