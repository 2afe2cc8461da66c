#include "backend/cuda/staging.h"

#include "backend/cuda/updates.h"
#include "base/numbers.h"

#include <string.h>

enum {
    SMALL_AREA_BYTES = 16 * SMALL_COPY_BYTES,
    SMALL_ALIGNMENT = 256,
    LEAST_CHUNKS = 4,             /* so that copying and crossing overlap */
    MIN_CHUNK_BYTES = 512 * 1024, /* takes as long to cross as to ask for */
    MAX_CHUNK_BYTES = 2 << 20,    /* crosses before the pool's threads fall asleep */
    MAX_COMPARED_BYTES = 8 << 20, /* in a chunk, after which they all wait for the slowest */
    MOST_HELD_BYTES = 256 * 1024, /* of an upload, for it to start together with the launch */
};

/* From pinned memory. */
static cu_result send_up(const struct crossing *copy, size_t at, const char *from, size_t size) {
    if (!copy->is_alone)
        return stream_upload(copy->stream, copy->device + at, from, size);
    CU_TRY(stream_carry(copy->stream,
                        (struct parcel){copy->device + at, (uintptr_t)from, size, NULL}));
    return size > MOST_HELD_BYTES ? stream_flush(copy->stream) : CU_SUCCESS;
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
    size_t phase = copy->device % SMALL_ALIGNMENT;
    if (staging->small_used + phase + copy->size > SMALL_AREA_BYTES) {
        CU_TRY(stream_wait(copy->stream));
        staging->small_used = 0;
    }
    *place = staging->small + staging->small_used + phase;
    staging->small_used += round_up(phase + copy->size, SMALL_ALIGNMENT);
    return CU_SUCCESS;
}

static cu_result upload_small(struct staging *staging, const struct crossing *copy) {
    if (copy->twin && !update_bytes(copy->twin, copy->host, copy->size, copy->known_bytes).end)
        return CU_SUCCESS;
    char *place;
    CU_TRY(claim_small(staging, copy, &place));
    memcpy(place, copy->twin ? copy->twin : copy->host, copy->size);
    return send_up(copy, 0, place, copy->size);
}

static cu_result download_small(struct staging *staging, const struct crossing *copy) {
    char *place = copy->twin;
    if (!place)
        CU_TRY(claim_small(staging, copy, &place));
    CU_TRY(stream_download(copy->stream, place, copy->device, copy->size));
    CU_TRY(stream_wait(copy->stream));
    memcpy(copy->host, place, copy->size);
    staging->small_used = 0;
    return CU_SUCCESS;
}

/* ---- Large copies ---- */

static size_t chunk_bytes(size_t size, size_t most) {
    size_t chunk = MIN_CHUNK_BYTES;
    while (chunk < most && chunk * LEAST_CHUNKS < size)
        chunk *= 2;
    return chunk;
}

static cu_result make_room(struct staging *staging, struct stream *stream, size_t chunk) {
    if (staging->slot_bytes >= chunk)
        return CU_SUCCESS;
    for (int i = 0; i < STAGING_SLOTS; i++)
        if (!staging->crossed[i])
            CU_TRY(cu.create_event(&staging->crossed[i], CU_EVENT_DISABLE_TIMING));
    CU_TRY(stream_wait(stream));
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

static cu_result upload_through_twin(const struct crossing *copy) {
    size_t chunk = chunk_bytes(copy->size, MAX_COMPARED_BYTES);
    for (size_t at = 0; at < copy->size; at += chunk) {
        struct extent changed =
            update_bytes(copy->twin + at, copy->host + at, MIN(copy->size - at, chunk),
                         copy->known_bytes - MIN(at, copy->known_bytes));
        if (changed.end)
            CU_TRY(send_up(copy, at + changed.begin, copy->twin + at + changed.begin,
                           changed.end - changed.begin));
    }
    return CU_SUCCESS;
}

cu_result staging_upload(struct staging *staging, const struct crossing *copy) {
    CU_TRY(fetches_drop(&staging->fetches, copy->stream));
    if (copy->size <= SMALL_COPY_BYTES)
        return upload_small(staging, copy);
    if (copy->twin)
        return upload_through_twin(copy);

    size_t chunk = chunk_bytes(copy->size, MAX_CHUNK_BYTES);
    CU_TRY(make_room(staging, copy->stream, chunk));
    for (size_t at = 0; at < copy->size; at += chunk) {
        size_t slot = staging->next_slot++ % STAGING_SLOTS, part = MIN(copy->size - at, chunk);
        CU_TRY(cu.wait_for_event(staging->crossed[slot]));
        update_bytes(slot_memory(staging, slot), copy->host + at, part, 0);
        CU_TRY(stream_upload(copy->stream, copy->device + at, slot_memory(staging, slot), part));
        CU_TRY(cu.record_event(staging->crossed[slot], copy->stream->handle));
    }
    return CU_SUCCESS;
}

static char *landing(const struct staging *staging, const struct crossing *copy, size_t at,
                     size_t chunk) {
    return copy->twin ? copy->twin + at : slot_memory(staging, at / chunk % STAGING_SLOTS);
}

/* The last chunk needs no event, as nothing follows it in the stream. */
static cu_result download_by_engine(struct staging *staging, const struct crossing *copy) {
    if (copy->size <= SMALL_COPY_BYTES)
        return download_small(staging, copy);
    size_t size = copy->size, chunk = chunk_bytes(size, MAX_CHUNK_BYTES), asked = 0;
    CU_TRY(make_room(staging, copy->stream, chunk));
    for (size_t at = 0; at < size; at += chunk) {
        for (; asked < MIN(size, at + chunk * STAGING_SLOTS); asked += chunk) {
            CU_TRY(stream_download(copy->stream, landing(staging, copy, asked, chunk),
                                   copy->device + asked, MIN(size - asked, chunk)));
            if (asked + chunk < size)
                CU_TRY(cu.record_event(staging->crossed[asked / chunk % STAGING_SLOTS],
                                       copy->stream->handle));
        }
        CU_TRY(at + chunk < size ? cu.wait_for_event(staging->crossed[at / chunk % STAGING_SLOTS])
                                 : stream_wait(copy->stream));
        update_bytes(copy->host + at, landing(staging, copy, at, chunk), MIN(size - at, chunk), 0);
    }
    return CU_SUCCESS;
}

cu_result staging_download(struct staging *staging, const struct crossing *copy) {
    struct fetches *fetches = &staging->fetches;
    struct fetch *fetch = fetches_find(fetches, copy->device, copy->size);
    if (!fetch) {
        if (!copy->is_alone || fetches_are_under_way(fetches))
            return download_by_engine(staging, copy);
        CU_TRY(fetches_drop(fetches, copy->stream));
        if (!fetches_add(fetches, copy->device, copy->size))
            return download_by_engine(staging, copy);
        fetch = &fetches->items[0];
        fetch->landing = copy->twin;
        CU_TRY(fetches_send(fetches, copy->stream));
    }
    staging->small_used = 0;
    return fetch_take(fetch, copy->stream, copy->host, copy->size);
}
