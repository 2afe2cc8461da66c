/* What a kernel touches, as a formula over ids, scalars and loop bounds that is worked out once and
 * evaluated at each launch.
 *
 * Evaluation also settles the kernel's claims: numbered statements such as "this check cannot fail"
 * and "this sum does not wrap". A variant that is compiled for a set of proved claims serves every
 * launch that proves at least those. */
#pragma once

#include "ir/geometry.h"
#include "ir/image.h"
#include "ir/unit.h"
#include "passes/variant.h"

struct footprint;

/* Bytes of a buffer, from `begin` up to `end`. */
struct extent {
    uint64_t begin, end;
};

/* The extents lie inside the buffer; where nothing is known, the first two are all of it. */
struct buffer_use {
    struct extent may_read, may_write;
    struct extent must_write; /* has no gaps, and is empty if any check is left */
};

struct footprint_query {
    const struct geometry *geometry;
    struct box box;        /* not empty */
    int32_t passes;        /* at least 1 */
    const uint64_t *slots; /* as in a launch, but addresses are not read */
};

/* Analyses the unit's kernel, leaving it unchanged. The result is one block for free(). */
weft_status footprint_build(struct unit *unit, const struct kernel_image *image,
                            struct footprint **footprint);

/* Fills `proved`, and `uses` (one for each parameter) unless it is null. Safe from many threads. */
void footprint_evaluate(const struct footprint *footprint, const struct footprint_query *query,
                        uint64_t proved[BITS_WORDS(MAX_CLAIMS)], struct buffer_use *uses);

/* Makes use of proved claims, in a unit that holds the same IR as footprint_build was given. */
void footprint_apply(struct unit *unit, const struct footprint *footprint,
                     const uint64_t proved[BITS_WORDS(MAX_CLAIMS)]);
