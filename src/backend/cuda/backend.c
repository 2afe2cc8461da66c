/* NVIDIA GPUs, through the driver alone. Each call leaves the thread's context as it found it, so
 * a program may use CUDA itself. */
#include "backend/cuda/launch.h"
#include "backend/cuda/ptx/ptx.h"
#include "backend/cuda/twins.h"
#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>

static weft_status compile(struct device *device, struct unit *unit,
                           const struct prepared_kernel *kernel, const struct variant *variant,
                           struct bytes *code) {
    (void)device;
    return ptx_compile(unit, kernel, variant, code);
}

static weft_status load_module(const struct ptx_program *program, cu_module *module) {
    char log[1024] = "";
    int options[] = {CU_JIT_ERROR_LOG, CU_JIT_ERROR_LOG_SIZE};
    void *values[] = {log, (void *)(sizeof log - 1)};
    weft_status status =
        cu_status(cu.load_module(module, program->text, COUNT_OF(options), options, values),
                  "load the kernel");
    return status != WEFT_OK && *log ? fail(status, "%s: %s", weft_last_error(), log) : status;
}

static weft_status load_program(const struct ptx_program *program, struct executable **loaded) {
    struct executable executable = {.traits = program->traits};
    TRY(load_module(program, &executable.module));
    weft_status status = cu_status(
        cu.get_function(&executable.entry, executable.module, PTX_ENTRY_NAME), "load the kernel");
    if (status == WEFT_OK) {
        *loaded = malloc(sizeof executable);
        if (*loaded) {
            **loaded = executable;
            return WEFT_OK;
        }
        status = fail_out_of_memory();
    }
    cu.unload_module(executable.module);
    return status;
}

static weft_status load(struct device *device, const struct bytes *code,
                        struct executable **executable) {
    TRY(gpu_enter(gpu_of(device)));
    return gpu_leave(load_program((const struct ptx_program *)code->data, executable));
}

static void unload(struct device *device, struct executable *executable) {
    if (gpu_enter(gpu_of(device)) == WEFT_OK) {
        gpu_settle(gpu_of(device));
        gpu_queues_forget(gpu_of(device), executable->entry);
        cu.unload_module(executable->module);
        gpu_leave(WEFT_OK);
    }
    free(executable);
}

static weft_status allocate(struct device *device, uint64_t size, device_address *address) {
    TRY(gpu_enter(gpu_of(device)));
    return gpu_leave(
        cu_status(twins_allocate(gpu_of(device), MAX(size, 1), address), "allocate memory"));
}

static void release(struct device *device, device_address address, uint64_t size) {
    (void)size;
    if (gpu_enter(gpu_of(device)) == WEFT_OK) {
        gpu_settle(gpu_of(device));
        twins_release(gpu_of(device), address);
        gpu_leave(WEFT_OK);
    }
}

static struct crossing crossing_on(struct queue *queue, const void *host, device_address device,
                                   uint64_t size) {
    return (struct crossing){.stream = &queue->stream,
                             .host = (char *)host,
                             .device = device,
                             .size = size,
                             .is_alone = gpu_has_one_queue(queue->gpu)};
}

static weft_status upload(struct queue *queue, device_address to, const void *from, uint64_t size) {
    struct crossing copy = crossing_on(queue, from, to, size);
    queue->must_wait |= size > SMALL_COPY_BYTES;
    TRY(gpu_enter(queue->gpu));
    return gpu_leave(
        cu_status(twins_upload(queue->gpu, &queue->staging, &copy), "copy to the device"));
}

static weft_status download(struct queue *queue, void *to, device_address from, uint64_t size) {
    struct crossing copy = crossing_on(queue, to, from, size);
    TRY(gpu_enter(queue->gpu));
    return gpu_leave(
        cu_status(twins_download(queue->gpu, &queue->staging, &copy), "copy from the device"));
}

static weft_status clear(struct queue *queue, device_address address, uint64_t size) {
    queue->must_wait = true;
    TRY(gpu_enter(queue->gpu));
    twins_note_use(queue->gpu, &queue->stream, address, true);
    cu_result result = fetches_drop(&queue->staging.fetches, &queue->stream);
    if (result == CU_SUCCESS)
        result = stream_clear(&queue->stream, address, size);
    return gpu_leave(cu_status(result, "clear memory"));
}

static void expect_download(struct queue *queue, device_address from, uint64_t size) {
    if (gpu_has_one_queue(queue->gpu) && !queue->staging.fetches.are_sent)
        fetches_add(&queue->staging.fetches, from, size);
}

static weft_status launch_and_fetch(struct queue *queue, const struct launch *request) {
    struct fetches *fetches = &queue->staging.fetches;
    if (fetches->are_sent)
        TRY(cu_status(fetches_drop(fetches, &queue->stream), "finish a pass"));
    gpu_queue_note_launch(queue, request);
    TRY(launch_passes(queue, request));
    for (size_t i = 0; i < fetches->count; i++)
        fetches->items[i].landing = twins_find(queue->gpu, fetches->items[i].from);
    if (fetches->count)
        return cu_status(fetches_send(fetches, &queue->stream), "launch the kernel");
    return queue->must_wait ? cu_status(stream_flush(&queue->stream), "launch the kernel")
                            : WEFT_OK;
}

static weft_status launch(struct queue *queue, const struct launch *request) {
    const struct ptx_traits *traits = &request->executable->traits;
    TRY(gpu_enter(queue->gpu));
    for (size_t slot = 0; slot < request->slot_count; slot++)
        if (bits_has(traits->global_slots, slot))
            twins_note_use(queue->gpu, &queue->stream, request->slots[slot],
                           bits_has(traits->written_slots, slot));
    return gpu_leave(launch_and_fetch(queue, request));
}

static weft_status settle(struct device *device) {
    TRY(gpu_enter(gpu_of(device)));
    return gpu_leave(cu_status(gpu_settle(gpu_of(device)), "finish the launch"));
}

static weft_status ping(struct device *device) {
    struct stream *stream = gpu_of(device)->lingering;
    if (!stream)
        return WEFT_OK;
    TRY(gpu_enter(gpu_of(device)));
    return gpu_leave(cu_status(stream_ping(stream), "time a wait"));
}

const struct backend cuda_backend = {
    .name = "cuda",
    .count_devices = gpu_count,
    .open_device = gpu_open,
    .compile = compile,
    .load = load,
    .unload = unload,
    .allocate = allocate,
    .release = release,
    .open_queue = gpu_queue_open,
    .close_queue = gpu_queue_close,
    .upload = upload,
    .download = download,
    .clear = clear,
    .expect_download = expect_download,
    .launch = launch,
    .finish = gpu_queue_finish,
    .settle = settle,
    .ping = ping,
};
