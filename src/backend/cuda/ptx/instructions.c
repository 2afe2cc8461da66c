/* The few instructions that LLVM 19's NVPTX target would get wrong, or make slow. */
#include "analysis/pointers.h"
#include "backend/cuda/ptx/lowering.h"
#include "base/numbers.h"
#include "ir/loops.h"

/* From this size on, the target turns a memset into a loop over single bytes. */
enum { LONG_MEMSET_BYTES = 128, WIDEST_STORE_BYTES = 16 };

/* LLVM would move a null into the address space of the pointers beside it, where 0 is an ordinary
 * address and does not convert back to null. */
void hide_null_pointers(struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    LLVMValueRef null = LLVMConstNull(unit->pointer), hidden = NULL;
    value_list instructions = list_instructions(unit, lowering->function);
    LLVMPositionBuilderBefore(unit->builder, instructions.items[0]);
    for (size_t i = 0; i < instructions.count; i++) {
        for (int k = 0; k < LLVMGetNumOperands(instructions.items[i]); k++) {
            if (LLVMGetOperand(instructions.items[i], (unsigned)k) != null)
                continue;
            if (!hidden)
                hidden = build_ptx(unit, "mov.u64 $0, 0;", PTX_PURE, unit->pointer, NULL, 0);
            LLVMSetOperand(instructions.items[i], (unsigned)k, hidden);
        }
    }
}

/* The target converts a signed true to +1, and a float to whether it is zero. */
static LLVMValueRef convert_one_bit(struct unit *unit, LLVMValueRef conversion) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef value = LLVMGetOperand(conversion, 0);
    LLVMTypeRef type = LLVMTypeOf(conversion);
    if (LLVMTypeOf(value) == unit->i1)
        return LLVMBuildSelect(builder, value, LLVMConstReal(type, -1), LLVMConstNull(type), "");
    if (type == unit->i1)
        return LLVMBuildIsNotNull(builder, LLVMBuildFPToSI(builder, value, unit->i32, ""), "");
    return NULL;
}

/* cvt saturates by itself. It gives 0 for NaN only from a float to 32 bits. */
static LLVMValueRef convert_saturating(struct unit *unit, LLVMValueRef call, char signedness) {
    LLVMValueRef value = LLVMGetOperand(call, 0);
    LLVMTypeRef from = LLVMTypeOf(value), to = LLVMTypeOf(call);
    if (to != unit->i32 && to != unit->i64)
        return NULL;
    const char *text = arena_format(unit->arena, "cvt.rzi.%c%u.f%d $0, $1;", signedness,
                                    LLVMGetIntTypeWidth(to), from == unit->f32 ? 32 : 64);
    LLVMValueRef result = build_ptx(unit, text, PTX_PURE, to, &value, 1);
    if (from == unit->f32 && to == unit->i32)
        return result;
    LLVMValueRef is_nan = LLVMBuildFCmp(unit->builder, LLVMRealUNO, value, value, "");
    return LLVMBuildSelect(unit->builder, is_nan, LLVMConstNull(to), result, "");
}

/* The target approximates only in a function that is unsafe throughout, math library and all. */
static LLVMValueRef approximate(struct unit *unit, LLVMValueRef instruction, const char *text,
                                unsigned operand_count) {
    if (LLVMTypeOf(instruction) != unit->f32 ||
        !(LLVMGetFastMathFlags(instruction) & LLVMFastMathApproxFunc))
        return NULL;
    LLVMValueRef operands[2];
    for (unsigned i = 0; i < operand_count; i++)
        operands[i] = LLVMGetOperand(instruction, i);
    return build_ptx(unit, text, PTX_PURE, unit->f32, operands, operand_count);
}

/* Null if the instruction is best left alone. */
static LLVMValueRef build_replacement(struct unit *unit, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMSIToFP || opcode == LLVMFPToSI || opcode == LLVMFPToUI)
        return convert_one_bit(unit, instruction);
    if (calls_intrinsic(instruction, "llvm.fptosi.sat"))
        return convert_saturating(unit, instruction, 's');
    if (calls_intrinsic(instruction, "llvm.fptoui.sat"))
        return convert_saturating(unit, instruction, 'u');
    if (opcode == LLVMFDiv)
        return approximate(unit, instruction, "div.full.f32 $0, $1, $2;", 2);
    if (calls_intrinsic(instruction, "llvm.sqrt"))
        return approximate(unit, instruction, "sqrt.approx.f32 $0, $1;", 1);
    return NULL;
}

/* Zeroes the start of an alloca with wide stores, and leaves the memset only the odd bytes. */
static void widen_memset(struct unit *unit, LLVMValueRef call) {
    LLVMValueRef pointer = LLVMGetOperand(call, 0), length = LLVMGetOperand(call, 2);
    struct address address = decompose_address(unit, pointer);
    int64_t size;
    if (!is_constant_int(length, &size) || size < LONG_MEMSET_BYTES ||
        !LLVMIsNull(LLVMGetOperand(call, 1)) || !LLVMIsAAllocaInst(address.base) ||
        address.terms.count)
        return;
    LLVMSetAlignment(address.base, MAX(LLVMGetAlignment(address.base), WIDEST_STORE_BYTES));
    unsigned step = (unsigned)greatest_common_divisor(WIDEST_STORE_BYTES, address.constant);
    LLVMTypeRef type = step > sizeof(int64_t) ? LLVMVectorType(unit->i64, 2)
                                              : LLVMIntTypeInContext(unit->context, 8 * step);
    LLVMValueRef end = const_i32(unit, size - size % step);
    split_block_before(unit, call);
    struct counted_loop loop = begin_counted_loop(unit, const_i32(unit, 0), end, step);
    LLVMBuildStore(unit->builder, LLVMConstNull(type),
                   build_byte_offset(unit, pointer, loop.counter));
    end_counted_loop(unit, &loop);
    LLVMBuildMemSet(unit->builder, build_byte_offset(unit, pointer, end), LLVMConstNull(unit->i8),
                    const_i32(unit, size % step), step);
    LLVMBuildBr(unit->builder, LLVMGetInstructionParent(call));
    LLVMInstructionEraseFromParent(call);
}

void select_instructions(struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    unsigned loop_hints = metadata_kind(unit, "llvm.loop");
    bool has_own_loops =
        lowering->traits.item_loop == ONE_ITEM || lowering->traits.item_loop == FOR_TALLIES;
    value_list instructions = list_instructions(unit, lowering->function);
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef instruction = instructions.items[i];
        LLVMPositionBuilderBefore(unit->builder, instruction);
        LLVMValueRef replacement = build_replacement(unit, instruction);
        if (replacement)
            replace_instruction(instruction, replacement);
        else if (calls_intrinsic(instruction, "llvm.memset"))
            widen_memset(unit, instruction);
        else if (has_own_loops && opcode_of(instruction) == LLVMBr) /* ptxas may unroll further */
            LLVMSetMetadata(instruction, loop_hints, NULL);
    }
}
