#include "separate_device.h"

#include "base/error.h"
#include "runtime/devices.h"
#include "runtime/memory/device_memory.h"
#include "runtime/queue.h"

#include <stdlib.h>
#include <string.h>

struct separate_devices separate = {.capacity = SEPARATE_DEVICE_BYTES};

/* A kernel that got hot would be compiled here behind the tests' counts and planted failures. */
__attribute__((constructor)) static void keep_kernels_general(void) {
    setenv("WEFT_SPECIALIZE", "never", 1);
}

static struct device *cpu;

static weft_status maybe_fail(weft_status status) {
    int left = separate.fail_after;
    while (left > 0 && !atomic_compare_exchange_weak(&separate.fail_after, &left, left - 1))
        continue;
    return left == 1 ? fail(status, "injected failure") : WEFT_OK;
}

static weft_status begin_wait(void) {
    if (separate.before_wait)
        separate.before_wait();
    return maybe_fail(WEFT_ERROR_DEVICE);
}

static weft_status compile(struct device *device, struct unit *unit,
                           const struct prepared_kernel *kernel, const struct variant *variant,
                           struct bytes *code) {
    (void)device;
    TRY(begin_wait());
    return cpu_backend.compile(cpu, unit, kernel, variant, code);
}

static weft_status load(struct device *device, const struct bytes *code,
                        struct executable **executable) {
    (void)device;
    TRY(begin_wait());
    return cpu_backend.load(cpu, code, executable);
}

static void unload(struct device *device, struct executable *executable) {
    (void)device;
    cpu_backend.unload(cpu, executable);
}

static weft_status allocate(struct device *device, uint64_t size, device_address *address) {
    (void)device;
    TRY(maybe_fail(WEFT_ERROR_MEMORY));
    if (size > separate.capacity - separate.allocated_bytes)
        return fail(WEFT_ERROR_MEMORY, "full");
    TRY(cpu_backend.allocate(cpu, size, address));
    memset((void *)*address, POISON, size);
    separate.allocations++;
    separate.allocated_bytes += size;
    return WEFT_OK;
}

static void release(struct device *device, device_address address, uint64_t size) {
    (void)device;
    separate.allocated_bytes -= size;
    cpu_backend.release(cpu, address, size);
}

struct queue {
    int ordinal;
    struct fault fault;
};

static weft_status open_queue(struct device *device, struct queue **queue) {
    TRY(maybe_fail(WEFT_ERROR_DEVICE));
    separate.open_queues++;
    *queue = calloc(1, sizeof **queue);
    (*queue)->ordinal = device == separate_device(1);
    return WEFT_OK;
}

static void close_queue(struct queue *queue) {
    separate.open_queues--;
    free(queue);
}

static weft_status copy(void *to, const void *from, uint64_t size, _Atomic uint64_t *total) {
    TRY(maybe_fail(WEFT_ERROR_DEVICE));
    memcpy(to, from, size);
    *total += size;
    if (size > separate.largest_copy)
        separate.largest_copy = size;
    return WEFT_OK;
}

static weft_status upload(struct queue *queue, device_address to, const void *from, uint64_t size) {
    (void)queue;
    return copy((void *)to, from, size, &separate.uploaded);
}

static weft_status download(struct queue *queue, void *to, device_address from, uint64_t size) {
    (void)queue;
    return copy(to, (const void *)from, size, &separate.downloaded);
}

static weft_status clear(struct queue *queue, device_address address, uint64_t size) {
    TRY(maybe_fail(WEFT_ERROR_DEVICE));
    return cpu_backend.clear(queue, address, size);
}

static weft_status launch(struct queue *queue, const struct launch *description) {
    TRY(begin_wait());
    if (separate.fault_without_work)
        return WEFT_OK;
    if (separate.on_launch)
        separate.on_launch(queue->ordinal, description);
    separate.items[queue->ordinal] += box_items(&description->box) * description->pass_count;
    struct device_queue own;
    TRY(queue_open(cpu, &own));
    weft_status status = queue_finish(own, queue_launch(own, description), &queue->fault);
    return status == WEFT_ERROR_FAULT ? WEFT_OK : status;
}

static weft_status finish(struct queue *queue, struct fault *fault) {
    if (!queue->fault.raised && !separate.fault_without_work)
        return begin_wait();
    *fault = queue->fault;
    queue->fault = (struct fault){0};
    return WEFT_ERROR_FAULT;
}

static const struct backend separate_backend = {
    .name = "separate",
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

struct device *separate_device(int ordinal) {
    static struct device devices[] = {
        {.backend = &separate_backend,
         .info = {"separate:0", "test", true, 1, SEPARATE_DEVICE_BYTES}},
        {.backend = &separate_backend,
         .info = {"separate:1", "test", true, 1, SEPARATE_DEVICE_BYTES}},
    };
    if (!cpu && device_find("cpu", &cpu) == WEFT_OK)
        devices[0].target = devices[1].target = cpu->target;
    return &devices[ordinal];
}

int reset_separate_devices(void **state) {
    (void)state;
    release_spare_blocks(separate_device(0));
    release_spare_blocks(separate_device(1));
    bool leaked = separate.allocated_bytes || separate.open_queues;
    separate = (struct separate_devices){.capacity = SEPARATE_DEVICE_BYTES};
    return leaked ? -1 : 0;
}
