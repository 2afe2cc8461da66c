/* Makes one item run ITEM_ROWS rows, one after another in a loop. In a transposition each lane then
 * walks along memory, and so gets tiles (gang/tiles.c) in place of a gather or scatter. */
#pragma once

#include "analysis/cfg.h"
#include "backend/cpu/item/item.h"

/* Sets the item's `rows`, unless it has a loop or could fault, for which a row would be needed. */
void loop_over_rows(struct unit *unit, struct item *item, const struct cfg *cfg);
