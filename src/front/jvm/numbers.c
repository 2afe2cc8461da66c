/* Constants and arithmetic, with Java's results bit for bit. */
#include "front/jvm/translator.h"

#include "ir/arithmetic.h"
#include "ir/math.h"

static const char NUMBER_TYPES[] = "IJFD"; /* in the order of the opcodes */

static bool is_real(char type) {
    return type == 'F' || type == 'D';
}

static struct operand small_constant(struct translator *t, char type, int value) {
    LLVMTypeRef llvm = memory_type(t, type);
    return number(type, is_real(type) ? LLVMConstReal(llvm, value) : const_int(llvm, value));
}

static struct operand pool_constant(struct translator *t, const struct constant *constant) {
    if (constant->tag == CONSTANT_STRING)
        return text_constant(t, constant->text);
    if (constant->tag < CONSTANT_INTEGER || constant->tag > CONSTANT_DOUBLE)
        refuse(t, "a constant that is neither a number nor a string");
    char type = "IFJD"[constant->tag - CONSTANT_INTEGER];
    LLVMTypeRef bits = primitive_size(type) == 4 ? t->unit->i32 : t->unit->i64;
    return number(
        type, LLVMConstBitCast(LLVMConstInt(bits, constant->bits, false), memory_type(t, type)));
}

bool interpret_constant(struct translator *t, const struct instruction *instruction) {
    int opcode = instruction->opcode;
    if (!opcode_between(opcode, OP_ACONST_NULL, OP_LDC))
        return false;
    if (opcode == OP_ACONST_NULL)
        push(t, zero_of(t, 'L'));
    else if (opcode == OP_LDC)
        push(t, pool_constant(t, constant_operand(t, instruction)));
    else if (opcode == OP_BIPUSH)
        push(t, small_constant(t, 'I', instruction->operand));
    else if (opcode >= OP_DCONST_0)
        push(t, small_constant(t, 'D', opcode - OP_DCONST_0));
    else if (opcode >= OP_FCONST_0)
        push(t, small_constant(t, 'F', opcode - OP_FCONST_0));
    else if (opcode >= OP_LCONST_0)
        push(t, small_constant(t, 'J', opcode - OP_LCONST_0));
    else
        push(t, small_constant(t, 'I', opcode - OP_ICONST_0));
    return true;
}

LLVMValueRef call_math(struct translator *t, const char *name, const struct operand *arguments,
                       size_t count) {
    if (!count || !is_real(arguments[0].type))
        return NULL;
    if (arguments[0].type == 'F')
        name = arena_format(t->arena, "%sf", name);
    LLVMTypeRef type = math_type(t->unit, name);
    if (!type || LLVMCountParamTypes(type) != count)
        return NULL;
    LLVMTypeRef *types = ARENA_NEW(t->arena, LLVMTypeRef, count);
    LLVMValueRef *values = ARENA_NEW(t->arena, LLVMValueRef, count);
    LLVMGetParamTypes(type, types);
    for (size_t i = 0; i < count; i++) {
        values[i] = arguments[i].value;
        if (arguments[i].type == 'L' || LLVMTypeOf(values[i]) != types[i])
            return NULL;
    }
    return build_call(t->unit, math_function(t->unit, name), values);
}

LLVMValueRef divide(struct translator *t, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b) {
    int64_t divisor;
    if (is_constant_int(b, &divisor) && divisor > 0)
        return LLVMBuildBinOp(t->builder, opcode, a, b, "");
    unsigned site = add_site(t, SITE_DIVISION, "", NO_PARAMETER);
    if (!LLVMIsNull(b))
        return build_division(t->unit, opcode, a, b, site);
    build_check_nonzero(t->unit, site, b);
    t->halted = true;
    return b;
}

static LLVMValueRef binary(struct translator *t, enum opcode family, struct operand a,
                           struct operand b) {
    static const LLVMOpcode INTEGER[] = {LLVMAdd, LLVMSub, LLVMMul, LLVMSDiv, LLVMSRem};
    static const LLVMOpcode REAL[] = {LLVMFAdd, LLVMFSub, LLVMFMul, LLVMFDiv};
    size_t index = (family - OP_IADD) / 4;
    if (is_real(a.type))
        return family == OP_IREM ? call_math(t, "fmod", (struct operand[]){a, b}, 2)
                                 : LLVMBuildBinOp(t->builder, REAL[index], a.value, b.value, "");
    return family >= OP_IDIV ? divide(t, INTEGER[index], a.value, b.value)
                             : LLVMBuildBinOp(t->builder, INTEGER[index], a.value, b.value, "");
}

static struct operand calculate(struct translator *t, enum opcode opcode) {
    char type = NUMBER_TYPES[opcode % 4];
    struct operand b = pop(t, type);
    if (opcode >= OP_INEG)
        return number(type, is_real(type) ? LLVMBuildFNeg(t->builder, b.value, "")
                                          : LLVMBuildNeg(t->builder, b.value, ""));
    return number(type, binary(t, opcode - opcode % 4, pop(t, type), b));
}

static struct operand shift_or_combine(struct translator *t, enum opcode opcode) {
    static const LLVMOpcode OPCODES[] = {LLVMShl, LLVMAShr, LLVMLShr, LLVMAnd, LLVMOr, LLVMXor};
    LLVMOpcode llvm = OPCODES[(opcode - OP_ISHL) / 2];
    char type = NUMBER_TYPES[opcode % 2];
    bool shifts = opcode < OP_IAND;
    LLVMValueRef b = pop(t, shifts ? 'I' : type).value;
    LLVMValueRef a = pop(t, type).value;
    return number(type, shifts ? build_shift(t->unit, llvm, a, b)
                               : LLVMBuildBinOp(t->builder, llvm, a, b, ""));
}

static struct operand convert(struct translator *t, enum opcode opcode) {
    char from = "IIIJJJFFFDDDIII"[opcode - OP_I2L], to = "JFDIFDIJDIJFBCS"[opcode - OP_I2L];
    struct operand operand = pop(t, from);
    if (stack_type(to) != to)
        return from_memory(t, to, to_memory(t, to, operand));
    LLVMTypeRef type = memory_type(t, to);
    if (is_real(from))
        return number(to, is_real(to) ? LLVMBuildFPCast(t->builder, operand.value, type, "")
                                      : build_float_to_integer(t->unit, operand.value, type, true));
    return number(to, is_real(to) ? LLVMBuildSIToFP(t->builder, operand.value, type, "")
                                  : LLVMBuildIntCast2(t->builder, operand.value, type, true, ""));
}

/* -1, 0 or 1. The opcode says which of the two an unordered pair gives. */
static struct operand compare_three_ways(struct translator *t, enum opcode opcode) {
    char type = "JFFDD"[opcode - OP_LCMP];
    LLVMValueRef b = pop(t, type).value;
    LLVMValueRef a = pop(t, type).value;
    LLVMValueRef less, greater;
    if (type == 'J') {
        less = compare(t, LLVMIntSLT, a, b);
        greater = compare(t, LLVMIntSGT, a, b);
    } else {
        bool nan_is_less = opcode == OP_FCMPL || opcode == OP_DCMPL;
        less = LLVMBuildFCmp(t->builder, nan_is_less ? LLVMRealULT : LLVMRealOLT, a, b, "");
        greater = LLVMBuildFCmp(t->builder, nan_is_less ? LLVMRealOGT : LLVMRealUGT, a, b, "");
    }
    return number('I', choose(t, less, const_i32(t->unit, -1),
                              LLVMBuildZExt(t->builder, greater, t->unit->i32, "")));
}

bool interpret_arithmetic(struct translator *t, enum opcode opcode) {
    if (!opcode_between(opcode, OP_IADD, OP_DCMPG) || opcode == OP_IINC)
        return false;
    if (opcode < OP_ISHL)
        push(t, calculate(t, opcode));
    else if (opcode < OP_IINC)
        push(t, shift_or_combine(t, opcode));
    else if (opcode <= OP_I2S)
        push(t, convert(t, opcode));
    else
        push(t, compare_three_ways(t, opcode));
    return true;
}
