#include "front/c/operations.h"

#include "base/error.h"
#include "base/text.h"
#include "front/c/calls.h"
#include "front/c/scaling.h"
#include "front/c/variables.h"
#include "ir/arithmetic.h"
#include "ir/builtins.h"

weft_status refuse_type(struct translation *translation, LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMX86_FP80TypeKind:
    case LLVMFP128TypeKind:
        return refuse(translation, "use double, and write constants without the L suffix",
                      "a kernel cannot use long double");
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind:
        return refuse(translation, "use float", "a kernel cannot use half floats");
    case LLVMVectorTypeKind:
        return refuse(translation, "use a struct or scalars: Weft vectorizes across work items",
                      "a kernel cannot use vector types");
    default:
        return refuse(translation, "use integers of up to 64 bits, float or double",
                      "a kernel cannot compute with this type");
    }
}

/* The ABI moves small structs as aggregates, or as vectors of two floats. */
static bool is_usable_type(LLVMValueRef source, LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind:
    case LLVMLabelTypeKind: return true;
    case LLVMStructTypeKind:
    case LLVMVectorTypeKind:
        return LLVMIsALoadInst(source) || LLVMIsAStoreInst(source) || LLVMIsAReturnInst(source) ||
               LLVMIsAExtractValueInst(source) || LLVMIsACallInst(source) ||
               LLVMIsAAtomicCmpXchgInst(source);
    default: return is_scalar_type(type);
    }
}

weft_status refuse_unusable_types(struct translation *translation, LLVMValueRef source) {
    LLVMTypeRef type = LLVMTypeOf(source);
    for (int i = 0; i < LLVMGetNumOperands(source) && is_usable_type(source, type); i++)
        type = LLVMTypeOf(LLVMGetOperand(source, (unsigned)i));
    /* A parameter's first store has no location, and its first use is a better place to show. */
    if (is_usable_type(source, type) ||
        (LLVMIsAStoreInst(source) && LLVMIsAArgument(LLVMGetOperand(source, 0))))
        return WEFT_OK;
    return refuse_type(translation, type);
}

LLVMValueRef with_fast_math_of(LLVMValueRef source, LLVMValueRef copy) {
    if (LLVMIsAInstruction(copy) && LLVMCanValueUseFastMathFlags(copy) &&
        LLVMCanValueUseFastMathFlags(source))
        LLVMSetFastMathFlags(copy, LLVMGetFastMathFlags(source) &
                                       ~(unsigned)(LLVMFastMathNoNaNs | LLVMFastMathNoInfs));
    return copy;
}

static weft_status translate_atomic(struct translation *translation,
                                    enum atomic_operation operation, LLVMValueRef address,
                                    LLVMValueRef value, LLVMValueRef expected,
                                    LLVMValueRef *result) {
    struct unit *unit = translation->unit;
    LLVMTypeRef type = LLVMTypeOf(value);
    bool is_real = type == unit->f32 || type == unit->f64;
    if (is_real &&
        (operation == ATOMIC_LOAD || operation == ATOMIC_STORE || operation == ATOMIC_EXCHANGE)) {
        LLVMValueRef bits = LLVMBuildBitCast(unit->builder, value,
                                             integer_of_size(unit, type_size(unit, type)), "");
        bits = build_atomic(unit, operation, address, bits, NULL);
        *result = LLVMBuildBitCast(unit->builder, bits, type, "");
        return WEFT_OK;
    }
    if (operation == ATOMIC_OPERATION_COUNT ||
        (is_real ? operation != ATOMIC_ADD : type != unit->i32 && type != unit->i64))
        return refuse(translation,
                      "use the weft_atomic_ operations on 32- or 64-bit integers, or "
                      "weft_atomic_add on float or double",
                      "a kernel cannot use this atomic operation");
    *result = build_atomic(unit, operation, address, value, expected);
    return WEFT_OK;
}

static enum atomic_operation atomic_operation_of(LLVMAtomicRMWBinOp operation) {
    switch (operation) {
    case LLVMAtomicRMWBinOpXchg: return ATOMIC_EXCHANGE;
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub:
    case LLVMAtomicRMWBinOpFAdd:
    case LLVMAtomicRMWBinOpFSub: return ATOMIC_ADD;
    case LLVMAtomicRMWBinOpMin: return ATOMIC_MIN;
    case LLVMAtomicRMWBinOpMax: return ATOMIC_MAX;
    case LLVMAtomicRMWBinOpUMin: return ATOMIC_UNSIGNED_MIN;
    case LLVMAtomicRMWBinOpUMax: return ATOMIC_UNSIGNED_MAX;
    case LLVMAtomicRMWBinOpAnd: return ATOMIC_AND;
    case LLVMAtomicRMWBinOpOr: return ATOMIC_OR;
    case LLVMAtomicRMWBinOpXor: return ATOMIC_XOR;
    default: return ATOMIC_OPERATION_COUNT;
    }
}

static weft_status translate_update(struct translation *translation, LLVMValueRef source,
                                    LLVMValueRef *operands, LLVMValueRef *result) {
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(source);
    LLVMValueRef value = operands[1];
    if (operation == LLVMAtomicRMWBinOpSub)
        value = LLVMBuildNeg(translation->unit->builder, value, "");
    if (operation == LLVMAtomicRMWBinOpFSub)
        value = LLVMBuildFNeg(translation->unit->builder, value, "");
    return translate_atomic(translation, atomic_operation_of(operation), operands[0], value, NULL,
                            result);
}

static weft_status translate_compare_exchange(struct translation *translation, LLVMValueRef source,
                                              LLVMValueRef *operands, LLVMValueRef *result) {
    struct unit *unit = translation->unit;
    LLVMValueRef old = NULL;
    TRY(translate_atomic(translation, ATOMIC_COMPARE_EXCHANGE, operands[0], operands[2],
                         operands[1], &old));
    *result = build_pair(unit, LLVMTypeOf(source), old,
                         LLVMBuildICmp(unit->builder, LLVMIntEQ, old, operands[1], ""));
    return WEFT_OK;
}

static weft_status translate_access(struct translation *translation, LLVMValueRef source,
                                    LLVMValueRef *operands, LLVMValueRef *result) {
    bool is_atomic = LLVMGetOrdering(source) != LLVMAtomicOrderingNotAtomic;
    if (LLVMIsALoadInst(source)) {
        if (is_atomic)
            return translate_atomic(translation, ATOMIC_LOAD, operands[0],
                                    LLVMConstNull(LLVMTypeOf(source)), NULL, result);
        *result = build_any_load(translation->unit, LLVMTypeOf(source), operands[0]);
        return WEFT_OK;
    }
    if (is_atomic)
        return translate_atomic(translation, ATOMIC_STORE, operands[1], operands[0], NULL, result);
    build_any_store(translation->unit, LLVMTypeOf(LLVMGetOperand(source, 0)), operands[0],
                    operands[1]);
    return WEFT_OK;
}

static LLVMValueRef translate_extraction(struct unit *unit, LLVMValueRef source,
                                         LLVMValueRef aggregate) {
    LLVMValueRef member = LLVMBuildStructGEP2(unit->builder, LLVMTypeOf(LLVMGetOperand(source, 0)),
                                              aggregate, LLVMGetIndices(source)[0], "");
    return build_any_load(unit, LLVMTypeOf(source), member);
}

/* clang names every product but the one that steps over rows of variable length. */
static bool steps_over_rows(LLVMValueRef product) {
    LLVMUseRef use = LLVMGetFirstUse(product);
    return use && LLVMIsAGetElementPtrInst(LLVMGetUser(use)) && *value_name(product) != 'm';
}

static bool scales_pointer_difference(LLVMValueRef division) {
    int64_t size;
    return opcode_of(division) == LLVMSDiv && LLVMGetExact(division) &&
           is_constant_int(LLVMGetOperand(division, 1), &size) && size > 0;
}

/* Null for an instruction that kernels lack. */
static LLVMValueRef translate_computation(struct translation *translation, LLVMValueRef source,
                                          LLVMValueRef *operands) {
    struct unit *unit = translation->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(source);
    switch (opcode) {
    case LLVMSDiv:
    case LLVMUDiv:
    case LLVMSRem:
    case LLVMURem:
        if (scales_pointer_difference(source))
            return LLVMBuildSDiv(builder, operands[0], operands[1], "");
        return build_division(unit, opcode, operands[0], operands[1],
                              site_here(translation, SITE_DIVISION, "", NO_PARAMETER));
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr: return build_shift(unit, opcode, operands[0], operands[1]);
    case LLVMMul:
        return steps_over_rows(source) ? build_scaled(translation, operands[0], operands[1])
                                       : LLVMBuildMul(builder, operands[0], operands[1], "");
    case LLVMFRem: return build_math(unit, "fmod", operands);
    case LLVMFNeg: return LLVMBuildFNeg(builder, operands[0], "");
    case LLVMFPToSI:
    case LLVMFPToUI:
        return build_float_to_integer(unit, operands[0], LLVMTypeOf(source), opcode == LLVMFPToSI);
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(source), operands[0], operands[1], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(source), operands[0], operands[1], "");
    case LLVMSelect: return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    case LLVMExtractValue: return translate_extraction(unit, source, operands[0]);
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(source), operands[0],
                             operands + 1, LLVMGetNumIndices(source), "");
    default:
        if (LLVMIsABinaryOperator(source))
            return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
        if (LLVMIsACastInst(source))
            return LLVMBuildCast(builder, opcode, operands[0], LLVMTypeOf(source), "");
        return NULL;
    }
}

/* The ABI passes a union as one of its members, with a cast that clang names so. */
static bool coerces_argument(LLVMValueRef cast) {
    return starts_with(value_name(cast), "coerce.val.");
}

weft_status translate_operation(struct translation *translation, LLVMValueRef source,
                                LLVMValueRef *operands, LLVMValueRef *result) {
    switch (LLVMGetInstructionOpcode(source)) {
    case LLVMLoad:
    case LLVMStore: return translate_access(translation, source, operands, result);
    case LLVMAtomicRMW: return translate_update(translation, source, operands, result);
    case LLVMAtomicCmpXchg:
        return translate_compare_exchange(translation, source, operands, result);
    case LLVMFence:
        return refuse(translation, "atomics and weft_barrier() already order a kernel's accesses",
                      "a kernel cannot use a memory fence");
    case LLVMIntToPtr:
        if (!coerces_argument(source))
            return refuse_address_as_number(translation);
        break;
    case LLVMPtrToInt:
        if (coerces_argument(source))
            break;
        *result = build_address_cast(translation->unit, operands[0], LLVMTypeOf(source));
        return WEFT_OK;
    case LLVMSIToFP:
    case LLVMUIToFP:
        if (is_wide_integer(operands[0]))
            return refuse_wide_integer(translation);
        break;
    default: break;
    }
    *result = translate_computation(translation, source, operands);
    if (!*result)
        return refuse(translation, "write it in standard C", "a kernel cannot use this construct");
    with_fast_math_of(source, *result);
    return WEFT_OK;
}
