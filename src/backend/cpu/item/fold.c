#include "backend/cpu/item/fold.h"

#include "analysis/shape.h"
#include "backend/cpu/task.h"
#include "ir/builtins.h"
#include "ir/copies.h"
#include "ir/remarks.h"

enum { DEEPEST_WIDTH = 6 };

struct division {
    LLVMValueRef instruction;
    LLVMValueRef width;
    bool is_signed; /* and the width may be negative */
    bool is_remainder;
};

typedef LIST(struct division) division_list;

static bool is_first_id(LLVMValueRef value) {
    while (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value) || LLVMIsAFreezeInst(value))
        value = LLVMGetOperand(value, 0);
    return builtin_called(value) == BUILTIN_GLOBAL_ID && !builtin_selector(value);
}

static bool is_range_size(LLVMValueRef value) {
    return builtin_called(value) == BUILTIN_GLOBAL_SIZE;
}

/* Whether the value can be worked out from the launch alone, with no risk of a trap. */
static bool is_fixed_by_launch(LLVMValueRef value, int depth) {
    if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind)
        return false;
    if (LLVMIsAArgument(value) || LLVMIsAConstantInt(value) || is_range_size(value))
        return true;
    int64_t divisor;
    if (is_integer_division(value) &&
        !(is_constant_int(LLVMGetOperand(value, 1), &divisor) && divisor > 0))
        return false;
    if (!depth || !(LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) ||
                    LLVMIsAFreezeInst(value) || LLVMIsAICmpInst(value) || LLVMIsASelectInst(value)))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!is_fixed_by_launch(LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

static bool describe_division(const struct unit *unit, LLVMValueRef instruction,
                              struct division *division) {
    LLVMOpcode opcode = opcode_of(instruction);
    bool is_implied = opcode == LLVMAnd || opcode == LLVMLShr || opcode == LLVMAShr;
    if ((!is_implied && !is_integer_division(instruction)) ||
        !is_first_id(LLVMGetOperand(instruction, 0)) ||
        type_size(unit, LLVMTypeOf(instruction)) > sizeof(int64_t))
        return false;
    *division = (struct division){.instruction = instruction,
                                  .width = LLVMGetOperand(instruction, 1),
                                  .is_remainder = opcode == LLVMSRem || opcode == LLVMURem ||
                                                  opcode == LLVMAnd};
    int64_t constant;
    if (!is_constant_int(division->width, &constant)) {
        division->is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
        return !is_implied && is_fixed_by_launch(division->width, DEEPEST_WIDTH);
    }
    constant = constant_period(instruction);
    division->width = const_i64(unit, constant);
    return constant >= LONG_PERIOD;
}

/* ---- The row's length, for the runtime ---- */

/* Loads what the width is worked out from, out of the function's slots and sizes. */
static void load_sources(struct unit *unit, LLVMValueRef value, LLVMValueRef function,
                         struct map *loads) {
    bool is_size = is_range_size(value);
    if (!is_size && !LLVMIsAArgument(value)) {
        for (int i = 0; LLVMIsAInstruction(value) && i < LLVMGetNumOperands(value); i++)
            load_sources(unit, LLVMGetOperand(value, (unsigned)i), function, loads);
        return;
    }
    size_t offset = is_size ? builtin_selector(value) * sizeof(int32_t)
                            : argument_number(value) * sizeof(uint64_t);
    LLVMValueRef address =
        build_byte_offset(unit, LLVMGetParam(function, is_size), const_i64(unit, (int64_t)offset));
    map_put(unit->arena, loads, value,
            LLVMBuildLoad2(unit->builder, LLVMTypeOf(value), address, ""));
}

static void define_row_length(struct unit *unit, const struct division *division) {
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef parameters[] = {unit->pointer, unit->pointer};
    LLVMValueRef function = LLVMAddFunction(unit->module, ROW_LENGTH_FUNCTION_NAME,
                                            LLVMFunctionType(unit->i64, parameters, 2, false));
    add_function_attribute(function, "nounwind");
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    struct map loads = {0};
    load_sources(unit, division->width, function, &loads);
    LLVMValueRef width = LLVMBuildFreeze(builder, build_again(unit, &loads, division->width), "");
    if (division->is_signed)
        width = build_simple_intrinsic(unit, "llvm.abs",
                                       (LLVMValueRef[]){width, const_int(unit->i1, false)});
    LLVMBuildRet(builder, LLVMBuildZExtOrBitCast(builder, width, unit->i64, ""));
}

/* ---- The item ---- */

/* LLVM writes id / width * width as id - id % width. */
static void replace_row_starts(struct unit *unit, const struct item *item, LLVMValueRef remainder) {
    value_list starts = {0};
    FOR_EACH_USE (use, remainder) {
        LLVMValueRef user = LLVMGetUser(use);
        if (opcode_of(user) == LLVMSub && is_first_id(LLVMGetOperand(user, 0)))
            LIST_PUSH(unit->arena, starts, user);
    }
    for (size_t s = 0; s < starts.count; s++) {
        LLVMPositionBuilderBefore(unit->builder, starts.items[s]);
        LLVMValueRef start =
            LLVMBuildNSWMul(unit->builder, item_parameter(item, item->function, ITEM_ROW),
                            item_parameter(item, item->function, ITEM_ROW_LENGTH), "");
        replace_instruction(starts.items[s], LLVMBuildSExtOrBitCast(unit->builder, start,
                                                                    LLVMTypeOf(remainder), ""));
    }
}

static void replace_division(struct unit *unit, const struct item *item,
                             const struct division *division) {
    LLVMBuilderRef builder = unit->builder;
    if (division->is_remainder)
        replace_row_starts(unit, item, division->instruction);
    LLVMPositionBuilderBefore(builder, division->instruction);
    LLVMValueRef result = item_parameter(item, item->function, ITEM_ROW);
    if (division->is_remainder)
        result = LLVMBuildNSWAdd(builder, item_parameter(item, item->function, ITEM_INDEX),
                                 item_lane(item), "");
    result = LLVMBuildSExtOrBitCast(builder, result, LLVMTypeOf(division->instruction), "");
    if (division->is_signed && !division->is_remainder) {
        LLVMValueRef is_negative = LLVMBuildICmp(builder, LLVMIntSLT, division->width,
                                                 LLVMConstNull(LLVMTypeOf(result)), "");
        result =
            LLVMBuildSelect(builder, is_negative, LLVMBuildNeg(builder, result, ""), result, "");
    }
    replace_instruction(division->instruction, result);
}

bool fold_into_rows(struct unit *unit, const struct item *item) {
    if (item->variant->negative_ids)
        return false;
    value_list instructions = list_instructions(unit, item->function);
    division_list divisions = {0};
    struct division division, chosen = {0};
    for (size_t i = 0; i < instructions.count; i++) {
        if (!describe_division(unit, instructions.items[i], &division))
            continue;
        LIST_PUSH(unit->arena, divisions, division);
        /* Among several widths, the one that gives a remainder is the innermost. */
        if (!chosen.width || (division.is_remainder && !chosen.is_remainder))
            chosen = division;
    }
    if (!chosen.width)
        return false;
    remark_on_kernel(unit, "the range is cut into rows where the id is divided by a width");
    define_row_length(unit, &chosen);
    for (size_t d = 0; d < divisions.count; d++)
        if (divisions.items[d].width == chosen.width &&
            divisions.items[d].is_signed == chosen.is_signed)
            replace_division(unit, item, &divisions.items[d]);
    return true;
}
