#include "runtime/memory/host.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/os/clock.h"
#include "runtime/statistics.h"
#include "runtime/trace.h"

/* A movable array is copied in slices, sized by the speed of the one before. */
enum { FIRST_SLICE_BYTES = 8 << 20, LEAST_SLICE_BYTES = 256 << 10, SLICE_NANOSECONDS = 2000000 };

weft_status host_acquire(struct host_array array, char **address) {
    const struct host_access *access = array.access;
    *address = access ? access->acquire(access->context, array.handle) : array.handle;
    return *address ? WEFT_OK : fail_out_of_memory();
}

void host_release(struct host_array array, char *address, bool written) {
    if (array.access)
        array.access->release(array.access->context, array.handle, address, written);
}

static weft_status copy_slice(struct device_queue queue, enum direction direction,
                              struct host_array array, device_address base, uint64_t offset,
                              uint64_t size) {
    const struct backend *backend = queue.device->backend;
    char *host;
    TRY(host_acquire(array, &host));
    weft_status status = direction == UPLOAD
                             ? backend->upload(queue.queue, base + offset, host + offset, size)
                             : backend->download(queue.queue, host + offset, base + offset, size);
    host_release(array, host, direction == DOWNLOAD);
    if (status == WEFT_OK)
        *(direction == UPLOAD ? &statistics.bytes_uploaded : &statistics.bytes_downloaded) += size;
    return status;
}

static weft_status copy_in_slices(struct device_queue queue, enum direction direction,
                                  struct host_array array, device_address base,
                                  struct extent part) {
    for (uint64_t slice = FIRST_SLICE_BYTES; part.begin < part.end;) {
        slice = MIN(slice, part.end - part.begin);
        int64_t start = clock_nanoseconds();
        TRY(copy_slice(queue, direction, array, base, part.begin, slice));
        part.begin += slice;
        uint64_t fitting = slice * SLICE_NANOSECONDS / (uint64_t)(clock_nanoseconds() - start + 1);
        slice =
            MAX(MIN(fitting, 8 * slice), LEAST_SLICE_BYTES) / LEAST_SLICE_BYTES * LEAST_SLICE_BYTES;
    }
    return WEFT_OK;
}

weft_status host_copy(struct device_queue queue, enum direction direction, struct host_array array,
                      device_address base, struct extent part) {
    if (part.begin >= part.end)
        return WEFT_OK;
    int64_t start = trace_begin();
    uint64_t size = part.end - part.begin;
    TRY(array.access ? copy_in_slices(queue, direction, array, base, part)
                     : copy_slice(queue, direction, array, base, part.begin, size));
    trace_copy(start, queue.device, direction, size);
    return WEFT_OK;
}
