/* A composite device that runs each launch on all its members at once. */
#pragma once

#include "runtime/composite.h"

/* With `weights`, one for each member, the shares are fixed in their proportion; with null they
 * follow measured speed. Equal splits are the same device, which lasts as long as the process. */
weft_status split_find(struct device *cpu, struct device *const *members, const uint32_t *weights,
                       size_t count, int64_t (*clock)(void), struct device **device);

/* Why the plan must run whole on one device, or null. */
const char *split_obstacle(const struct plan *plan);

/* Gives the shares with which launches of the plan's size start, in any unit. */
void split_suggest(struct composite *split, const struct plan *plan, const float *speeds);
