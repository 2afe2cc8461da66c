#include "backend/cpu/item/axes.h"

#include "backend/cpu/gang/addresses.h"
#include "ir/remarks.h"

#include <stdlib.h>

enum { GATHER_COST = 12, SCATTER_COST = 20, ROUNDS_IN_LOOP = 16 };

static double access_cost(struct unit *unit, const struct divergence *divergence,
                          LLVMValueRef access) {
    struct address address = decompose_address(unit, accessed_pointer(access));
    struct shape shape = offset_shape(divergence, &address);
    int64_t step = llabs(shape.stride) / (int64_t)type_size(unit, accessed_type(access));
    if (LLVMIsAAllocaInst(address.base) || shape.kind == SHAPE_UNIFORM)
        return 0;
    if (shape.kind == SHAPE_LINEAR && step <= LONGEST_STEP)
        return (double)step;
    return access_writes(access) ? SCATTER_COST : GATHER_COST;
}

/* A rough time for one gang, if the parameter were what counts the lanes. */
static double cost_along(struct unit *unit, const struct item *item, unsigned parameter) {
    const struct divergence *divergence =
        analyze_divergence(unit, item->function, item_parameter(item, item->function, parameter));
    double total = 0;
    for (size_t b = 0; b < divergence->cfg->blocks.count; b++) {
        const struct block *block = divergence->cfg->blocks.items[b];
        double cost = 0;
        FOR_EACH_INSTRUCTION (instruction, block->ref)
            cost +=
                is_load_or_store(instruction) ? access_cost(unit, divergence, instruction) : 0.25;
        for (const struct loop *loop = block->loop; loop; loop = loop->parent)
            cost *= (double)ROUNDS_IN_LOOP;
        total += cost;
    }
    return total;
}

static void move_lanes(struct unit *unit, const struct item *item) {
    LLVMValueRef lane = item_lane(item);
    LLVMValueRef index = item_parameter(item, item->function, ITEM_INDEX + item->lane_axis);
    LLVMReplaceAllUsesWith(lane, const_i32(unit, 0));
    LLVMPositionBuilderBefore(unit->builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(item->function)));
    LLVMValueRef sum = LLVMBuildNSWAdd(unit->builder, lane, lane, "");
    LLVMReplaceAllUsesWith(index, sum);
    LLVMSetOperand(sum, 0, index);
}

void choose_lane_axis(struct unit *unit, struct item *item) {
    double least = 0;
    if (item->variant->short_rows) {
        remark_on_kernel(unit, "the lanes run along dimension 1, since rows are short");
        item->lane_axis = 1;
        move_lanes(unit, item);
        return;
    }
    for (unsigned axis = 1; axis < 3; axis++) {
        if (!LLVMGetFirstUse(item_parameter(item, item->function, ITEM_INDEX + axis)))
            continue;
        /* A range is more likely to be long in x, so another axis must be clearly better. */
        if (least == 0)
            least = 0.75 * cost_along(unit, item, ITEM_LANE);
        double cost = cost_along(unit, item, ITEM_INDEX + axis);
        if (cost < least) {
            least = cost;
            item->lane_axis = axis;
        }
    }
    if (!item->lane_axis)
        return;
    remark_on_kernel(unit, "the lanes run along dimension %u, as the arrays do", item->lane_axis);
    move_lanes(unit, item);
}
