#include "backend/cpu/item/narrowing.h"

#include "base/numbers.h"
#include "ir/values.h"

/* An i32 that lies from `low` to `high`, and its low half as an i16. */
struct narrow {
    int64_t low, high;
    LLVMValueRef half;
};

static bool is_signed_half(struct narrow value) {
    return value.low >= INT16_MIN && value.high <= INT16_MAX;
}

static bool is_unsigned_half(struct narrow value) {
    return value.low >= 0 && value.high <= UINT16_MAX;
}

static bool find_narrow(const struct unit *unit, const struct map *known, LLVMValueRef value,
                        struct narrow *narrow) {
    int64_t constant;
    const struct narrow *found = map_get(known, value);
    if (found)
        *narrow = *found;
    else if (is_constant_int(value, &constant) && constant >= INT16_MIN && constant <= UINT16_MAX)
        *narrow = (struct narrow){constant, constant, const_int(unit->i16, (int16_t)constant)};
    else
        return false;
    return true;
}

static struct narrow narrow_operator(struct unit *unit, LLVMOpcode opcode, struct narrow a,
                                     struct narrow b) {
    struct narrow result = {0};
    bool shifts = b.low == b.high && b.low >= 0 && b.low < 16;
    if (opcode == LLVMAdd) {
        result = (struct narrow){.low = a.low + b.low, .high = a.high + b.high};
    } else if (opcode == LLVMSub) {
        result = (struct narrow){.low = a.low - b.high, .high = a.high - b.low};
    } else if (opcode == LLVMMul) {
        int64_t ends[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
        result.low = MIN(MIN(ends[0], ends[1]), MIN(ends[2], ends[3]));
        result.high = MAX(MAX(ends[0], ends[1]), MAX(ends[2], ends[3]));
    } else if (opcode == LLVMShl && shifts) {
        result = (struct narrow){.low = a.low * (1 << b.low), .high = a.high * (1 << b.low)};
    } else if (shifts && (opcode == LLVMAShr || (opcode == LLVMLShr && a.low >= 0))) {
        result = (struct narrow){.low = a.low >> b.low, .high = a.high >> b.low};
        opcode = a.low >= 0 ? LLVMLShr : LLVMAShr;
    } else if (opcode == LLVMAnd && b.low >= 0) {
        result.high = b.high;
    } else if ((opcode == LLVMUDiv || opcode == LLVMSDiv) && a.low >= 0 && b.low > 0 &&
               b.low == b.high) {
        result.high = a.high / b.low;
        opcode = LLVMUDiv;
    } else {
        return result;
    }
    if (is_signed_half(result) || is_unsigned_half(result))
        result.half = LLVMBuildBinOp(unit->builder, opcode, a.half, b.half, "");
    return result;
}

static struct narrow narrow_intrinsic(struct unit *unit, LLVMValueRef call, struct narrow a,
                                      struct narrow b) {
    bool are_unsigned = is_unsigned_half(a) && is_unsigned_half(b);
    bool are_signed = is_signed_half(a) && is_signed_half(b);
    LLVMValueRef halves[] = {a.half, b.half};
    if ((calls_intrinsic(call, "llvm.smin") && (are_signed || are_unsigned)) ||
        (calls_intrinsic(call, "llvm.umin") && are_unsigned))
        return (struct narrow){
            MIN(a.low, b.low), MIN(a.high, b.high),
            build_simple_intrinsic(unit, are_unsigned ? "llvm.umin" : "llvm.smin", halves)};
    if ((calls_intrinsic(call, "llvm.smax") && (are_signed || are_unsigned)) ||
        (calls_intrinsic(call, "llvm.umax") && are_unsigned))
        return (struct narrow){
            MAX(a.low, b.low), MAX(a.high, b.high),
            build_simple_intrinsic(unit, are_unsigned ? "llvm.umax" : "llvm.smax", halves)};
    halves[1] = const_int(unit->i1, false);
    if (calls_intrinsic(call, "llvm.abs") && is_signed_half(a))
        return (struct narrow){0, MAX(-a.low, a.high),
                               build_simple_intrinsic(unit, "llvm.abs", halves)};
    return (struct narrow){0};
}

/* Its half is null if there is none. */
static struct narrow narrow_instruction(struct unit *unit, const struct map *known,
                                        LLVMValueRef instruction) {
    struct narrow a, b;
    bool is_signed = LLVMIsASExtInst(instruction);
    if (is_signed || LLVMIsAZExtInst(instruction)) {
        LLVMValueRef byte = LLVMGetOperand(instruction, 0);
        if (LLVMTypeOf(byte) != unit->i8)
            return (struct narrow){0};
        return (struct narrow){is_signed ? INT8_MIN : 0, is_signed ? INT8_MAX : UINT8_MAX,
                               LLVMBuildIntCast2(unit->builder, byte, unit->i16, is_signed, "")};
    }
    bool is_call = LLVMIsACallInst(instruction) && LLVMGetNumArgOperands(instruction) == 2;
    if ((!is_call && !LLVMIsABinaryOperator(instruction)) ||
        !find_narrow(unit, known, LLVMGetOperand(instruction, 0), &a) ||
        !find_narrow(unit, known, LLVMGetOperand(instruction, 1), &b))
        return (struct narrow){0};
    if (is_call)
        return narrow_intrinsic(unit, instruction, a, b);
    return narrow_operator(unit, is_addition(instruction) ? LLVMAdd : opcode_of(instruction), a, b);
}

void narrow_arithmetic(struct unit *unit, LLVMValueRef function) {
    value_list instructions = list_instructions(unit, function), replaced = {0};
    struct map known = {0};
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef instruction = instructions.items[i];
        if (LLVMTypeOf(instruction) != unit->i32)
            continue;
        LLVMPositionBuilderBefore(unit->builder, instruction);
        struct narrow narrow = narrow_instruction(unit, &known, instruction);
        if (!narrow.half)
            continue;
        map_put(unit->arena, &known, instruction, arena_copy(unit->arena, &narrow, sizeof narrow));
        LIST_PUSH(unit->arena, replaced, instruction);
    }
    /* Users go first, so that only the results that something wider needs are extended. */
    while (replaced.count) {
        LLVMValueRef instruction = replaced.items[--replaced.count];
        const struct narrow *narrow = map_get(&known, instruction);
        LLVMPositionBuilderBefore(unit->builder, instruction);
        if (LLVMGetFirstUse(instruction))
            LLVMReplaceAllUsesWith(instruction, LLVMBuildIntCast2(unit->builder, narrow->half,
                                                                  unit->i32, narrow->low < 0, ""));
        LLVMInstructionEraseFromParent(instruction);
    }
}
