/* A launch is planned once, and then a share of it runs on a device: the footprint over the share's
 * box picks the variant, the buffers are held on the device, and the kernel executes. */
#include "runtime/launch.h"

#include "base/error.h"
#include "runtime/devices.h"
#include "runtime/execute.h"
#include "runtime/faults.h"
#include "runtime/progress.h"
#include "runtime/range.h"
#include "runtime/variants.h"

struct share {
    struct device *device;
    struct launch launch;
};

/* ---- Buffers ---- */

/* The plan's buffer with the lowest address above `previous`'s, or null. */
static weft_buffer *next_buffer(const struct plan *plan, const weft_buffer *previous) {
    weft_buffer *next = NULL;
    for (size_t i = 0; i < plan->array_count; i++) {
        weft_buffer *buffer = plan->arrays[i].buffer;
        if ((uintptr_t)buffer > (uintptr_t)previous &&
            (!next || (uintptr_t)buffer < (uintptr_t)next))
            next = buffer;
    }
    return next;
}

static weft_status hold_buffer(struct plan *plan, weft_buffer *buffer, struct device *device) {
    struct bound_array *end = plan->arrays + plan->array_count;
    bool written = false;
    for (const struct bound_array *array = plan->arrays; array < end; array++)
        written |= array->buffer == buffer && array->written;
    device_address address;
    TRY(buffer_hold(buffer, device, written, plan->request->access, &address));
    for (struct bound_array *array = plan->arrays; array < end; array++)
        if (array->buffer == buffer) {
            array->on_host = !address;
            plan->slots[array->slot] = address;
        }
    return WEFT_OK;
}

/* ---- A share ---- */

static weft_status find_code(struct plan *plan, struct share *share) {
    struct kernel *kernel = plan->request->kernel;
    struct launch *launch = &share->launch;
    struct footprint_query query = {&plan->geometry, launch->box, launch->pass_count, plan->slots};
    footprint_evaluate(kernel->prepared.footprint, &query, plan->variant.proved, NULL);
    return variant_find(kernel, share->device, &plan->variant, &launch->executable);
}

static weft_status execute(struct plan *plan, struct share *share, struct fault *fault) {
    const struct backend *backend = share->device->backend;
    struct device_queue queue;
    TRY(queue_open(share->device, &queue));
    weft_status status = backend->shares_host_memory
                             ? execute_in_place(plan, queue, &share->launch, fault)
                             : execute_with_transfers(plan, queue, &share->launch, fault);
    backend->close_queue(queue.queue);
    return status;
}

static weft_status run_share(struct plan *plan, struct share *share, struct fault *fault) {
    TRY(find_code(plan, share));
    weft_buffer *held[MAX_PARAMETERS];
    size_t held_count = 0;
    weft_status status = WEFT_OK;
    for (weft_buffer *buffer = NULL; (buffer = next_buffer(plan, buffer));) {
        status = hold_buffer(plan, buffer, share->device);
        if (status != WEFT_OK)
            break;
        held[held_count++] = buffer;
    }
    if (status == WEFT_OK)
        status = execute(plan, share, fault);
    while (held_count)
        buffer_release(held[--held_count]);
    return status;
}

/* ---- A launch ---- */

/* Plans the request, and gives all of it to one device. */
static weft_status begin(const struct launch_request *request, struct plan *plan,
                         struct share *share) {
    TRY(plan_launch(request, plan));
    const int32_t *size = plan->geometry.size;
    share->launch = (struct launch){
        .geometry = plan->geometry,
        .box = {{0, 0, 0}, {size[0], size[1], size[2]}},
        .slots = plan->slots,
        .slot_count = plan->slot_count,
        .local_bytes = plan->local_bytes,
        .pass_count = (int32_t)request->range->passes,
        .progress = request->range->progress,
    };
    share->device = request->device;
    return share->device ? WEFT_OK : device_find(request->range->device, &share->device);
}

static weft_status run(const struct launch_request *request, struct kernel_fault *fault) {
    struct plan plan;
    struct share share;
    struct fault record;
    TRY(begin(request, &plan, &share));
    if (range_is_empty(request->range))
        return WEFT_OK;
    weft_status status = run_share(&plan, &share, &record);
    if (status == WEFT_ERROR_FAULT)
        return report_fault(&plan, &record, fault);
    return status == WEFT_CANCELLED ? fail(status, "the launch was cancelled") : status;
}

static weft_status compile(const struct launch_request *request) {
    struct plan plan;
    struct share share;
    TRY(begin(request, &plan, &share));
    return range_is_empty(request->range) ? WEFT_OK : find_code(&plan, &share);
}

weft_status name_kernel(const struct kernel *kernel, weft_status status) {
    if (status == WEFT_OK)
        return status;
    return fail(status, "kernel %s: %s", kernel->image.name, weft_last_error());
}

weft_status launch_run(const struct launch_request *request, struct kernel_fault *fault) {
    struct kernel_fault unwanted;
    weft_status status = run(request, fault ? fault : &unwanted);
    progress_reset(request->range->progress);
    return name_kernel(request->kernel, status);
}

weft_status launch_compile(const struct launch_request *request) {
    return name_kernel(request->kernel, compile(request));
}
