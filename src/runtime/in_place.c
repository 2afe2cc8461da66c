/* Runs a kernel on the host's own arrays. Movable ones are pinned whenever the back end asks. */
#include "base/error.h"
#include "runtime/execute.h"
#include "runtime/hot/watch.h"
#include "runtime/trace.h"

struct pin {
    void *handle;
    char *address;
    bool written;
};

struct pins {
    const struct plan *plan;
    size_t count;
    struct pin pins[MAX_PARAMETERS];
};

static void release_all(void *context) {
    struct pins *pins = context;
    while (pins->count) {
        const struct pin *pin = &pins->pins[--pins->count];
        host_release((struct host_array){pins->plan->request->access, pin->handle}, pin->address,
                     pin->written);
    }
}

/* Null if the array cannot be pinned. */
static struct pin *pin_once(struct pins *pins, void *handle) {
    for (size_t i = 0; i < pins->count; i++)
        if (pins->pins[i].handle == handle)
            return &pins->pins[i];
    char *address;
    if (host_acquire((struct host_array){pins->plan->request->access, handle}, &address) != WEFT_OK)
        return NULL;
    pins->pins[pins->count] = (struct pin){handle, address, false};
    return &pins->pins[pins->count++];
}

static weft_status acquire_all(void *context, uint64_t *slots) {
    struct pins *pins = context;
    for (size_t i = 0; i < pins->plan->array_count; i++) {
        const struct bound_array *array = &pins->plan->arrays[i];
        if (!array->on_host)
            continue;
        struct pin *pin = pin_once(pins, array->host.handle);
        if (!pin) {
            release_all(pins);
            return WEFT_ERROR_MEMORY;
        }
        pin->written |= array->written;
        slots[array->slot] = (uintptr_t)pin->address;
    }
    return WEFT_OK;
}

weft_status execute_in_place(struct plan *plan, struct fault *fault) {
    struct pins pins;
    pins.plan = plan;
    pins.count = 0;
    struct host_pinning pinning = {acquire_all, release_all, &pins};
    for (size_t i = 0; !plan->request->access && i < plan->array_count; i++)
        if (plan->arrays[i].on_host)
            plan->slots[plan->arrays[i].slot] = (uintptr_t)plan->arrays[i].host.handle;

    struct device_queue queue;
    TRY(queue_open(plan->device, &queue));
    plan_place_local_arrays(plan);
    plan->has_effects = true;
    plan->launch.pinning = plan->request->access ? &pinning : NULL;
    int64_t start = trace_begin();
    weft_status status = launch_watched(queue, plan, fault);
    trace_launch(start, plan);
    plan->launch.pinning = NULL;
    queue.device->backend->close_queue(queue.queue);
    return status;
}
