#include "backend/cpu/item/jam.h"

#include "backend/cpu/speculation.h"
#include "ir/builtins.h"
#include "ir/copies.h"
#include "ir/remarks.h"

enum { LARGEST_ITEM = 240, DEEPEST_CONDITION = 8 };

/* Such a test comes out alike in neighbouring rows, except at some edge. */
static bool is_bounds_test(const struct map *by_row, LLVMValueRef value, int depth) {
    if (!LLVMIsAInstruction(value) || !map_get(by_row, value))
        return true;
    LLVMOpcode opcode = opcode_of(value);
    bool is_logic =
        LLVMTypeOf(value) == LLVMInt1TypeInContext(LLVMGetTypeContext(LLVMTypeOf(value)));
    bool is_smooth = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul ||
                     opcode == LLVMShl || opcode == LLVMSExt || opcode == LLVMZExt ||
                     opcode == LLVMSelect || opcode == LLVMFreeze;
    if (!depth || opcode == LLVMPHI || !(is_logic || is_smooth))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!is_bounds_test(by_row, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

/* The instructions that depend on the row, in order, or none if they cannot be repeated. */
static value_list find_repeated(struct unit *unit, const struct item *item,
                                const struct divergence *divergence) {
    const struct cfg *cfg = divergence->cfg;
    struct map by_row = dependents_of(unit, item_row(item));
    struct map early = {0}; /* a group has no other gang to give its items to */
    if (item->layout == LAYOUT_RANGE_ROWS)
        early = find_early_instructions(unit, item, divergence);
    value_list repeated = {0};
    for (size_t b = 0; b < cfg->blocks.count; b++) {
        const struct block *block = cfg->blocks.items[b];
        FOR_EACH_INSTRUCTION (instruction, block->ref) {
            bool can_give_up = map_get(&early, instruction);
            if (builtin_called(instruction) == BUILTIN_ATOMIC)
                return (value_list){0};
            if (!map_get(&by_row, instruction))
                continue;
            if (builtin_called(instruction) == BUILTIN_CHECK && !can_give_up)
                return (value_list){0};
            if (LLVMIsABranchInst(instruction) &&
                (!can_give_up || block->loop ||
                 !is_bounds_test(&by_row, LLVMGetCondition(instruction), DEEPEST_CONDITION)))
                return (value_list){0};
            LIST_PUSH(unit->arena, repeated, instruction);
        }
    }
    return repeated;
}

static LLVMValueRef build_later_row(struct unit *unit, const struct item *item, unsigned distance) {
    LLVMBuilderRef builder = unit->builder;
    LLVMPositionBuilderBefore(builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(item->function)));
    /* A group's rows never run out, and a plain sum need not be saved across barriers. */
    if (item->layout == LAYOUT_GROUP_ROWS)
        return LLVMBuildNSWAdd(builder, item_row(item), const_i32(unit, distance), "");
    LLVMValueRef last = LLVMBuildSub(builder, item_parameter(item, item->function, ITEM_ROWS),
                                     const_i32(unit, 1), "");
    LLVMValueRef skipped = build_simple_intrinsic(
        unit, "llvm.umin", (LLVMValueRef[]){last, const_i32(unit, distance)});
    return LLVMBuildNSWAdd(builder, item_row(item), skipped, "");
}

static void give_up_if_rows_part(struct unit *unit, LLVMValueRef branch, const struct map *copies) {
    LLVMValueRef condition = LLVMGetCondition(branch);
    LLVMPositionBuilderBefore(unit->builder, branch);
    build_check_nonzero(
        unit, GIVE_UP_SITE,
        LLVMBuildICmp(unit->builder, LLVMIntEQ, condition, map_get(copies, condition), ""));
}

static void repeat_for_row(struct unit *unit, const struct item *item, value_list repeated,
                           unsigned distance) {
    struct map copies = {0};
    map_put(unit->arena, &copies, item_row(item), build_later_row(unit, item, distance));
    for (size_t i = 0; i < repeated.count; i++) {
        LLVMValueRef original = repeated.items[i];
        if (LLVMIsABranchInst(original))
            continue;
        LLVMValueRef copy = LLVMInstructionClone(original);
        LLVMPositionBuilderBefore(unit->builder, LLVMGetNextInstruction(original));
        LLVMInsertIntoBuilder(unit->builder, copy);
        map_put(unit->arena, &copies, original, copy);
    }
    for (size_t i = 0; i < repeated.count; i++) {
        LLVMValueRef copy = map_get(&copies, repeated.items[i]);
        if (!copy) {
            give_up_if_rows_part(unit, repeated.items[i], &copies);
            continue;
        }
        for (unsigned o = 0; o < (unsigned)LLVMGetNumOperands(copy); o++)
            LLVMSetOperand(copy, o, copy_or_original(&copies, LLVMGetOperand(copy, o)));
        if (builtin_called(copy) == BUILTIN_CHECK)
            LLVMSetOperand(copy, CHECK_SITE, const_i32(unit, GIVE_UP_SITE));
    }
}

void jam_rows(struct unit *unit, struct item *item, const struct divergence *divergence,
              unsigned rows) {
    if (item->layout == LAYOUT_GROUP_FLAT ||
        (item->layout == LAYOUT_GROUP_ROWS && item->variant->group[1] % rows) ||
        item->private_bytes || list_instructions(unit, item->function).count > LARGEST_ITEM)
        return;
    value_list repeated = find_repeated(unit, item, divergence);
    if (!repeated.count)
        return;
    remark_on_kernel(unit, "%u rows run together and share their loads", rows);
    for (unsigned distance = rows - 1; distance; distance--)
        repeat_for_row(unit, item, repeated, distance);
    item->rows = rows;
}
