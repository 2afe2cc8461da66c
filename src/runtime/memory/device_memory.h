/* Blocks of a device's memory. A GPU's driver is slow to allocate and free, so some freed blocks
 * are kept for reuse, until the device runs short. */
#pragma once

#include "backend/backend.h"

struct block {
    struct device *device;
    device_address address;
    uint64_t size;
};

/* The block has any contents, and may be larger than asked. */
weft_status block_allocate(struct device *device, uint64_t size, struct block *block);

/* No queued work may still use the block. */
void block_free(struct block block);

/* Gives the blocks that are kept for a device back to it. False if there were none. */
bool release_spare_blocks(struct device *device);
