/* What one compilation of a kernel may assume about its launches. A variant is compared and hashed
 * as bytes, so it has no padding, and what a kernel does not depend on stays zero. */
#pragma once

#include "base/bits.h"
#include "ir/limits.h"

enum { MAX_CLAIMS = 2048, MAX_STEERING = 12 };
enum { SHORT_ROW_ITEMS = 8, MANY_ROWS = 256 };

/* While every buffer is smaller than this, offsets fit in 32 bits with room for a vector's span. */
#define NARROW_BUFFER_BYTES ((UINT64_C(1) << 31) - (UINT64_C(1) << 24))

/* Values for some of a kernel's steering numbers; see passes/steering.h. */
struct fixed_values {
    uint64_t which;
    uint64_t values[MAX_STEERING];
    uint64_t is_thorough; /* 1 if the kernel has run long enough to repay a slow compilation */
};

struct variant {
    uint16_t group[3];    /* the group's shape, if the kernel uses groups or has local memory */
    uint8_t wide_buffers; /* 1 if some buffer has NARROW_BUFFER_BYTES or more */
    uint8_t negative_ids; /* 1 if some origin is below 0 */
    uint64_t short_rows;  /* 1 if the range is a few items wide and many high; only a hint */
    uint64_t local[BITS_WORDS(MAX_PARAMETERS)];   /* buffers that are local memory */
    uint64_t aliased[BITS_WORDS(MAX_PARAMETERS)]; /* buffers that overlap where one is written */
    struct fixed_values fixed;
    uint64_t proved[BITS_WORDS(MAX_CLAIMS)]; /* see passes/footprint/footprint.h */
};

static inline bool variant_has_local_memory(const struct variant *variant) {
    return bits_any(variant->local, BITS_WORDS(MAX_PARAMETERS));
}

/* 1 for a variant with no group shape. */
static inline unsigned group_extent(const struct variant *variant, unsigned dimension) {
    return variant->group[dimension] ? variant->group[dimension] : 1;
}

static inline unsigned group_items(const struct variant *variant) {
    return group_extent(variant, 0) * group_extent(variant, 1) * group_extent(variant, 2);
}
