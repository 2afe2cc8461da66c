/* Folds a range into rows, for a kernel that divides its id by a width that the launch fixes. No
 * gang then spans two rows, so `id / width` is the row's number and `id % width` counts along it.
 */
#pragma once

#include "backend/cpu/item/item.h"

/* Replaces those divisions in an item whose ids are still built-ins, and defines the module's
 * ROW_LENGTH_FUNCTION_NAME. Returns false, having changed nothing, if there are none. */
bool fold_into_rows(struct unit *unit, const struct item *item);
