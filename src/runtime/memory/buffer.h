/* Explicit-mode buffers: arrays that stay on a device between launches, and follow the launches
 * from one device to another. weft_buffer_free frees one. */
#pragma once

#include "runtime/memory/host.h"

enum buffer_origin {
    /* Starts as a copy of the host array, in storage of its own on every device. */
    BUFFER_COPIED,
    /* Where launches_stay_on_cpu, is the host array itself, so that put and get do nothing.
     * Otherwise it is copied at its first launch: a buffer that may move needs storage of its own,
     * to tell its contents from host changes that were never put. */
    BUFFER_IN_PLACE,
    /* Starts as zeros, and takes no put. It needs no host array; if it has one, a get fills that,
     * once the buffer has storage. */
    BUFFER_SCRATCH,
};

/* `elements.data` is the host array's handle, which must stay valid while the buffer lives. The
 * buffer's storage starts on `device`; if that is null it waits for the first use, which only a
 * copied buffer cannot. */
weft_status buffer_create(enum buffer_origin origin, weft_array elements, struct device *device,
                          const struct host_access *access, weft_buffer **buffer);

/* What the buffer was made from. */
const weft_array *buffer_elements(const weft_buffer *buffer);

/* Each has copied when it returns. Offsets and counts are in elements. */
weft_status buffer_put(weft_buffer *buffer, const struct host_access *access, int64_t offset,
                       int64_t count);
weft_status buffer_get(weft_buffer *buffer, const struct host_access *access, int64_t offset,
                       int64_t count);

/* ---- For launches ---- */

/* The handle of an in-place buffer's host array, and otherwise null. */
void *buffer_lent_array(const weft_buffer *buffer);

/* Makes the contents current on the devices, and keeps them there until buffer_release, on the same
 * thread. If they are to be written, the devices are all the same. An address is 0 where the
 * contents are the host array itself. A thread holds a buffer once, and takes several in the order
 * of their addresses. */
weft_status buffer_hold(weft_buffer *buffer, struct device *const *devices, size_t count,
                        bool written, const struct host_access *access, device_address *addresses);
void buffer_release(weft_buffer *buffer);

/* What holding it on the device would copy now. */
uint64_t buffer_bytes_to_bring(weft_buffer *buffer, const struct device *device);

/* A number for each option of `auto`, which starts at 0 and is its to keep. */
_Atomic float *buffer_pulls(weft_buffer *buffer);
