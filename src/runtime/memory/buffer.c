/* A buffer has a copy on each device that has used it since it was last written, and every copy is
 * current. With no copy, its contents are still those of its origin: the host array, or zeros.
 *
 * Launches, puts and gets share the lock while the copies suit them as they are. One that must add
 * or drop a copy has the buffer to itself until it ends.
 *
 * A fork cannot wait for a launch, so its child gives a buffer a new lock before using it. The fork
 * waits only for a change to a list of copies, which the child must find whole. */
#include "runtime/memory/buffer.h"

#include "base/log.h"
#include "base/numbers.h"
#include "base/os/forks.h"
#include "base/os/threads.h"
#include "runtime/auto/policy.h"
#include "runtime/auto/streak.h"
#include "runtime/devices.h"
#include "runtime/elements.h"
#include "runtime/memory/device_memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COPIES = 2 * MAX_MEMBERS, RELAY_BYTES = 64 << 20 };

struct weft_buffer {
    enum buffer_origin origin;
    weft_array elements;
    uint64_t bytes;
    pthread_rwlock_t lock;
    _Atomic unsigned generation; /* of the process that made the lock */
    size_t copy_count;
    struct block copies[MAX_COPIES];
    bool shares_array;                      /* while it has no copy */
    _Atomic(const struct device *) seen_on; /* if not null, has a copy; needs no lock */
    _Atomic float pulls[MAX_OPTIONS];
};

/* ---- Locking ---- */

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER; /* any buffer's lock or copies */
static unsigned generation; /* the forks that led to this process */

static void count_fork(void) {
    generation++;
}

__attribute__((constructor)) static void watch_for_forks(void) {
    on_fork_in_child(count_fork);
}

/* Writers go first, so that a stream of launches on one device cannot starve one on another. */
static void initialize_lock(weft_buffer *buffer) {
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(&buffer->lock, &attributes);
    pthread_rwlockattr_destroy(&attributes);
    buffer->generation = generation;
}

static pthread_rwlock_t *lock_of(weft_buffer *buffer) {
    if (buffer->generation != generation) {
        lock_take(&changing);
        if (buffer->generation != generation)
            initialize_lock(buffer);
        lock_release(&changing);
    }
    return &buffer->lock;
}

static void lock_exclusively(weft_buffer *buffer) {
    pthread_rwlock_unlock(&buffer->lock);
    pthread_rwlock_wrlock(&buffer->lock);
}

/* ---- Making a copy ---- */

static struct host_array host_array_of(const weft_buffer *buffer,
                                       const struct host_access *access) {
    return (struct host_array){access, (void *)buffer->elements.data};
}

static weft_status transfer(const struct block *block, enum direction direction,
                            struct host_array host, struct extent part) {
    struct device_queue queue;
    TRY(queue_open(block->device, &queue));
    return queue_close(queue, host_copy(queue, direction, host, block->address, part));
}

static weft_status clear(const struct block *block, uint64_t size) {
    struct device_queue queue;
    TRY(queue_open(block->device, &queue));
    return queue_close(queue, block->device->backend->clear(queue.queue, block->address, size));
}

/* Copies between two devices with separate memory, by way of the host's. */
static weft_status relay(struct block to, struct block from, uint64_t size) {
    struct host_array host = {NULL, malloc(MIN(size, RELAY_BYTES))};
    weft_status status = host.handle ? WEFT_OK : fail_out_of_memory();
    while (status == WEFT_OK && size) {
        struct extent part = {0, MIN(size, RELAY_BYTES)};
        status = transfer(&from, DOWNLOAD, host, part);
        if (status == WEFT_OK)
            status = transfer(&to, UPLOAD, host, part);
        from.address += part.end;
        to.address += part.end;
        size -= part.end;
    }
    free(host.handle);
    return status;
}

static weft_status fill(const weft_buffer *buffer, const struct block *block,
                        const struct host_access *access) {
    struct extent whole = {0, buffer->bytes};
    const struct block *source = &buffer->copies[0];
    if (!buffer->bytes)
        return WEFT_OK;
    if (!buffer->copy_count)
        return buffer->origin == BUFFER_SCRATCH
                   ? clear(block, buffer->bytes)
                   : transfer(block, UPLOAD, host_array_of(buffer, access), whole);
    log_line("a buffer of %" PRIu64 " bytes follows a launch from %s to %s", buffer->bytes,
             source->device->info.id, block->device->info.id);
    if (source->device->backend->shares_host_memory)
        return transfer(block, UPLOAD, fixed_array(source->address), whole);
    if (block->device->backend->shares_host_memory)
        return transfer(source, DOWNLOAD, fixed_array(block->address), whole);
    return relay(*block, *source, buffer->bytes);
}

static weft_status add_copy(weft_buffer *buffer, struct device *device,
                            const struct host_access *access) {
    struct block block;
    TRY(block_allocate(device, buffer->bytes, &block));
    weft_status status = fill(buffer, &block, access);
    if (status != WEFT_OK) {
        block_free(block);
        return status;
    }
    lock_take(&changing);
    buffer->seen_on = device;
    buffer->copies[buffer->copy_count++] = block;
    lock_release(&changing);
    return WEFT_OK;
}

static const struct block *copy_on(const weft_buffer *buffer, const struct device *device) {
    for (size_t i = 0; i < buffer->copy_count; i++)
        if (buffer->copies[i].device == device)
            return &buffer->copies[i];
    return NULL;
}

static void keep_only(weft_buffer *buffer, struct block kept) {
    struct block old[MAX_COPIES];
    size_t old_count = buffer->copy_count;
    memcpy(old, buffer->copies, sizeof old);
    lock_take(&changing);
    buffer->seen_on = kept.device;
    buffer->copies[0] = kept;
    buffer->copy_count = 1;
    lock_release(&changing);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].device != kept.device)
            block_free(old[i]);
}

/* ---- Life cycle ---- */

static bool is_in_place_on(const weft_buffer *buffer, const struct device *device) {
    return buffer->shares_array && !buffer->copy_count && device->backend->shares_host_memory;
}

weft_status buffer_create(enum buffer_origin origin, weft_array elements, struct device *device,
                          const struct host_access *access, weft_buffer **buffer) {
    uint64_t bytes;
    weft_status status = elements_size(elements.count, elements.element_size, &bytes);
    if (status == WEFT_OK && origin != BUFFER_SCRATCH)
        status = check_host_array(elements.data, elements.count);
    if (status != WEFT_OK)
        return fail(status, "the buffer's array %s", weft_last_error());

    weft_buffer *made = malloc(sizeof *made);
    if (!made)
        return fail_out_of_memory();
    *made = (weft_buffer){.origin = origin, .elements = elements, .bytes = bytes};
    made->shares_array = origin == BUFFER_IN_PLACE && launches_stay_on_cpu();
    initialize_lock(made);
    if (device && composite_of(device))
        device = composite_of(device)->cpu;
    if (device && !is_in_place_on(made, device))
        status = add_copy(made, device, access);
    if (status == WEFT_OK)
        *buffer = made;
    else
        weft_buffer_free(made);
    return status;
}

void weft_buffer_free(weft_buffer *buffer) {
    if (!buffer)
        return;
    for (size_t i = 0; i < buffer->copy_count; i++)
        block_free(buffer->copies[i]);
    pthread_rwlock_destroy(lock_of(buffer));
    free(buffer);
}

const weft_array *buffer_elements(const weft_buffer *buffer) {
    return &buffer->elements;
}

void *buffer_lent_array(const weft_buffer *buffer) {
    return buffer->shares_array ? (void *)buffer->elements.data : NULL;
}

/* ---- Using a buffer ---- */

static bool is_on(const weft_buffer *buffer, const struct device *device) {
    return is_in_place_on(buffer, device) || copy_on(buffer, device);
}

static bool suits(const weft_buffer *buffer, struct device *const *devices, size_t count,
                  bool written) {
    for (size_t i = 0; i < count; i++)
        if (!is_on(buffer, devices[i]))
            return false;
    return !written || buffer->copy_count <= 1;
}

static weft_status bring(weft_buffer *buffer, struct device *const *devices, size_t count,
                         bool written, const struct host_access *access) {
    if (buffer->copy_count + count > MAX_COPIES)
        keep_only(buffer, buffer->copies[0]);
    for (size_t i = 0; i < count; i++)
        if (!copy_on(buffer, devices[i]))
            TRY(add_copy(buffer, devices[i], access));
    if (written)
        keep_only(buffer, *copy_on(buffer, devices[0]));
    return WEFT_OK;
}

weft_status buffer_hold(weft_buffer *buffer, struct device *const *devices, size_t count,
                        bool written, const struct host_access *access, device_address *addresses) {
    pthread_rwlock_rdlock(lock_of(buffer));
    if (!suits(buffer, devices, count, written)) {
        lock_exclusively(buffer);
        weft_status status = bring(buffer, devices, count, written, access);
        if (status != WEFT_OK) {
            buffer_release(buffer);
            return status;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const struct block *copy = copy_on(buffer, devices[i]);
        addresses[i] = copy ? copy->address : 0;
    }
    return WEFT_OK;
}

uint64_t buffer_bytes_to_bring(weft_buffer *buffer, const struct device *device) {
    if (atomic_load_explicit(&buffer->seen_on, memory_order_relaxed) == device)
        return 0;
    pthread_rwlock_rdlock(lock_of(buffer));
    if (is_on(buffer, device))
        buffer->seen_on = device;
    bool is_zeros = buffer->origin == BUFFER_SCRATCH && !buffer->copy_count;
    uint64_t bytes = is_zeros || is_on(buffer, device) ? 0 : buffer->bytes;
    buffer_release(buffer);
    return bytes;
}

_Atomic float *buffer_pulls(weft_buffer *buffer) {
    return buffer->pulls;
}

void buffer_release(weft_buffer *buffer) {
    pthread_rwlock_unlock(&buffer->lock);
}

/* The child of a fork may have lost the preferred copy's device, and still have another. */
static const struct block *reachable_copy(const weft_buffer *buffer, size_t preferred) {
    if (is_lost(buffer->copies[preferred].device->backend))
        for (size_t i = 0; i < buffer->copy_count; i++)
            if (!is_lost(buffer->copies[i].device->backend))
                return &buffer->copies[i];
    return &buffer->copies[preferred];
}

static weft_status copy_part(weft_buffer *buffer, enum direction direction,
                             const struct host_access *access, int64_t offset, int64_t count) {
    const char *verb = direction == UPLOAD ? "put" : "get";
    int64_t length = buffer->elements.count;
    if (buffer->origin == BUFFER_SCRATCH && (direction == UPLOAD || !buffer->elements.data))
        return fail(WEFT_ERROR_ARGUMENT, "cannot %s a scratch buffer, which has no host array",
                    verb);
    if (offset < 0 || count < 0 || offset > length - count)
        return fail(WEFT_ERROR_ARGUMENT,
                    "cannot %s %" PRId64 " elements at offset %" PRId64 " of a buffer of %" PRId64,
                    verb, count, offset, length);
    size_t size = buffer->elements.element_size;
    struct extent part = {offset * size, (offset + count) * size};

    pthread_rwlock_rdlock(lock_of(buffer));
    if (direction == UPLOAD && buffer->copy_count > 1) {
        lock_exclusively(buffer);
        keep_only(buffer, *reachable_copy(buffer, buffer->copy_count - 1));
    }
    weft_status status = WEFT_OK;
    if (buffer->copy_count)
        status =
            transfer(reachable_copy(buffer, 0), direction, host_array_of(buffer, access), part);
    buffer_release(buffer);
    return status;
}

weft_status buffer_put(weft_buffer *buffer, const struct host_access *access, int64_t offset,
                       int64_t count) {
    return copy_part(buffer, UPLOAD, access, offset, count);
}

weft_status buffer_get(weft_buffer *buffer, const struct host_access *access, int64_t offset,
                       int64_t count) {
    streak_note_get();
    return copy_part(buffer, DOWNLOAD, access, offset, count);
}
