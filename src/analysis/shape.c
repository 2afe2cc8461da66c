#include "analysis/shape.h"

#include "base/numbers.h"
#include "ir/values.h"

/* Wide enough for the halves of a word, which LLVM extends by shifting up and down again. */
#define MAX_STRIDE (INT64_C(1) << 48)

enum { SHORT_PERIOD = 16 }; /* the lanes in the widest register */

static struct shape linear(int64_t stride, unsigned exact_bits) {
    if (stride < -MAX_STRIDE || stride > MAX_STRIDE)
        return VARYING_SHAPE;
    return (struct shape){SHAPE_LINEAR, MIN(exact_bits, 64), stride};
}

bool shapes_equal(struct shape a, struct shape b) {
    return a.kind == b.kind && a.exact_bits == b.exact_bits && a.stride == b.stride;
}

struct shape shape_either(struct shape a, struct shape b) {
    if (a.kind == SHAPE_UNKNOWN || b.kind == SHAPE_VARYING)
        return b;
    if (b.kind == SHAPE_UNKNOWN || a.kind == SHAPE_VARYING || shapes_equal(a, b))
        return a;
    if (a.stride == b.stride)
        return linear(a.stride, MIN(a.exact_bits, b.exact_bits));
    /* Typically an index and the bound that it is clamped to. */
    return a.stride && b.stride ? VARYING_SHAPE : linear(a.stride + b.stride, 0);
}

struct shape shape_likely(struct shape shape) {
    if (shape.kind == SHAPE_UNKNOWN)
        return shape;
    return shape.stride ? linear(shape.stride, 0) : VARYING_SHAPE;
}

struct shape shape_sum(struct shape a, struct shape b) {
    if (a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING)
        return VARYING_SHAPE;
    if (a.kind == SHAPE_UNIFORM && b.kind == SHAPE_UNIFORM)
        return UNIFORM_SHAPE;
    return linear(a.stride + b.stride, MIN(a.exact_bits, b.exact_bits));
}

struct shape shape_scaled(struct shape shape, int64_t factor) {
    int64_t stride;
    if (shape.kind != SHAPE_LINEAR)
        return shape;
    if (!factor || __builtin_mul_overflow(shape.stride, factor, &stride))
        return VARYING_SHAPE;
    unsigned gained = shape.exact_bits ? (unsigned)__builtin_ctzll((uint64_t)factor) : 0;
    return linear(stride, shape.exact_bits + gained);
}

/* For division by a uniform value, which may be unknown (0). */
static struct shape quotient_shape(int64_t divisor) {
    return !divisor || divisor >= LONG_PERIOD ? linear(0, 0) : VARYING_SHAPE;
}

static struct shape remainder_shape(struct shape dividend, int64_t divisor) {
    return !divisor || divisor >= LONG_PERIOD ? linear(dividend.stride, 0) : VARYING_SHAPE;
}

static struct shape shifted_right(struct shape value, int64_t count) {
    if (count <= 0 || count > 62)
        return VARYING_SHAPE;
    int64_t divisor = INT64_C(1) << count;
    if (value.stride % divisor == 0 && value.exact_bits > count)
        return linear(value.stride / divisor, value.exact_bits - (unsigned)count);
    return quotient_shape(divisor);
}

static struct shape masked(struct shape value, int64_t mask) {
    if (!mask || mask == -1)
        return linear(value.stride, 0);
    unsigned kept = (unsigned)__builtin_ctzll(~(uint64_t)mask);
    if (kept >= 32)
        return linear(value.stride, MIN(value.exact_bits, kept));
    return remainder_shape(value, INT64_C(1) << kept);
}

/* LLVM writes 63 - i as i ^ 63 where it knows that i is small. */
static struct shape flipped(struct shape value, int64_t bits) {
    if (bits == -1)
        return shape_scaled(value, -1);
    int64_t low = bits & (SHORT_PERIOD - 1);
    if (low == SHORT_PERIOD - 1)
        return linear(-value.stride, 0);
    return low ? VARYING_SHAPE : linear(value.stride, 0);
}

/* `a` is linear and `b` is uniform. */
static struct shape linear_with_uniform(LLVMOpcode opcode, struct shape a, LLVMValueRef b) {
    int64_t constant = 0;
    bool is_constant = is_constant_int(b, &constant);
    switch (opcode) {
    case LLVMMul: return is_constant ? shape_scaled(a, constant) : VARYING_SHAPE;
    case LLVMShl:
        return constant > 0 && constant < 63 ? shape_scaled(a, INT64_C(1) << constant)
                                             : VARYING_SHAPE;
    case LLVMLShr:
    case LLVMAShr: return is_constant ? shifted_right(a, constant) : quotient_shape(0);
    case LLVMXor: return flipped(a, constant);
    case LLVMAnd: return masked(a, constant);
    case LLVMSDiv:
    case LLVMUDiv: return quotient_shape(constant);
    case LLVMSRem:
    case LLVMURem: return remainder_shape(a, constant);
    default: return VARYING_SHAPE;
    }
}

int64_t constant_period(LLVMValueRef instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    int64_t operand;
    if (!LLVMIsABinaryOperator(instruction) ||
        !is_constant_int(LLVMGetOperand(instruction, 1), &operand) || operand <= 0)
        return 0;
    if (opcode == LLVMAnd)
        return operand < INT32_MAX && !(operand & (operand + 1)) ? operand + 1 : 0;
    if (opcode == LLVMLShr || opcode == LLVMAShr)
        return operand < 31 ? INT64_C(1) << operand : 0;
    return is_integer_division(instruction) ? operand : 0;
}

bool is_clamp(LLVMValueRef call) {
    return calls_intrinsic(call, "llvm.smin") || calls_intrinsic(call, "llvm.smax") ||
           calls_intrinsic(call, "llvm.umin") || calls_intrinsic(call, "llvm.umax");
}

/* As `negative ? -quotient : quotient` does, where a divisor is nearly always positive. */
static bool chooses_sign(LLVMValueRef select) {
    LLVMValueRef negated = LLVMGetOperand(select, 1);
    return opcode_of(negated) == LLVMSub && LLVMIsNull(LLVMGetOperand(negated, 0)) &&
           LLVMGetOperand(negated, 1) == LLVMGetOperand(select, 2);
}

static struct shape integer_shape(LLVMValueRef instruction, const struct shape *operands) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (is_addition(instruction))
        opcode = LLVMAdd;
    switch (opcode) {
    case LLVMAdd: return shape_sum(operands[0], operands[1]);
    case LLVMSub: return shape_sum(operands[0], shape_scaled(operands[1], -1));
    case LLVMTrunc:
    case LLVMSExt:
    case LLVMZExt:
    case LLVMFreeze: return operands[0];
    case LLVMSelect: {
        if (operands[0].kind == SHAPE_UNIFORM && chooses_sign(instruction))
            return shape_likely(operands[2]);
        struct shape chosen = shape_either(operands[1], operands[2]);
        return operands[0].kind == SHAPE_UNIFORM ? chosen : shape_likely(chosen);
    }
    case LLVMCall:
        return is_clamp(instruction) ? shape_likely(shape_either(operands[0], operands[1]))
                                     : VARYING_SHAPE;
    default: break;
    }
    if (!LLVMIsABinaryOperator(instruction))
        return VARYING_SHAPE;
    if (operands[0].kind == SHAPE_LINEAR && operands[1].kind == SHAPE_UNIFORM)
        return linear_with_uniform(opcode, operands[0], LLVMGetOperand(instruction, 1));
    if ((opcode == LLVMAnd || opcode == LLVMXor) && operands[0].kind == SHAPE_UNIFORM &&
        operands[1].kind == SHAPE_LINEAR)
        return linear_with_uniform(opcode, operands[1], LLVMGetOperand(instruction, 0));
    return VARYING_SHAPE;
}

struct shape shape_of_operation(LLVMValueRef instruction, const struct shape *operands,
                                unsigned count) {
    bool uniform = true, likely_uniform = true;
    for (unsigned i = 0; i < count; i++) {
        if (operands[i].kind == SHAPE_UNKNOWN)
            return operands[i];
        uniform &= operands[i].kind == SHAPE_UNIFORM;
        likely_uniform &= operands[i].kind != SHAPE_VARYING && !operands[i].stride;
    }
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (uniform)
        return UNIFORM_SHAPE;
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return VARYING_SHAPE;
    /* An index crosses a bound in few gangs. */
    if (likely_uniform || (LLVMIsAICmpInst(instruction) && operands[0].kind != SHAPE_VARYING &&
                           operands[1].kind != SHAPE_VARYING))
        return linear(0, 0);
    unsigned width = LLVMGetIntTypeWidth(type);
    if (width < 32 || width > 64)
        return VARYING_SHAPE;
    struct shape shape = integer_shape(instruction, operands);
    return shape.kind == SHAPE_LINEAR ? linear(shape.stride, MIN(shape.exact_bits, width)) : shape;
}
