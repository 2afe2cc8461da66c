#include "backend/cuda/twins.h"

#include "base/numbers.h"
#include "base/os/machine.h"

#include <search.h>
#include <stdlib.h>

enum {
    UPLOADS_WORTH_A_TWIN = 2, /* times the allocation's size */
    HOST_MEMORY_DIVISOR = 16, /* twins take at most this fraction, and MOST_TWIN_BYTES */
    MOST_TWIN_BYTES = 1 << 30,
};

struct allocation {
    device_address address;
    uint64_t size, uploaded;
    char *twin;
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
    return gpu->queue_count == 1 ? find(gpu, address) : NULL;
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

void twins_release(struct gpu *gpu, device_address address) {
    struct allocation *allocation = find(gpu, address);
    if (allocation) {
        pthread_mutex_lock(&gpu->lock);
        tdelete(allocation, &gpu->allocations, compare);
        pthread_mutex_unlock(&gpu->lock);
    }
    if (allocation && allocation->twin) {
        cu.release_pinned(allocation->twin);
        gpu->twin_bytes -= allocation->size;
    }
    free(allocation);
    cu.release(address);
}

static void add_twin(struct gpu *gpu, struct allocation *allocation) {
    uint64_t most = MIN(physical_memory_bytes() / HOST_MEMORY_DIVISOR, MOST_TWIN_BYTES);
    void *twin;
    allocation->uploaded = 0;
    if (gpu->twin_bytes + allocation->size > most ||
        cu.allocate_pinned(&twin, allocation->size, 0) != CU_SUCCESS)
        return;
    allocation->twin = twin;
    gpu->twin_bytes += allocation->size;
}

/* Pinning is slow, so it is done here rather than in a copy, which may hold a Java array still. */
void twins_note_use(struct gpu *gpu, device_address address, bool writes) {
    struct allocation *allocation = find_if_alone(gpu, address);
    if (!allocation)
        return;
    if (!allocation->twin && allocation->uploaded > UPLOADS_WORTH_A_TWIN * allocation->size)
        add_twin(gpu, allocation);
    if (writes)
        allocation->known = (struct extent){0, 0};
}

static cu_result copy_through(struct allocation *allocation, struct staging *staging,
                              struct crossing copy,
                              cu_result (*move)(struct staging *, const struct crossing *)) {
    if (!allocation || !allocation->twin)
        return move(staging, &copy);
    struct extent part = {copy.device - allocation->address, 0}, known = allocation->known;
    part.end = part.begin + copy.size;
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
