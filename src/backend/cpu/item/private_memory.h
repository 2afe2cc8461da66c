#pragma once

#include "backend/cpu/item/item.h"

/* Moves the item's allocas into its gang's private memory, and returns the bytes for each lane. */
uint32_t lower_private_memory(struct unit *unit, const struct item *item);
