/* The CPU as a device. It works in host memory, and each launch has ended when it returns. */
#include "backend/backend.h"

#include "backend/cpu/compile.h"
#include "backend/cpu/item/rounds.h"
#include "backend/cpu/run/dispatch.h"
#include "backend/cpu/run/load.h"
#include "base/error.h"
#include "base/os/forks.h"
#include "base/os/machine.h"
#include "base/pool.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALLOCATION_ALIGNMENT = 256 };

struct queue {
    struct fault fault;
};

static struct {
    struct device device;
    const struct cpu_target *target;
    char name[96], target_name[4096];
} cpu;

static int count_devices(void) {
    return 1;
}

static weft_status describe_cpu(void) {
    const struct cpu_target *target;
    TRY(host_target(&target));
    char model[PROCESSOR_MODEL_BYTES];
    processor_model(model);
    snprintf(cpu.name, sizeof cpu.name, "%s (%s)", model, target->name);
    snprintf(cpu.target_name, sizeof cpu.target_name, "%s %s", target->processor, target->features);
    cpu.device = (struct device){
        .backend = &cpu_backend,
        .info = {"cpu", cpu.name, false, pool_thread_count(), physical_memory_bytes()},
        .target = cpu.target_name};
    cpu.target = target;
    return WEFT_OK;
}

static weft_status open_device(int ordinal, struct device **device) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    (void)ordinal;
    lock_take(&lock);
    weft_status status = cpu.target ? WEFT_OK : describe_cpu();
    lock_release(&lock);
    *device = &cpu.device;
    return status;
}

static weft_status compile(struct device *device, struct unit *unit,
                           const struct prepared_kernel *kernel, const struct variant *variant,
                           struct bytes *code) {
    (void)device;
    return compile_for_cpu(unit, kernel, variant, cpu.target, code);
}

static weft_status load(struct device *device, const struct bytes *code,
                        struct executable **executable) {
    (void)device;
    return load_executable(code, executable);
}

static void unload(struct device *device, struct executable *executable) {
    (void)device;
    unload_executable(executable);
}

static weft_status allocate(struct device *device, uint64_t size, device_address *address) {
    void *memory;
    /* The system would promise more than it has, and kill the process on being held to it. */
    if (size > device->info.memory_bytes ||
        posix_memalign(&memory, ALLOCATION_ALIGNMENT, size) != 0)
        return fail(WEFT_ERROR_MEMORY, "no memory for %zu bytes on cpu", (size_t)size);
    *address = (device_address)memory;
    return WEFT_OK;
}

static void release(struct device *device, device_address address, uint64_t size) {
    (void)device;
    (void)size;
    free((void *)address);
}

static weft_status open_queue(struct device *device, struct queue **queue) {
    static _Thread_local struct queue own;
    (void)device;
    *queue = &own;
    return WEFT_OK;
}

static void close_queue(struct queue *queue) {
    (void)queue;
}

static weft_status upload(struct queue *queue, device_address to, const void *from, uint64_t size) {
    (void)queue;
    memcpy((void *)to, from, size);
    return WEFT_OK;
}

static weft_status download(struct queue *queue, void *to, device_address from, uint64_t size) {
    (void)queue;
    memcpy(to, (const void *)from, size);
    return WEFT_OK;
}

static weft_status clear(struct queue *queue, device_address address, uint64_t size) {
    (void)queue;
    memset((void *)address, 0, size);
    return WEFT_OK;
}

static weft_status launch(struct queue *queue, const struct launch *description) {
    return dispatch_launch(description, &queue->fault);
}

static weft_status finish(struct queue *queue, struct fault *fault) {
    if (!atomic_load_explicit(&queue->fault.raised, memory_order_relaxed))
        return WEFT_OK;
    *fault = queue->fault;
    queue->fault = (struct fault){0};
    return WEFT_ERROR_FAULT;
}

const struct backend cpu_backend = {
    .name = "cpu",
    .shares_host_memory = true,
    .gains_from_thoroughness = group_may_go_in_step,
    .count_devices = count_devices,
    .open_device = open_device,
    .compile = compile,
    .load = load,
    .unload = unload,
    .allocate = allocate,
    .release = release,
    .open_queue = open_queue,
    .close_queue = close_queue,
    .upload = upload,
    .download = download,
    .clear = clear,
    .launch = launch,
    .finish = finish,
};
