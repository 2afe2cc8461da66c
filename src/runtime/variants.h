/* Finds or compiles the code that a launch runs. */
#pragma once

#include "runtime/kernel.h"

/* For one device, group shape and set of local buffers, a kernel gets this many variants and then
 * one that assumes nothing more. */
enum { MAX_VARIANTS = 8 };

/* Gives code that assumes no more than `wanted` does. Takes no lock if that code is loaded. */
weft_status variant_find(struct kernel *kernel, struct device *device, const struct variant *wanted,
                         struct executable **executable);

enum readiness { CODE_READY, CODE_PENDING, CODE_REFUSED };

/* Says whether variant_find would return at once, and if not has the code made in the background.
 */
enum readiness variant_request(struct kernel *kernel, struct device *device,
                               const struct variant *wanted);

void variants_free(struct kernel *kernel);
