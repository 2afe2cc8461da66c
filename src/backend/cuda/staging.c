#include "backend/cuda/staging.h"

#include "base/numbers.h"
#include "base/pool.h"

#include <string.h>

enum {
    SMALL_AREA_BYTES = 16 * SMALL_COPY_BYTES,
    SMALL_ALIGNMENT = 256,
    LEAST_CHUNKS = 4,             /* so that copying and crossing overlap */
    MIN_CHUNK_BYTES = 512 * 1024, /* takes as long to cross as to ask for */
    MAX_CHUNK_BYTES = 2 << 20,    /* crosses before the pool's threads fall asleep */
    SHARE_BYTES = 32 * 1024,      /* what a thread takes at a time */
    COPYING_THREADS = 8,          /* enough to outrun the bus; more get in its way */
    COMPARING_THREADS = 14,
};

/* ---- Within the host ---- */

struct update {
    char *to;
    const char *from;
    size_t size, known_bytes;
    _Atomic size_t claimed;
    _Atomic uint64_t changed; /* a bit for each share */
};
_Static_assert(MAX_CHUNK_BYTES / SHARE_BYTES <= 64, "a chunk's shares fit in a word");

static void update_shares(void *context, int worker) {
    (void)worker;
    struct update *update = context;
    uint64_t changed = 0;
    for (size_t at; (at = atomic_fetch_add(&update->claimed, SHARE_BYTES)) < update->size;) {
        size_t size = MIN(update->size - at, SHARE_BYTES);
        if (at + size <= update->known_bytes &&
            memcmp(update->to + at, update->from + at, size) == 0)
            continue;
        memcpy(update->to + at, update->from + at, size);
        changed |= UINT64_C(1) << (at / SHARE_BYTES);
    }
    if (changed)
        update->changed |= changed;
}

/* Copies up to a chunk, and returns a part that holds all the changes. Bytes past `known_bytes`
 * count as changed. */
static struct extent update_chunk(char *to, const char *from, size_t size, size_t known_bytes) {
    struct update update = {.to = to, .from = from, .size = size, .known_bytes = known_bytes};
    size_t threads = known_bytes ? COMPARING_THREADS : COPYING_THREADS;
    pool_run(size <= SMALL_COPY_BYTES ? 1 : (int)MIN(size / SHARE_BYTES, threads), update_shares,
             &update);
    uint64_t changed = update.changed;
    if (!changed)
        return (struct extent){0, 0};
    return (struct extent){(size_t)__builtin_ctzll(changed) * SHARE_BYTES,
                           MIN(size, (size_t)(64 - __builtin_clzll(changed)) * SHARE_BYTES)};
}

/* ---- Small copies ---- */

/* The driver may read pageable memory after an asynchronous copy has returned, so these are staged
 * as well. */
static cu_result claim_small(struct staging *staging, const struct crossing *copy, char **place) {
    if (!staging->small) {
        void *area;
        CU_TRY(cu.allocate_pinned(&area, SMALL_AREA_BYTES, 0));
        staging->small = area;
    }
    if (staging->small_used + copy->size > SMALL_AREA_BYTES) {
        CU_TRY(cu.wait_for_stream(copy->stream));
        staging->small_used = 0;
    }
    *place = staging->small + staging->small_used;
    staging->small_used += round_up(copy->size, SMALL_ALIGNMENT);
    return CU_SUCCESS;
}

static cu_result upload_small(struct staging *staging, const struct crossing *copy) {
    if (copy->twin && !update_chunk(copy->twin, copy->host, copy->size, copy->known_bytes).end)
        return CU_SUCCESS;
    char *place;
    CU_TRY(claim_small(staging, copy, &place));
    memcpy(place, copy->twin ? copy->twin : copy->host, copy->size);
    return cu.upload(copy->device, place, copy->size, copy->stream);
}

static cu_result download_small(struct staging *staging, const struct crossing *copy) {
    char *place = copy->twin;
    if (!place)
        CU_TRY(claim_small(staging, copy, &place));
    CU_TRY(cu.download(place, copy->device, copy->size, copy->stream));
    CU_TRY(cu.wait_for_stream(copy->stream));
    memcpy(copy->host, place, copy->size);
    staging->small_used = 0;
    return CU_SUCCESS;
}

/* ---- Large copies ---- */

static size_t chunk_bytes(size_t size) {
    size_t chunk = MIN_CHUNK_BYTES;
    while (chunk < MAX_CHUNK_BYTES && chunk * LEAST_CHUNKS < size)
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

static cu_result upload_through_twin(const struct crossing *copy, size_t chunk) {
    for (size_t at = 0; at < copy->size; at += chunk) {
        struct extent changed =
            update_chunk(copy->twin + at, copy->host + at, MIN(copy->size - at, chunk),
                         copy->known_bytes - MIN(at, copy->known_bytes));
        if (changed.end)
            CU_TRY(cu.upload(copy->device + at + changed.begin, copy->twin + at + changed.begin,
                             changed.end - changed.begin, copy->stream));
    }
    return CU_SUCCESS;
}

cu_result staging_upload(struct staging *staging, const struct crossing *copy) {
    if (copy->size <= SMALL_COPY_BYTES)
        return upload_small(staging, copy);
    size_t chunk = chunk_bytes(copy->size);
    if (copy->twin)
        return upload_through_twin(copy, chunk);

    CU_TRY(make_room(staging, copy->stream, chunk));
    for (size_t at = 0; at < copy->size; at += chunk) {
        size_t slot = staging->next_slot++ % STAGING_SLOTS, part = MIN(copy->size - at, chunk);
        CU_TRY(cu.wait_for_event(staging->crossed[slot]));
        update_chunk(slot_memory(staging, slot), copy->host + at, part, 0);
        CU_TRY(cu.upload(copy->device + at, slot_memory(staging, slot), part, copy->stream));
        CU_TRY(cu.record_event(staging->crossed[slot], copy->stream));
    }
    return CU_SUCCESS;
}

static char *landing(const struct staging *staging, const struct crossing *copy, size_t at,
                     size_t chunk) {
    return copy->twin ? copy->twin + at : slot_memory(staging, at / chunk % STAGING_SLOTS);
}

/* The last chunk needs no event, as nothing follows it in the stream. */
cu_result staging_download(struct staging *staging, const struct crossing *copy) {
    if (copy->size <= SMALL_COPY_BYTES)
        return download_small(staging, copy);
    size_t size = copy->size, chunk = chunk_bytes(size), asked = 0;
    CU_TRY(make_room(staging, copy->stream, chunk));
    for (size_t at = 0; at < size; at += chunk) {
        for (; asked < MIN(size, at + chunk * STAGING_SLOTS); asked += chunk) {
            CU_TRY(cu.download(landing(staging, copy, asked, chunk), copy->device + asked,
                               MIN(size - asked, chunk), copy->stream));
            if (asked + chunk < size)
                CU_TRY(
                    cu.record_event(staging->crossed[asked / chunk % STAGING_SLOTS], copy->stream));
        }
        CU_TRY(at + chunk < size ? cu.wait_for_event(staging->crossed[at / chunk % STAGING_SLOTS])
                                 : cu.wait_for_stream(copy->stream));
        update_chunk(copy->host + at, landing(staging, copy, at, chunk), MIN(size - at, chunk), 0);
    }
    return CU_SUCCESS;
}
