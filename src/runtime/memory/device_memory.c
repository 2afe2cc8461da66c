#include "runtime/memory/device_memory.h"

#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "runtime/devices.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

enum {
    MAX_SPARE_BLOCKS = 64,   /* for each device */
    SPARE_MEMORY_DIVISOR = 8 /* spare blocks hold at most this fraction of a device's memory */
};

static struct {
    pthread_mutex_t lock;
    struct block blocks[4 * MAX_SPARE_BLOCKS]; /* oldest first */
    size_t count;
} spare = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct block remove_spare(size_t index) {
    struct block block = spare.blocks[index];
    spare.count--;
    memmove(&spare.blocks[index], &spare.blocks[index + 1], (spare.count - index) * sizeof block);
    return block;
}

/* Takes the newest block that would not be more than a third unused. */
static bool take_spare(struct device *device, uint64_t size, struct block *block) {
    bool found = false;
    pthread_mutex_lock(&spare.lock);
    for (size_t i = spare.count; !found && i-- > 0;) {
        const struct block *candidate = &spare.blocks[i];
        found = candidate->device == device && candidate->size >= size &&
                candidate->size - size <= size / 2;
        if (found)
            *block = remove_spare(i);
    }
    pthread_mutex_unlock(&spare.lock);
    return found;
}

/* Takes the device's oldest block, if its spare blocks pass either bound. */
static bool take_excess(struct device *device, size_t most_blocks, uint64_t most_bytes,
                        struct block *block) {
    size_t count = 0, oldest = 0;
    uint64_t bytes = 0;
    pthread_mutex_lock(&spare.lock);
    for (size_t i = spare.count; i-- > 0;)
        if (spare.blocks[i].device == device) {
            count++;
            bytes += spare.blocks[i].size;
            oldest = i;
        }
    bool excess = count > most_blocks || bytes > most_bytes;
    if (excess)
        *block = remove_spare(oldest);
    pthread_mutex_unlock(&spare.lock);
    return excess;
}

static bool add_spare(struct block block) {
    pthread_mutex_lock(&spare.lock);
    bool room = spare.count < COUNT_OF(spare.blocks);
    if (room)
        spare.blocks[spare.count++] = block;
    pthread_mutex_unlock(&spare.lock);
    return room;
}

static void release(struct block block) {
    block.device->backend->release(block.device, block.address, block.size);
}

/* A release may wait for the device, so it happens outside the lock. */
static bool trim(struct device *device, size_t most_blocks, uint64_t most_bytes) {
    bool released = false;
    for (struct block block; take_excess(device, most_blocks, most_bytes, &block); released = true)
        release(block);
    return released;
}

bool release_spare_blocks(struct device *device) {
    return trim(device, 0, 0);
}

weft_status block_allocate(struct device *device, uint64_t size, struct block *block) {
    TRY(check_not_lost(device->backend));
    size = MAX(size, 1);
    if (!device->backend->shares_host_memory && take_spare(device, size, block))
        return WEFT_OK;
    *block = (struct block){.device = device, .size = size};
    weft_status status = device->backend->allocate(device, size, &block->address);
    if (status == WEFT_ERROR_MEMORY && !device->backend->shares_host_memory &&
        release_spare_blocks(device)) {
        log_line("%s is short of memory: released its spare blocks", device->info.id);
        status = device->backend->allocate(device, size, &block->address);
    }
    if (status == WEFT_ERROR_MEMORY)
        return fail(status, "out of memory on %s: cannot allocate %" PRIu64 " bytes",
                    device->info.id, size);
    return status;
}

void block_free(struct block block) {
    struct device *device = block.device;
    if (is_lost(device->backend))
        return;
    uint64_t most_bytes = device->info.memory_bytes / SPARE_MEMORY_DIVISOR;
    if (!device->backend->shares_host_memory && block.size <= most_bytes && add_spare(block))
        trim(device, MAX_SPARE_BLOCKS, most_bytes);
    else
        release(block);
}
