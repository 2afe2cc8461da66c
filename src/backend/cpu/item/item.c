#include "backend/cpu/item/item.h"

#include "backend/cpu/item/axes.h"
#include "backend/cpu/item/fold.h"
#include "backend/cpu/item/halves.h"
#include "backend/cpu/item/narrowing.h"
#include "backend/cpu/item/private_memory.h"
#include "backend/cpu/item/row_starts.h"
#include "backend/cpu/target.h"
#include "base/error.h"
#include "ir/builtins.h"
#include "ir/values.h"
#include "passes/normalize.h"

#include <string.h>

static enum item_layout choose_layout(const struct prepared_kernel *kernel,
                                      const struct variant *variant) {
    if (variant->group[0] >= SHORT_GROUP_ROW)
        return LAYOUT_GROUP_ROWS;
    bool shares = kernel->traits.has_barriers || variant_has_local_memory(variant);
    return shares ? LAYOUT_GROUP_FLAT : LAYOUT_RANGE_ROWS;
}

static LLVMValueRef group_size(const struct unit *unit, const struct item *item,
                               unsigned dimension) {
    return const_i32(unit, item->variant->group[dimension]);
}

/* The lane's place in the range or its group, as the layout has it. */
static LLVMValueRef build_index(struct unit *unit, const struct item *item,
                                const LLVMValueRef *extra, unsigned dimension) {
    if (dimension != item->lane_axis && item->layout != LAYOUT_GROUP_FLAT)
        return extra[ITEM_INDEX + dimension];
    LLVMValueRef index =
        LLVMBuildNSWAdd(unit->builder, extra[ITEM_INDEX + item->lane_axis], extra[ITEM_LANE], "");
    if (item->is_folded) {
        LLVMValueRef start =
            LLVMBuildNSWMul(unit->builder, extra[ITEM_ROW], extra[ITEM_ROW_LENGTH], "");
        return LLVMBuildNSWSub(unit->builder, LLVMBuildNSWAdd(unit->builder, start, index, ""),
                               extra[ITEM_ORIGIN], "");
    }
    if (item->layout != LAYOUT_GROUP_FLAT)
        return index;
    for (unsigned d = 0; d < dimension; d++)
        index = LLVMBuildUDiv(unit->builder, index, group_size(unit, item, d), "");
    return LLVMBuildURem(unit->builder, index, group_size(unit, item, dimension), "");
}

LLVMValueRef build_global_id(struct unit *unit, const struct item *item, const LLVMValueRef *extra,
                             unsigned dimension) {
    LLVMValueRef first = extra[ITEM_ORIGIN + dimension];
    if (item->layout != LAYOUT_RANGE_ROWS) {
        LLVMValueRef skipped = LLVMBuildNSWMul(unit->builder, extra[ITEM_GROUP + dimension],
                                               group_size(unit, item, dimension), "");
        first = LLVMBuildNSWAdd(unit->builder, first, skipped, "");
    }
    return LLVMBuildNSWAdd(unit->builder, first, build_index(unit, item, extra, dimension), "");
}

static LLVMValueRef lower_geometry(struct unit *unit, const struct item *item,
                                   const LLVMValueRef *extra, LLVMValueRef call) {
    LLVMBuilderRef builder = unit->builder;
    unsigned dimension = builtin_selector(call);
    LLVMValueRef group = group_size(unit, item, dimension);
    bool in_group = item->layout != LAYOUT_RANGE_ROWS;
    switch (builtin_called(call)) {
    case BUILTIN_GLOBAL_ID: return build_global_id(unit, item, extra, dimension);
    case BUILTIN_GLOBAL_SIZE: return extra[ITEM_SIZE + dimension];
    case BUILTIN_LOCAL_ID: {
        LLVMValueRef index = build_index(unit, item, extra, dimension);
        return in_group ? index : LLVMBuildURem(builder, index, group, "");
    }
    case BUILTIN_GROUP_ID:
        return in_group
                   ? extra[ITEM_GROUP + dimension]
                   : LLVMBuildUDiv(builder, build_index(unit, item, extra, dimension), group, "");
    case BUILTIN_GROUP_COUNT:
        return LLVMBuildUDiv(builder, extra[ITEM_SIZE + dimension], group, "");
    default: return group;
    }
}

static void lower_ids(struct unit *unit, const struct item *item) {
    LLVMValueRef extra[ITEM_PARAMETER_COUNT];
    for (unsigned p = 0; p < ITEM_PARAMETER_COUNT; p++)
        extra[p] = item_parameter(item, item->function, p);
    value_list instructions = list_instructions(unit, item->function);
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef call = instructions.items[i];
        LLVMPositionBuilderBefore(unit->builder, call);
        if (builtin_called(call) == BUILTIN_PASS)
            replace_instruction(call, extra[ITEM_PASS]);
        else if (builtin_has_dimension(builtin_called(call)))
            replace_instruction(call, lower_geometry(unit, item, extra, call));
    }
}

LLVMValueRef add_item_like_function(struct unit *unit, const struct item *item, const char *name,
                                    LLVMTypeRef result) {
    unsigned count = item->slot_count + ITEM_PARAMETER_COUNT;
    LLVMTypeRef *types = ARENA_NEW(unit->arena, LLVMTypeRef, count);
    for (unsigned slot = 0; slot < item->slot_count; slot++)
        types[slot] = LLVMTypeOf(LLVMGetParam(item->function, slot));
    for (unsigned p = 0; p < ITEM_PARAMETER_COUNT; p++)
        types[item->slot_count + p] = p < ITEM_PRIVATE ? unit->i32 : unit->pointer;
    LLVMValueRef function =
        LLVMAddFunction(unit->module, name, LLVMFunctionType(result, types, count, false));
    add_function_attribute(function, "nounwind");
    add_function_attribute(function, "null_pointer_is_valid");
    prefer_widest_vectors(function);
    return function;
}

LLVMValueRef build_task_field(struct unit *unit, LLVMValueRef task, size_t offset) {
    return build_byte_offset(unit, task, const_i64(unit, (int64_t)offset));
}

weft_status make_item(struct unit *unit, const struct prepared_kernel *kernel,
                      const struct variant *variant, struct item *item) {
    TRY(halve_long_integers(unit));
    LLVMValueRef original = unit_kernel(unit);
    mark_row_starts(unit, original);
    *item = (struct item){.kernel = kernel,
                          .variant = variant,
                          .layout = choose_layout(kernel, variant),
                          .rows = 1,
                          .function = original,
                          .slot_count = LLVMCountParams(original)};
    item->function = add_item_like_function(unit, item, "", unit->void_type);
    move_body(original, item->function);
    for (unsigned slot = 0; slot < item->slot_count; slot++)
        LLVMReplaceAllUsesWith(LLVMGetParam(original, slot), LLVMGetParam(item->function, slot));
    LLVMDeleteFunction(original);
    LLVMSetValueName2(item->function, KERNEL_FUNCTION_NAME, strlen(KERNEL_FUNCTION_NAME));

    item->is_folded =
        item->layout == LAYOUT_RANGE_ROWS && !variant->short_rows && fold_into_rows(unit, item);
    lower_ids(unit, item);
    narrow_arithmetic(unit, item->function);
    if (item->layout == LAYOUT_RANGE_ROWS && !item->is_folded) {
        TRY(normalize_control_flow(unit)); /* for the analysis; private memory then adds loops */
        choose_lane_axis(unit, item);
    }
    item->private_bytes = lower_private_memory(unit, item);
    item->tallies = find_tallies(unit, kernel, variant, item->function);
    return normalize_control_flow(unit);
}
