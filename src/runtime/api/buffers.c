/* Explicit transfers for C. A buffer has storage of its own on the CPU too, so that a forgotten put
 * or get shows on every device. */
#include "base/error.h"
#include "runtime/devices.h"
#include "runtime/memory/buffer.h"

static weft_status create(enum buffer_origin origin, weft_array elements, weft_buffer **buffer) {
    if (!buffer)
        return fail(WEFT_ERROR_ARGUMENT, "the address for the new buffer is null");
    *buffer = NULL;
    if (elements.space == WEFT_SPACE_LOCAL)
        return fail(WEFT_ERROR_ARGUMENT,
                    "a buffer cannot be local memory: pass weft_local to the launch itself");
    struct device *device;
    TRY(device_find(NULL, &device));
    return buffer_create(origin, elements, device, NULL, buffer);
}

weft_status weft_buffer_create(weft_array host, weft_buffer **buffer) {
    return create(BUFFER_COPIED, host, buffer);
}

weft_status weft_scratch_create(weft_array elements, weft_buffer **buffer) {
    elements.data = NULL;
    return create(BUFFER_SCRATCH, elements, buffer);
}

static int64_t length_of(const weft_buffer *buffer) {
    return buffer ? buffer_elements(buffer)->count : 0;
}

weft_status weft_put(weft_buffer *buffer) {
    return weft_put_part(buffer, 0, length_of(buffer));
}

weft_status weft_get(weft_buffer *buffer) {
    return weft_get_part(buffer, 0, length_of(buffer));
}

weft_status weft_put_part(weft_buffer *buffer, int64_t offset, int64_t count) {
    if (!buffer)
        return fail(WEFT_ERROR_ARGUMENT, "cannot put a null buffer");
    return buffer_put(buffer, NULL, offset, count);
}

weft_status weft_get_part(weft_buffer *buffer, int64_t offset, int64_t count) {
    if (!buffer)
        return fail(WEFT_ERROR_ARGUMENT, "cannot get a null buffer");
    if (buffer_elements(buffer)->space == WEFT_SPACE_CONSTANT)
        return fail(WEFT_ERROR_ARGUMENT, "cannot get a buffer whose host array is constant");
    return buffer_get(buffer, NULL, offset, count);
}
