/* Brings the scattered loads of one record together, as those of `v[3 * j]` and `v[3 * j + 1]`, so
 * that a gang can load the record whole. Each waits until the last one has passed its check. */
#pragma once

#include "analysis/divergence.h"
#include "backend/cpu/item/item.h"
#include "backend/cpu/target.h"

/* It only moves instructions within their blocks, so the divergence still holds. */
void join_neighbouring_loads(struct unit *unit, const struct item *item,
                             const struct divergence *divergence, const struct cpu_target *target);
