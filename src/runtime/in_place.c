/* Runs a kernel on the host's own arrays. Movable ones are pinned whenever the back end asks. */
#include "runtime/execute.h"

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
        struct pin *pin = pin_once(pins, array->handle);
        if (!pin) {
            release_all(pins);
            return WEFT_ERROR_MEMORY;
        }
        pin->written |= array->written;
        slots[array->slot] = (uintptr_t)pin->address;
    }
    return WEFT_OK;
}

static weft_status execute_pinned(struct plan *plan, struct device_queue queue,
                                  struct launch launch, struct fault *fault) {
    struct pins pins;
    pins.plan = plan;
    pins.count = 0;
    launch.pinning = &(struct host_pinning){acquire_all, release_all, &pins};
    return launch_and_wait(plan, queue, &launch, fault);
}

weft_status execute_in_place(struct plan *plan, struct device_queue queue,
                             const struct launch *launch, struct fault *fault) {
    if (plan->request->access)
        return execute_pinned(plan, queue, *launch, fault);
    for (size_t i = 0; i < plan->array_count; i++)
        if (plan->arrays[i].on_host)
            plan->slots[plan->arrays[i].slot] = (uintptr_t)plan->arrays[i].handle;
    return launch_and_wait(plan, queue, launch, fault);
}
