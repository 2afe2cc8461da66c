/* Turns a caller's range into the geometry of a launch. */
#pragma once

#include "ir/geometry.h"

#include <weft.h>

enum { MAX_CHOSEN_GROUP_SIZE = 256 };

/* Unlike a launch's geometry, the result may have sizes of 0, and its group is all 0 where the
 * range leaves the choice to Weft. */
weft_status range_check(const weft_range *range, struct geometry *geometry);

static inline bool range_is_empty(const weft_range *range) {
    return !range->size[0] || !range->size[1] || !range->size[2] || !range->passes;
}

/* Sets a group of at most `most_items`. The choice depends on the sizes alone. */
void choose_group(struct geometry *geometry, int32_t most_items);
