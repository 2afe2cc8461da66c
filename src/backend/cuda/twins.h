/* Memory that is uploaded to again and again gets a twin in pinned host memory, through which its
 * copies go. The twin then tells what the device holds, so an upload compares, and sends only what
 * has changed. That is several times faster than the bus.
 *
 * Twins are used only while the GPU has one queue, so that nothing happens behind their backs. */
#pragma once

#include "backend/cuda/gpu.h"
#include "backend/cuda/staging.h"

/* Every allocation is made and released through these. The GPU's context is current throughout. */
cu_result twins_allocate(struct gpu *gpu, uint64_t size, device_address *address);
void twins_release(struct gpu *gpu, device_address address);

/* As staging's, through the twin if there is one. */
cu_result twins_upload(struct gpu *gpu, struct staging *staging, const struct crossing *copy);
cu_result twins_download(struct gpu *gpu, struct staging *staging, const struct crossing *copy);

/* The place in a twin through which a copy of this address would go, or null. */
char *twins_find(struct gpu *gpu, device_address address);

/* Frees those that have long been unused, as when there is no room. No copy is under way. */
void twins_remove_stale(struct gpu *gpu, int64_t now);

/* Before the device works on the allocation that holds this address, if there is one. */
void twins_note_use(struct gpu *gpu, struct stream *stream, device_address address, bool writes);
