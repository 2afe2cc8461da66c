/* In what order, and from where, a range is best taken for the caches. */
#pragma once

#include "analysis/divergence.h"
#include "backend/cpu/item/item.h"
#include "backend/cpu/target.h"
#include "backend/cpu/task.h"

struct memory_habits {
    /* A loop reads what depends on the item's column but not on its row, as a matrix product does.
     */
    bool rows_share_loads;
    bool transposes;     /* an access is scattered along a row, but contiguous down a column */
    LLVMValueRef stream; /* the contiguous access that runs most often, or null */
};

struct memory_habits find_memory_habits(struct unit *unit, const struct item *item,
                                        const struct divergence *divergence,
                                        const struct cpu_target *target);

struct traversal plan_traversal(struct unit *unit, const struct item *item,
                                const struct memory_habits *habits);
