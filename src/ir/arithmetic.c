#include "ir/arithmetic.h"

#include "ir/builtins.h"
#include "ir/values.h"

LLVMValueRef build_division(struct unit *unit, LLVMOpcode opcode, LLVMValueRef dividend,
                            LLVMValueRef divisor, unsigned site) {
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(divisor);
    build_check_nonzero(unit, site, divisor);
    if (opcode == LLVMUDiv || opcode == LLVMURem)
        return LLVMBuildBinOp(builder, opcode, dividend, divisor, "");

    /* The test looks at the divisor alone, so that a uniform one stays uniform. */
    LLVMValueRef negates = LLVMBuildICmp(builder, LLVMIntEQ, divisor, const_int(type, -1), "");
    LLVMValueRef safe = LLVMBuildSelect(builder, negates, const_int(type, 1), divisor, "");
    LLVMValueRef result = LLVMBuildBinOp(builder, opcode, dividend, safe, "");
    if (opcode == LLVMSRem || LLVMIsNull(negates))
        return result;
    return LLVMBuildSelect(builder, negates, LLVMBuildNeg(builder, result, ""), result, "");
}

LLVMValueRef build_shift(struct unit *unit, LLVMOpcode opcode, LLVMValueRef value,
                         LLVMValueRef count) {
    LLVMTypeRef type = LLVMTypeOf(value);
    count = LLVMBuildIntCast2(unit->builder, count, type, false, "");
    count = LLVMBuildURem(unit->builder, count, const_int(type, LLVMGetIntTypeWidth(type)), "");
    return LLVMBuildBinOp(unit->builder, opcode, value, count, "");
}

LLVMValueRef build_float_to_integer(struct unit *unit, LLVMValueRef value, LLVMTypeRef type,
                                    bool is_signed) {
    bool narrow = LLVMGetIntTypeWidth(type) < 32;
    LLVMTypeRef overloads[] = {narrow ? unit->i32 : type, LLVMTypeOf(value)};
    const char *name = is_signed || narrow ? "llvm.fptosi.sat" : "llvm.fptoui.sat";
    LLVMValueRef result = build_intrinsic(unit, name, overloads, 2, &value);
    return LLVMBuildIntCast2(unit->builder, result, type, true, "");
}
