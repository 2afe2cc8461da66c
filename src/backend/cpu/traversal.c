#include "backend/cpu/traversal.h"

#include "backend/cpu/gang/addresses.h"

static bool rows_share_loads(struct unit *unit, const struct item *item, const struct cfg *cfg) {
    struct map by_column = dependents_of(unit, item_lane(item));
    struct map by_row = dependents_of(unit, item_row(item));
    if (by_row.count == 1) /* there are no rows */
        return false;
    for (size_t b = 0; b < cfg->blocks.count; b++) {
        const struct block *block = cfg->blocks.items[b];
        FOR_EACH_INSTRUCTION (instruction, block->ref)
            if (block->loop && LLVMIsALoadInst(instruction) && map_get(&by_column, instruction) &&
                !map_get(&by_row, instruction))
                return true;
    }
    return false;
}

static bool transposes(struct unit *unit, const struct item *item,
                       const struct divergence *divergence, const struct cpu_target *target) {
    if (!LLVMGetFirstUse(item_row(item)))
        return false;
    const struct divergence *down = NULL;
    for (size_t b = 0; b < divergence->cfg->blocks.count; b++) {
        FOR_EACH_INSTRUCTION (access, divergence->cfg->blocks.items[b]->ref) {
            if (!is_load_or_store(access))
                continue;
            struct access_plan plan = plan_access(unit, item, divergence, target, access);
            if (plan.pattern != ACCESS_SCATTERED)
                continue;
            down = down ? down : analyze_divergence(unit, item->function, item_row(item));
            if (offset_shape(down, &plan.address).stride ==
                (int64_t)type_size(unit, accessed_type(access)))
                return true;
        }
    }
    return false;
}

/* A store counts for more than a load. */
static LLVMValueRef busiest_stream(struct unit *unit, const struct item *item,
                                   const struct divergence *divergence,
                                   const struct cpu_target *target) {
    LLVMValueRef busiest = NULL;
    unsigned best = 0;
    for (size_t b = 0; b < divergence->cfg->blocks.count; b++) {
        const struct block *block = divergence->cfg->blocks.items[b];
        FOR_EACH_INSTRUCTION (access, block->ref) {
            if (!is_load_or_store(access))
                continue;
            unsigned weight =
                2 * (block->loop ? block->loop->depth : 0) + access_writes(access) + 1;
            struct access_plan plan = plan_access(unit, item, divergence, target, access);
            if (plan.pattern == ACCESS_EXCHANGED) /* which needs gangs that start at round ids */
                return NULL;
            if (weight > best && plan.step == 1 && LLVMIsAArgument(plan.address.base) &&
                plan.address.base != item_parameter(item, item->function, ITEM_PRIVATE)) {
                best = weight;
                busiest = access;
            }
        }
    }
    return busiest;
}

struct memory_habits find_memory_habits(struct unit *unit, const struct item *item,
                                        const struct divergence *divergence,
                                        const struct cpu_target *target) {
    struct memory_habits habits = {.rows_share_loads =
                                       rows_share_loads(unit, item, divergence->cfg)};
    if (item->layout == LAYOUT_RANGE_ROWS) {
        habits.transposes = transposes(unit, item, divergence, target);
        habits.stream = busiest_stream(unit, item, divergence, target);
    }
    return habits;
}

struct traversal plan_traversal(struct unit *unit, const struct item *item,
                                const struct memory_habits *habits) {
    struct traversal traversal = {
        .columns_first =
            item->layout == LAYOUT_RANGE_ROWS &&
            (item->variant->short_rows || habits->rows_share_loads || habits->transposes)};
    if (habits->stream) {
        LLVMValueRef buffer = decompose_address(unit, accessed_pointer(habits->stream)).base;
        traversal.aligned_slot = argument_number(buffer);
        traversal.aligned_element_size = (uint32_t)type_size(unit, accessed_type(habits->stream));
    }
    return traversal;
}
