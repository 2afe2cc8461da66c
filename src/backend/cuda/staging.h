/* Copies between ordinary host memory and a GPU. The bus is several times faster from pinned
 * memory, so data goes in chunks through a ring of pinned slots: while the pool fills or empties
 * one, the others cross. The GPU's context is current during these calls. */
#pragma once

#include "backend/cuda/driver.h"

enum { STAGING_SLOTS = 4, DIRECT_COPY_BYTES = 64 * 1024 };

/* Starts as all zeros, and serves one stream. */
struct staging {
    char *ring;
    size_t slot_bytes; /* grows with the copies that are asked for */
    unsigned next_slot;
    cu_event crossed[STAGING_SLOTS]; /* each slot's latest chunk has */
    char small[DIRECT_COPY_BYTES];
};

cu_result staging_upload(struct staging *staging, cu_stream stream, device_address to,
                         const char *from, size_t size);
cu_result staging_download(struct staging *staging, cu_stream stream, char *to, device_address from,
                           size_t size);
