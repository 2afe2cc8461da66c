#include "backend/cuda/fetches.h"

#include "backend/cuda/updates.h"
#include "base/numbers.h"

enum {
    MOST_FETCHED_BYTES = 16 << 20, /* beside more, the wait that a fetch saves is nothing */
    LEAST_AREA_BYTES = 256 * 1024,
    LEAST_BATCH_BYTES = 256 * 1024, /* for the pool to copy out */
    MOST_BATCH_BYTES = 2 << 20,
    PLACE_ALIGNMENT = 256,
};

static size_t total_bytes(const struct fetches *fetches) {
    size_t bytes = 0;
    for (size_t i = 0; i < fetches->count; i++)
        bytes += fetches->items[i].size;
    return bytes;
}

bool fetches_add(struct fetches *fetches, device_address from, size_t size) {
    if (fetches->count == MOST_PARCELS || total_bytes(fetches) + size > MOST_FETCHED_BYTES)
        return false;
    fetches->items[fetches->count++] = (struct fetch){.from = from, .size = size};
    return true;
}

static size_t share_count(const struct fetch *fetch) {
    return divide_rounding_up(fetch->size, COURIER_SHARE_BYTES);
}

static size_t receipt_bytes(const struct fetch *fetch) {
    return round_up(share_count(fetch) * sizeof *fetch->receipts, PLACE_ALIGNMENT);
}

static size_t bytes_in_area(const struct fetch *fetch) {
    size_t landing = fetch->landing ? 0 : fetch->from % PLACE_ALIGNMENT + fetch->size;
    return receipt_bytes(fetch) + round_up(landing, PLACE_ALIGNMENT);
}

static cu_result make_room(struct fetches *fetches) {
    size_t bytes = 0;
    for (size_t i = 0; i < fetches->count; i++)
        bytes += bytes_in_area(&fetches->items[i]);
    if (bytes <= fetches->area_bytes)
        return CU_SUCCESS;
    bytes = MAX(MAX(bytes, LEAST_AREA_BYTES), MIN(2 * fetches->area_bytes, MOST_FETCHED_BYTES));
    void *area;
    CU_TRY(cu.allocate_pinned(&area, bytes, 0));
    if (fetches->area)
        cu.release_pinned(fetches->area);
    fetches->area = area;
    fetches->area_bytes = bytes;
    return CU_SUCCESS;
}

cu_result fetches_send(struct fetches *fetches, struct stream *stream) {
    CU_TRY(make_room(fetches));
    fetches->are_sent = true;
    char *place = fetches->area;
    for (struct fetch *fetch = fetches->items; fetch < fetches->items + fetches->count; fetch++) {
        char *start = place;
        place += bytes_in_area(fetch);
        fetch->receipts = (receipt *)start;
        for (size_t i = 0; i < share_count(fetch); i++)
            atomic_init(&fetch->receipts[i], 0);
        if (!fetch->landing)
            fetch->landing = start + receipt_bytes(fetch) + fetch->from % PLACE_ALIGNMENT;
        CU_TRY(stream_carry(stream, (struct parcel){(uintptr_t)fetch->landing, fetch->from,
                                                    fetch->size, fetch->receipts}));
    }
    return stream_flush(stream);
}

cu_result fetches_await_start(const struct fetches *fetches, struct stream *stream) {
    return stream_await(stream, fetches->items[0].receipts);
}

struct fetch *fetches_find(struct fetches *fetches, device_address from, size_t size) {
    for (struct fetch *fetch = fetches->items; fetch < fetches->items + fetches->count; fetch++)
        if (fetches->are_sent && fetch->from + fetch->taken == from &&
            size <= fetch->size - fetch->taken)
            return fetch;
    return NULL;
}

/* Each batch is what arrived while the one before was being copied. */
cu_result fetch_take(struct fetch *fetch, struct stream *stream, char *to, size_t size) {
    while (size) {
        size_t least = fetch->taken + (size < 2 * LEAST_BATCH_BYTES ? size : LEAST_BATCH_BYTES);
        size_t most = fetch->taken + MIN(size, MOST_BATCH_BYTES);
        size_t share = fetch->taken / COURIER_SHARE_BYTES;
        for (; share * COURIER_SHARE_BYTES < most; share++) {
            if (fetch->receipts[share])
                continue;
            if (share * COURIER_SHARE_BYTES >= least)
                break;
            CU_TRY(stream_await(stream, &fetch->receipts[share]));
        }
        size_t batch = MIN(share * COURIER_SHARE_BYTES, most) - fetch->taken;
        update_bytes(to, fetch->landing + fetch->taken, batch, 0);
        fetch->taken += batch;
        to += batch;
        size -= batch;
    }
    return CU_SUCCESS;
}

bool fetches_are_under_way(const struct fetches *fetches) {
    for (size_t i = 0; fetches->are_sent && i < fetches->count; i++)
        if (fetches->items[i].taken < fetches->items[i].size)
            return true;
    return false;
}

cu_result fetches_drop(struct fetches *fetches, struct stream *stream) {
    bool must_wait = fetches_are_under_way(fetches);
    fetches->count = 0;
    fetches->are_sent = false;
    return must_wait ? stream_wait(stream) : CU_SUCCESS;
}
