/* Chooses the dimension along which the lanes run. It is x, unless the kernel's arrays lie the
 * other way, as in a[x][y]. */
#pragma once

#include "backend/cpu/item/item.h"

/* For an item whose lanes run along x, and which has no private memory yet. Sets its lane axis. */
void choose_lane_axis(struct unit *unit, struct item *item);
