/* Host arrays that overlap or touch form a region, which has one block on a device, so that the
 * kernel sees them related as they are on the host. What is done with each byte of a region follows
 * from what the footprints of all its arrays say about that byte. */
#pragma once

#include "runtime/plan.h"

struct region {
    const struct bound_array *const *arrays; /* in order of address */
    size_t array_count;
    uint64_t size;
    uint32_t alignment;
    uint32_t store_unit; /* as in kernel_traits, for all its arrays */
};

struct regions {
    const struct buffer_use *uses;          /* of each parameter */
    const struct buffer_use *const *others; /* the same for the other shares of a split */
    size_t other_count, count;
    struct region items[MAX_PARAMETERS];
    const struct bound_array *arrays[MAX_PARAMETERS];
};

struct byte_use {
    bool may_read, may_write, must_write;
    bool others_read, others_write;
};

typedef bool byte_rule(struct byte_use);

/* Fills in all but the uses. */
void find_regions(const struct plan *plan, struct regions *regions);

static inline uint64_t offset_in(const struct region *region, const struct bound_array *array) {
    return array->place.begin - region->arrays[0]->place.begin;
}

/* Moves `run` on to the next run of bytes for which `rule` holds. False if there is none. */
bool next_run(const struct regions *regions, const struct region *region, byte_rule *rule,
              struct extent *run);

uint64_t count_bytes(const struct regions *regions, byte_rule *rule);
