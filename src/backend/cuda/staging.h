/* Copies between ordinary host memory and a GPU. The bus is several times faster from pinned
 * memory, so data goes in chunks through a ring of pinned slots, through a twin (twins.h), or as a
 * fetch: while the pool fills or empties one, the others cross. The GPU's context is current. */
#pragma once

#include "backend/cuda/fetches.h"

enum { STAGING_SLOTS = 8, SMALL_COPY_BYTES = 64 * 1024 };

/* Starts as all zeros, and serves one stream. */
struct staging {
    char *ring;
    size_t slot_bytes; /* grows with the copies that are asked for */
    unsigned next_slot;
    cu_event crossed[STAGING_SLOTS]; /* each slot's latest chunk has */
    char *small;                     /* pinned too: small copies take turns along it */
    size_t small_used;
    struct fetches fetches;
};

struct crossing {
    struct stream *stream;
    char *host;
    device_address device;
    size_t size;
    bool is_alone; /* the GPU has no other queue, so the courier may carry it */
    /* Optional, and left the same as the device's bytes. Unless an upload is small, it may still be
     * read until the stream is next waited for. */
    char *twin;
    size_t known_bytes; /* at the twin's start, which are the same as the device's already */
};

cu_result staging_upload(struct staging *staging, const struct crossing *copy);
cu_result staging_download(struct staging *staging, const struct crossing *copy);
