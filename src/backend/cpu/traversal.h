#pragma once

#include "analysis/cfg.h"
#include "backend/cpu/item.h"

/* Whether a loop reads what depends on the item's column but not on its row, as a matrix product
 * does. Going down the columns then finds that data still in the cache. */
bool prefers_columns(struct unit *unit, const struct item *item, const struct cfg *cfg);
