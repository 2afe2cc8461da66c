/* Moves a launch's host arrays to and from a device with separate memory.
 *
 * In a split, a byte is contested if this share may write it, but need not, and another may too.
 * What was sent of those is remembered, and only what then differs comes back. */
#pragma once

#include "runtime/memory/device_memory.h"
#include "runtime/memory/regions.h"

/* A region on the device. */
struct mirror {
    struct block block;
    device_address base;
    char *sent; /* as long as the region, if any of it is contested */
};

struct transfers {
    struct plan *plan;
    struct device_queue queue; /* open from the first send on */
    struct regions regions;
    size_t mirror_count;
    struct mirror mirrors[MAX_PARAMETERS];
};

/* The uses are borrowed. Those of a split's shares have no must_write that another share may write
 * in a later pass. */
void transfers_begin(struct transfers *transfers, struct plan *plan, const struct buffer_use *uses,
                     const struct buffer_use *const *others, size_t other_count);
/* No launch is running. A step that fails has waited for the device. */
void transfers_end(struct transfers *transfers);

/* Before the first pass. Gives the plan's host arrays their addresses on the device. */
weft_status transfers_send(struct transfers *transfers);
/* Before the launch of the last pass, so that the device can send the results unasked. */
void transfers_expect_delivery(const struct transfers *transfers);
/* After the last, given how it ended. */
weft_status transfers_deliver(struct transfers *transfers, weft_status outcome);

/* Between two passes, every share publishes what others need, and then each catches up. */
weft_status transfers_publish(struct transfers *transfers);
weft_status transfers_catch_up(struct transfers *transfers);

/* Whether this share may write what another touches, or the reverse. */
bool transfers_are_entangled(const struct transfers *transfers);
/* What a send and a delivery move together. */
uint64_t transfers_bytes(const struct transfers *transfers);

static inline bool has_results(weft_status outcome) {
    return outcome == WEFT_OK || outcome == WEFT_CANCELLED || outcome == WEFT_ERROR_FAULT;
}
