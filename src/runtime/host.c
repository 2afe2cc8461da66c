#include "runtime/host.h"

#include "base/error.h"
#include "base/numbers.h"
#include "runtime/statistics.h"

/* A few milliseconds' copying. */
enum { MOVABLE_SLICE_BYTES = 32 << 20 };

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

weft_status host_copy(struct device_queue queue, enum direction direction, struct host_array array,
                      device_address base, struct extent part) {
    uint64_t slice = array.access ? MOVABLE_SLICE_BYTES : part.end - part.begin;
    for (uint64_t offset = part.begin; offset < part.end; offset += slice)
        TRY(copy_slice(queue, direction, array, base, offset, MIN(slice, part.end - offset)));
    return WEFT_OK;
}
