#include "backend/cpu/traversal.h"

#include "ir/values.h"

static struct map dependents_of_index(struct unit *unit, const struct item *item,
                                      unsigned dimension) {
    struct map dependents = {0};
    value_list pending = {0};
    LIST_PUSH(unit->arena, pending, item_parameter(item, item->function, ITEM_INDEX + dimension));
    while (pending.count) {
        LLVMValueRef value = pending.items[--pending.count];
        if (map_get(&dependents, value))
            continue;
        map_put(unit->arena, &dependents, value, value);
        FOR_EACH_USE (use, value)
            LIST_PUSH(unit->arena, pending, LLVMGetUser(use));
    }
    return dependents;
}

bool prefers_columns(struct unit *unit, const struct item *item, const struct cfg *cfg) {
    if (item->layout != LAYOUT_RANGE_ROWS)
        return false;
    struct map by_column = dependents_of_index(unit, item, 0),
               by_row = dependents_of_index(unit, item, 1);
    for (size_t b = 0; b < cfg->blocks.count; b++) {
        const struct block *block = cfg->blocks.items[b];
        FOR_EACH_INSTRUCTION (instruction, block->ref)
            if (block->loop && LLVMIsALoadInst(instruction) && map_get(&by_column, instruction) &&
                !map_get(&by_row, instruction))
                return true;
    }
    return false;
}
