/* Instructions that compute from their operands alone. */
#include "backend/cpu/gang/gang.h"

#include <math.h>
#include <string.h>

static unsigned operand_count(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction)
                                        : (unsigned)LLVMGetNumOperands(instruction);
}

LLVMValueRef emit_scalar(struct gang *gang, LLVMValueRef instruction) {
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (unsigned i = 0; i < operand_count(instruction); i++)
        LLVMSetOperand(copy, i, scalar_of(gang, LLVMGetOperand(instruction, i)));
    LLVMInsertIntoBuilder(gang->builder, copy);
    return copy;
}

/* LLVM would convert one lane at a time. */
static LLVMValueRef saturating_conversion(const struct gang *gang, LLVMValueRef value,
                                          LLVMTypeRef type, bool is_signed) {
    LLVMBuilderRef builder = gang->builder;
    int value_bits = (int)LLVMGetIntTypeWidth(LLVMGetElementType(type)) - is_signed;
    LLVMValueRef least = splat_real(gang, value, is_signed ? -ldexp(1, value_bits) : 0);
    LLVMValueRef raised =
        blend(gang, LLVMBuildFCmp(builder, LLVMRealOGT, value, least, ""), value, least);
    LLVMValueRef result =
        LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, raised, type, "");

    LLVMValueRef greatest = LLVMConstAllOnes(type);
    if (is_signed) {
        greatest = LLVMBuildLShr(builder, greatest,
                                 lane_sequence(gang, LLVMGetElementType(type), 1, 0), "");
        result = blend(gang, LLVMBuildFCmp(builder, LLVMRealORD, value, value, ""), result,
                       LLVMConstNull(type));
    }
    LLVMValueRef limit = splat_real(gang, value, ldexp(1, value_bits));
    return blend(gang, LLVMBuildFCmp(builder, LLVMRealOGE, value, limit, ""), greatest, result);
}

static LLVMValueRef vector_intrinsic(const struct gang *gang, LLVMValueRef call, LLVMTypeRef type,
                                     LLVMValueRef *operands) {
    bool to_signed = calls_intrinsic(call, "llvm.fptosi.sat");
    if (to_signed || calls_intrinsic(call, "llvm.fptoui.sat"))
        return saturating_conversion(gang, operands[0], type, to_signed);

    bool has_own_result = calls_intrinsic(call, "llvm.scmp") || calls_intrinsic(call, "llvm.ucmp");
    LLVMTypeRef overloads[] = {type, LLVMTypeOf(operands[0])};
    LLVMValueRef function =
        LLVMGetIntrinsicDeclaration(gang->unit->module, LLVMGetIntrinsicID(called_function(call)),
                                    overloads + !has_own_result, 1 + has_own_result);
    return build_call(gang->unit, function, operands);
}

/* The operation on new operands, without the flags that could make poison of a lane that is off. */
static LLVMValueRef rebuild(const struct gang *gang, LLVMValueRef instruction, LLVMTypeRef type,
                            LLVMValueRef *operands) {
    LLVMBuilderRef builder = gang->builder;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    switch (opcode) {
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction), operands[0], operands[1],
                             "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), operands[0], operands[1],
                             "");
    case LLVMSelect: return blend(gang, operands[0], operands[1], operands[2]);
    case LLVMFNeg: return LLVMBuildFNeg(builder, operands[0], "");
    case LLVMFreeze: return LLVMBuildFreeze(builder, operands[0], "");
    case LLVMExtractValue:
        return LLVMBuildExtractValue(builder, operands[0], LLVMGetIndices(instruction)[0], "");
    case LLVMInsertValue:
        return LLVMBuildInsertValue(builder, operands[0], operands[1],
                                    LLVMGetIndices(instruction)[0], "");
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(instruction), operands[0],
                             operands + 1, operand_count(instruction) - 1, "");
    case LLVMCall: return vector_intrinsic(gang, instruction, type, operands);
    case LLVMOr:
        /* As the shapes have it, even where lane 0 is off and its bits overlap. */
        return LLVMBuildBinOp(
            builder,
            LLVMGetIsDisjoint(instruction) && type == LLVMTypeOf(instruction) ? LLVMAdd : LLVMOr,
            operands[0], operands[1], "");
    default:
        return LLVMIsACastInst(instruction)
                   ? LLVMBuildCast(builder, opcode, operands[0], type, "")
                   : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    }
}

static bool stays_scalar(const struct gang *gang, LLVMValueRef instruction, unsigned operand) {
    if (!is_uniform(gang->divergence, LLVMGetOperand(instruction, operand)))
        return false;
    if (LLVMIsACallInst(instruction))
        return LLVMGetEnumAttributeAtIndex(
            called_function(instruction), operand + 1,
            LLVMGetEnumAttributeKindForName("immarg", strlen("immarg")));
    /* LLVM would choose between two masks by a branch. */
    if (LLVMIsASelectInst(instruction))
        return !operand && LLVMTypeOf(instruction) != gang->unit->i1;
    return LLVMIsAGetElementPtrInst(instruction);
}

/* Such a comparison is made again beside each part's select. Made for all parts first, its masks
 * and those of a loop would not fit in the mask registers. */
static bool has_own_comparison(const struct gang *gang, LLVMValueRef instruction) {
    LLVMValueRef condition = LLVMGetOperand(instruction, 0);
    return LLVMIsASelectInst(instruction) && LLVMIsACmpInst(condition) &&
           has_vectors(gang, condition) && !LLVMGetNextUse(LLVMGetFirstUse(condition)) &&
           LLVMGetInstructionParent(condition) == LLVMGetInstructionParent(instruction);
}

static LLVMValueRef emit_part(struct gang *gang, LLVMValueRef instruction, LLVMValueRef *operands,
                              unsigned part) {
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (stays_scalar(gang, instruction, i))
            operands[i] = scalar_of(gang, operand);
        else if (!i && has_own_comparison(gang, instruction))
            operands[i] = emit_part(gang, operand, (LLVMValueRef[2]){0}, part);
        else
            operands[i] = vector_of(gang, operand, part);
    }
    LLVMValueRef result =
        rebuild(gang, instruction, vector_type(gang, LLVMTypeOf(instruction)), operands);
    if (LLVMCanValueUseFastMathFlags(instruction) && opcode_of(result) == opcode_of(instruction) &&
        LLVMIsAInstruction(result))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(instruction));
    return result;
}

struct vectors emit_vectors(struct gang *gang, LLVMValueRef instruction) {
    if (is_integer_division(instruction))
        return emit_division(gang, instruction);
    LLVMValueRef *operands = ARENA_NEW(gang->unit->arena, LLVMValueRef, operand_count(instruction));
    struct vectors vectors = {0};
    FOR_EACH_PART (part, gang)
        vectors.part[part] = emit_part(gang, instruction, operands, part);
    return vectors;
}

/* Lane 0 may be off, and then the flags of the instruction do not hold for it. */
static LLVMValueRef emit_lane_zero(struct gang *gang, LLVMValueRef instruction) {
    if (gang->all_lanes || LLVMIsACallInst(instruction))
        return emit_scalar(gang, instruction);
    LLVMValueRef *operands = ARENA_NEW(gang->unit->arena, LLVMValueRef, operand_count(instruction));
    for (unsigned i = 0; i < operand_count(instruction); i++)
        operands[i] = scalar_of(gang, LLVMGetOperand(instruction, i));
    return rebuild(gang, instruction, LLVMTypeOf(instruction), operands);
}

void emit_operation(struct gang *gang, LLVMValueRef instruction) {
    struct gang_value *value = define_value(gang, instruction);
    bool guessed = is_guess(gang->divergence, instruction);
    if (is_uniform(gang->divergence, instruction) && !guessed)
        value->scalar = emit_scalar(gang, instruction);
    else if (has_scalar(gang, instruction))
        value->scalar = emit_lane_zero(gang, instruction);
    if (has_vectors(gang, instruction))
        value->vectors = emit_vectors(gang, instruction);
    if (guessed)
        test_guess(gang, instruction);
}
