#include "backend/cuda/staging.h"

#include "base/numbers.h"
#include "base/pool.h"

#include <string.h>

enum {
    MIN_CHUNK_BYTES = 256 * 1024,
    MAX_CHUNK_BYTES = 4 << 20,
    SHARE_BYTES = 64 * 1024, /* what a thread copies at a time */
    MAX_COPY_THREADS = 16,   /* enough to outrun the bus */
};

struct copy {
    char *to;
    const char *from;
    size_t size;
    _Atomic size_t claimed;
};

static void copy_shares(void *context, int worker) {
    (void)worker;
    struct copy *copy = context;
    for (size_t at; (at = atomic_fetch_add(&copy->claimed, SHARE_BYTES)) < copy->size;)
        memcpy(copy->to + at, copy->from + at, MIN(copy->size - at, SHARE_BYTES));
}

static void copy_on_pool(char *to, const char *from, size_t size) {
    pool_run((int)MIN(size / SHARE_BYTES, MAX_COPY_THREADS), copy_shares,
             &(struct copy){.to = to, .from = from, .size = size});
}

/* Small enough that copying and crossing overlap. */
static size_t chunk_bytes(size_t size) {
    size_t chunk = MIN_CHUNK_BYTES;
    while (chunk < MAX_CHUNK_BYTES && chunk * STAGING_SLOTS < size)
        chunk *= 2;
    return chunk;
}

static cu_result make_room(struct staging *staging, cu_stream stream, size_t chunk) {
    if (staging->slot_bytes >= chunk)
        return CU_SUCCESS;
    for (int i = 0; i < STAGING_SLOTS; i++)
        if (!staging->crossed[i])
            CU_TRY(cu.create_event(&staging->crossed[i], CU_EVENT_DISABLE_TIMING));
    CU_TRY(cu.wait_for_stream(stream));
    void *ring;
    CU_TRY(cu.allocate_pinned(&ring, chunk * STAGING_SLOTS, 0));
    if (staging->ring)
        cu.release_pinned(staging->ring);
    staging->ring = ring;
    staging->slot_bytes = chunk;
    return CU_SUCCESS;
}

static char *slot_memory(const struct staging *staging, size_t slot) {
    return staging->ring + slot * staging->slot_bytes;
}

cu_result staging_upload(struct staging *staging, cu_stream stream, device_address to,
                         const char *from, size_t size) {
    /* The driver reads pageable memory before it returns, but the caller may have pinned its own.
     */
    if (size <= DIRECT_COPY_BYTES)
        return cu.upload(to, memcpy(staging->small, from, size), size, stream);

    size_t chunk = chunk_bytes(size);
    CU_TRY(make_room(staging, stream, chunk));
    for (size_t at = 0; at < size; at += chunk) {
        size_t slot = staging->next_slot++ % STAGING_SLOTS, part = MIN(size - at, chunk);
        CU_TRY(cu.wait_for_event(staging->crossed[slot]));
        copy_on_pool(slot_memory(staging, slot), from + at, part);
        CU_TRY(cu.upload(to + at, slot_memory(staging, slot), part, stream));
        CU_TRY(cu.record_event(staging->crossed[slot], stream));
    }
    return CU_SUCCESS;
}

cu_result staging_download(struct staging *staging, cu_stream stream, char *to, device_address from,
                           size_t size) {
    if (size <= DIRECT_COPY_BYTES) {
        CU_TRY(cu.download(to, from, size, stream));
        return cu.wait_for_stream(stream);
    }

    size_t chunk = chunk_bytes(size), asked = 0;
    CU_TRY(make_room(staging, stream, chunk));
    for (size_t at = 0; at < size; at += chunk) {
        for (; asked < MIN(size, at + chunk * STAGING_SLOTS); asked += chunk) {
            size_t slot = asked / chunk % STAGING_SLOTS;
            CU_TRY(cu.download(slot_memory(staging, slot), from + asked, MIN(size - asked, chunk),
                               stream));
            CU_TRY(cu.record_event(staging->crossed[slot], stream));
        }
        size_t slot = at / chunk % STAGING_SLOTS;
        CU_TRY(cu.wait_for_event(staging->crossed[slot]));
        copy_on_pool(to + at, slot_memory(staging, slot), MIN(size - at, chunk));
    }
    return CU_SUCCESS;
}
