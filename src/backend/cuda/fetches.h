/* Downloads by the courier. A fetch may follow a launch into the stream before anyone waits, and
 * the host copies out each share as it arrives. The GPU's context is current during these calls. */
#pragma once

#include "backend/cuda/stream.h"

struct fetch {
    device_address from;
    size_t size;
    char *landing; /* pinned */
    receipt *receipts;
    size_t taken; /* bytes that have been copied out */
};

/* Starts as all zeros. */
struct fetches {
    size_t count;
    struct fetch items[MOST_PARCELS];
    bool are_sent;
    char *area; /* pinned: receipts, and the landings that are not in a twin */
    size_t area_bytes;
};

/* Before they are sent. False if there would be too many, or too many bytes. */
bool fetches_add(struct fetches *fetches, device_address from, size_t size);
/* Gives a landing to those that have none, and flushes the stream. */
cu_result fetches_send(struct fetches *fetches, struct stream *stream);
/* Waits for all that was in the stream before them. */
cu_result fetches_await_start(const struct fetches *fetches, struct stream *stream);

/* The one that has been sent for these bytes, or null. */
struct fetch *fetches_find(struct fetches *fetches, device_address from, size_t size);
/* Copies out its next bytes. */
cu_result fetch_take(struct fetch *fetch, struct stream *stream, char *to, size_t size);

/* Whether one may still be writing to its landing. */
bool fetches_are_under_way(const struct fetches *fetches);
/* Waits for any that is, and forgets them all. */
cu_result fetches_drop(struct fetches *fetches, struct stream *stream);
