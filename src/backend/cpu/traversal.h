/* In what order, and from where, a range is best taken for the caches. */
#pragma once

#include "analysis/divergence.h"
#include "backend/cpu/item.h"
#include "backend/cpu/target.h"
#include "backend/cpu/task.h"

struct traversal plan_traversal(struct unit *unit, const struct item *item,
                                const struct divergence *divergence,
                                const struct cpu_target *target);
