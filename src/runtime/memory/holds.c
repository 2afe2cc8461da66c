#include "runtime/memory/holds.h"

#include "base/error.h"
#include "runtime/composite.h"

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

static bool writes_to(const struct plan *plan, const weft_buffer *buffer) {
    for (size_t i = 0; i < plan->array_count; i++)
        if (plan->arrays[i].buffer == buffer && plan->arrays[i].written)
            return true;
    return false;
}

/* An address of 0 stands for the buffer's host array. */
static void place_buffer(struct plan *plan, const weft_buffer *buffer, device_address address,
                         bool is_foreign) {
    for (struct bound_array *a = plan->arrays; a < plan->arrays + plan->array_count; a++) {
        if (a->buffer != buffer)
            continue;
        a->on_host = is_foreign || !address;
        if (is_foreign && address)
            a->host = fixed_array(address);
        if (!a->on_host)
            plan->slots[a->slot] = address;
    }
}

static weft_status hold_buffer(struct plan *const *plans, size_t count, weft_buffer *buffer) {
    bool written = writes_to(plans[0], buffer);
    struct device *devices[MAX_MEMBERS + 1];
    device_address addresses[MAX_MEMBERS + 1];
    for (size_t i = 0; i < count; i++)
        devices[i] = plans[written ? 0 : i]->device;
    TRY(buffer_hold(buffer, devices, count, written, plans[0]->request->access, addresses));
    for (size_t i = 0; i < count; i++)
        place_buffer(plans[i], buffer, addresses[i], devices[i] != plans[i]->device);
    return WEFT_OK;
}

/* Those before `end`, or all for null. */
static void release_up_to(const struct plan *plan, const weft_buffer *end) {
    for (weft_buffer *buffer = NULL; (buffer = next_buffer(plan, buffer)) != end;)
        buffer_release(buffer);
}

weft_status hold_buffers(struct plan *const *plans, size_t count) {
    for (weft_buffer *buffer = NULL; (buffer = next_buffer(plans[0], buffer));) {
        weft_status status = hold_buffer(plans, count, buffer);
        if (status != WEFT_OK) {
            release_up_to(plans[0], buffer);
            return status;
        }
    }
    return WEFT_OK;
}

void release_buffers(const struct plan *plan) {
    release_up_to(plan, NULL);
}

uint64_t bytes_to_hold(const struct plan *plan, struct device *const *devices, size_t count) {
    uint64_t bytes = 0;
    for (weft_buffer *buffer = NULL; (buffer = next_buffer(plan, buffer));)
        for (size_t i = 0; i < (count > 1 && writes_to(plan, buffer) ? 1 : count); i++)
            bytes += buffer_bytes_to_bring(buffer, devices[i]);
    return bytes;
}
