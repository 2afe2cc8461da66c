#include "backend/cuda/twins.h"

#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/os/machine.h"

#include <search.h>
#include <stdlib.h>

enum {
    UPLOADS_WORTH_A_TWIN = 2, /* times the allocation's size */
    HOST_MEMORY_DIVISOR = 16, /* twins take at most this fraction, and MOST_TWIN_BYTES */
    MOST_TWIN_BYTES = 1 << 30,
    /* A twin that is unused for so long gives way to another. Pinning them all takes less. */
    STALE_NANOSECONDS = 1000000000,
};

struct allocation {
    device_address address;
    uint64_t size, uploaded;
    char *twin;
    int64_t used_at;
    struct extent known; /* where the twin is the same as the device's memory */
};

/* Ranges that overlap are equal, so a byte finds its allocation. */
static int compare(const void *first, const void *second) {
    const struct allocation *a = first, *b = second;
    return (a->address >= b->address + b->size) - (b->address >= a->address + a->size);
}

static struct allocation *find(struct gpu *gpu, device_address address) {
    pthread_mutex_lock(&gpu->lock);
    void *node =
        tfind(&(struct allocation){.address = address, .size = 1}, &gpu->allocations, compare);
    struct allocation *found = node ? *(struct allocation **)node : NULL;
    pthread_mutex_unlock(&gpu->lock);
    return found;
}

static struct allocation *find_if_alone(struct gpu *gpu, device_address address) {
    return gpu_has_one_queue(gpu) ? find(gpu, address) : NULL;
}

cu_result twins_allocate(struct gpu *gpu, uint64_t size, device_address *address) {
    CU_TRY(cu.allocate(address, size));
    /* Without a record, it only never gets a twin. */
    struct allocation *made = malloc(sizeof *made);
    if (!made)
        return CU_SUCCESS;
    *made = (struct allocation){.address = *address, .size = size};
    pthread_mutex_lock(&gpu->lock);
    bool is_listed = tsearch(made, &gpu->allocations, compare);
    pthread_mutex_unlock(&gpu->lock);
    if (!is_listed)
        free(made);
    return CU_SUCCESS;
}

static void remove_twin(struct gpu *gpu, struct allocation *allocation) {
    if (!allocation->twin)
        return;
    cu.release_pinned(allocation->twin);
    gpu->twin_bytes -= allocation->size;
    *allocation = (struct allocation){.address = allocation->address, .size = allocation->size};
}

void twins_release(struct gpu *gpu, device_address address) {
    struct allocation *allocation = find(gpu, address);
    if (allocation) {
        pthread_mutex_lock(&gpu->lock);
        tdelete(allocation, &gpu->allocations, compare);
        pthread_mutex_unlock(&gpu->lock);
        remove_twin(gpu, allocation);
    }
    free(allocation);
    cu.release(address);
}

struct sweep {
    struct gpu *gpu;
    int64_t stale_before;
};

static void remove_if_stale(const void *node, VISIT visit, void *context) {
    (void)visit;
    const struct sweep *sweep = context;
    struct allocation *allocation = *(struct allocation *const *)node;
    if (allocation->used_at < sweep->stale_before)
        remove_twin(sweep->gpu, allocation);
}

void twins_remove_stale(struct gpu *gpu, int64_t now) {
    pthread_mutex_lock(&gpu->lock);
    twalk_r(gpu->allocations, remove_if_stale, &(struct sweep){gpu, now - STALE_NANOSECONDS});
    pthread_mutex_unlock(&gpu->lock);
}

static bool has_room(const struct gpu *gpu, uint64_t size) {
    return gpu->twin_bytes + size <=
           MIN(physical_memory_bytes() / HOST_MEMORY_DIVISOR, MOST_TWIN_BYTES);
}

static void add_twin(struct gpu *gpu, struct stream *stream, struct allocation *allocation) {
    void *twin;
    allocation->uploaded = 0;
    if (!has_room(gpu, allocation->size) && stream_wait(stream) == CU_SUCCESS)
        twins_remove_stale(gpu, clock_nanoseconds());
    if (!has_room(gpu, allocation->size) ||
        cu.allocate_pinned(&twin, allocation->size, 0) != CU_SUCCESS)
        return;
    allocation->twin = twin;
    allocation->used_at = clock_nanoseconds();
    gpu->twin_bytes += allocation->size;
}

/* Pinning is slow, so it is done here rather than in a copy, which may hold a Java array still. */
void twins_note_use(struct gpu *gpu, struct stream *stream, device_address address, bool writes) {
    struct allocation *allocation = find_if_alone(gpu, address);
    if (!allocation)
        return;
    if (!allocation->twin && allocation->uploaded > UPLOADS_WORTH_A_TWIN * allocation->size)
        add_twin(gpu, stream, allocation);
    if (writes)
        allocation->known = (struct extent){0, 0};
}

char *twins_find(struct gpu *gpu, device_address address) {
    const struct allocation *allocation = find_if_alone(gpu, address);
    return allocation && allocation->twin ? allocation->twin + (address - allocation->address)
                                          : NULL;
}

static cu_result copy_through(struct allocation *allocation, struct staging *staging,
                              struct crossing copy,
                              cu_result (*move)(struct staging *, const struct crossing *)) {
    if (!allocation || !allocation->twin)
        return move(staging, &copy);
    struct extent part = {copy.device - allocation->address, 0}, known = allocation->known;
    part.end = part.begin + copy.size;
    allocation->used_at = clock_nanoseconds();
    copy.twin = allocation->twin + part.begin;
    if (known.begin <= part.begin && part.begin < known.end)
        copy.known_bytes = known.end - part.begin;

    allocation->known = (struct extent){0, 0};
    CU_TRY(move(staging, &copy));
    bool joins = known.begin < known.end && known.begin <= part.end && part.begin <= known.end;
    allocation->known =
        joins ? (struct extent){MIN(known.begin, part.begin), MAX(known.end, part.end)} : part;
    return CU_SUCCESS;
}

cu_result twins_upload(struct gpu *gpu, struct staging *staging, const struct crossing *copy) {
    struct allocation *allocation = find_if_alone(gpu, copy->device);
    if (allocation)
        allocation->uploaded += copy->size;
    return copy_through(allocation, staging, *copy, staging_upload);
}

cu_result twins_download(struct gpu *gpu, struct staging *staging, const struct crossing *copy) {
    return copy_through(find_if_alone(gpu, copy->device), staging, *copy, staging_download);
}
