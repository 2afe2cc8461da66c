/* Compiled kernels on disk, a file for each. The cache never fails a launch: what cannot be read or
 * trusted is a miss, and what cannot be written is dropped. */
#pragma once

#include "base/bytes.h"
#include "passes/variant.h"
#include "runtime/code/digest.h"

/* Covers all that the code depends on, this build of Weft included. */
struct digest disk_cache_key(struct digest image, const struct variant *variant,
                             const char *target);

bool disk_cache_read(struct digest key, struct bytes *code);
void disk_cache_write(struct digest key, const struct bytes *code);
