/* Makes one item do the work of several rows, where a loop reads what depends on the column but
 * not on the row, as a matrix product does. Each such load then serves all the rows.
 *
 * Whatever depends on the row is repeated for each. If ITEM_ROWS is fewer, the last row is run more
 * than once, which does no harm since its copies go in step. Where the rows would branch apart, or
 * any but the first would fault, the gang gives up while it still can (speculation.h). */
#pragma once

#include "analysis/divergence.h"
#include "backend/cpu/item/item.h"

/* Sets the item's `rows`, unless the kernel does not allow it. */
void jam_rows(struct unit *unit, struct item *item, const struct divergence *divergence,
              unsigned rows);
