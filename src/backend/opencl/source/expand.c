/* OpenCL C has few integer functions, and has them only for some widths; nor can it make an
 * unaligned access. This rewrites the rest in plain arithmetic, which serves any width. */
#include "backend/opencl/source/writer.h"
#include "base/numbers.h"
#include "ir/pieces.h"
#include "ir/values.h"

#include <math.h>

/* A call that is being replaced. */
struct expansion {
    struct unit *unit;
    LLVMBuilderRef builder;
    LLVMValueRef call, a, b; /* with its first two arguments */
    LLVMTypeRef type;        /* of `a` */
    unsigned bits;
    int detail; /* from the table of expansions */
};

static LLVMValueRef number_like(LLVMValueRef value, int64_t number) {
    return const_int(LLVMTypeOf(value), number);
}

static LLVMValueRef resize(struct unit *unit, LLVMValueRef value, unsigned bits, bool is_signed) {
    return LLVMBuildIntCast2(unit->builder, value, LLVMIntTypeInContext(unit->context, bits),
                             is_signed, "");
}

static LLVMValueRef shift_left(struct unit *unit, LLVMValueRef value, unsigned count) {
    return count ? LLVMBuildShl(unit->builder, value, number_like(value, count), "") : value;
}

static LLVMValueRef shift_right(struct unit *unit, LLVMValueRef value, unsigned count) {
    return count ? LLVMBuildLShr(unit->builder, value, number_like(value, count), "") : value;
}

static LLVMValueRef is_negative(struct unit *unit, LLVMValueRef value) {
    return LLVMBuildICmp(unit->builder, LLVMIntSLT, value, number_like(value, 0), "");
}

static LLVMValueRef signed_maximum(struct unit *unit, LLVMTypeRef type) {
    return width_of(type) == 1 ? LLVMConstNull(type) : shift_right(unit, LLVMConstAllOnes(type), 1);
}

static LLVMValueRef magnitude(struct unit *unit, LLVMValueRef value) {
    return LLVMBuildSelect(unit->builder, is_negative(unit, value),
                           LLVMBuildNeg(unit->builder, value, ""), value, "");
}

/* ---- Comparing ---- */

static LLVMValueRef expand_extreme(const struct expansion *e) {
    LLVMValueRef wins = LLVMBuildICmp(e->builder, e->detail, e->a, e->b, "");
    return LLVMBuildSelect(e->builder, wins, e->a, e->b, "");
}

static LLVMValueRef expand_magnitude(const struct expansion *e) {
    return magnitude(e->unit, e->a);
}

static LLVMValueRef expand_ordering(const struct expansion *e) {
    LLVMTypeRef type = LLVMTypeOf(e->call);
    LLVMValueRef less = LLVMBuildICmp(e->builder, e->detail, e->a, e->b, "");
    LLVMValueRef differ = LLVMBuildICmp(e->builder, LLVMIntNE, e->a, e->b, "");
    return LLVMBuildSelect(e->builder, less, LLVMConstAllOnes(type),
                           LLVMBuildZExt(e->builder, differ, type, ""), "");
}

/* ---- Bits ---- */

static LLVMValueRef count_in_word(struct unit *unit, const char *intrinsic, LLVMValueRef value,
                                  unsigned word) {
    LLVMValueRef arguments[] = {resize(unit, shift_right(unit, value, 64 * word), 64, false),
                                LLVMConstNull(unit->i1)};
    return build_simple_intrinsic(unit, intrinsic, arguments);
}

static LLVMValueRef count_ones(const struct expansion *e, LLVMValueRef value) {
    if (e->bits <= 64)
        return build_simple_intrinsic(e->unit, "llvm.ctpop", &value);
    LLVMValueRef low = count_in_word(e->unit, "llvm.ctpop", value, 0);
    LLVMValueRef high = count_in_word(e->unit, "llvm.ctpop", value, 1);
    return resize(e->unit, LLVMBuildAdd(e->builder, low, high, ""), e->bits, false);
}

static LLVMValueRef expand_ones(const struct expansion *e) {
    return count_ones(e, e->a);
}

static LLVMValueRef expand_trailing_zeros(const struct expansion *e) {
    LLVMValueRef below = LLVMBuildAdd(e->builder, e->a, LLVMConstAllOnes(e->type), "");
    return count_ones(e, LLVMBuildAnd(e->builder, LLVMBuildNot(e->builder, e->a, ""), below, ""));
}

static LLVMValueRef expand_leading_zeros(const struct expansion *e) {
    if (e->bits <= 64)
        return NULL;
    LLVMValueRef low = count_in_word(e->unit, "llvm.ctlz", e->a, 0);
    LLVMValueRef high = count_in_word(e->unit, "llvm.ctlz", e->a, 1);
    LLVMValueRef is_low = LLVMBuildICmp(e->builder, LLVMIntEQ, high, number_like(high, 64), "");
    LLVMValueRef rest = LLVMBuildSelect(e->builder, is_low, low, number_like(low, 0), "");
    LLVMValueRef count = LLVMBuildSub(e->builder, LLVMBuildAdd(e->builder, high, rest, ""),
                                      number_like(high, 128 - e->bits), "");
    return resize(e->unit, count, e->bits, false);
}

/* Swaps halves, then quarters, and so on down to pieces of `detail` bits. */
static LLVMValueRef expand_reversal(const struct expansion *e) {
    struct unit *unit = e->unit;
    unsigned whole = 8;
    while (whole < e->bits)
        whole *= 2;
    LLVMValueRef value = resize(unit, e->a, whole, false), mask = number_like(value, -1);
    for (unsigned piece = whole / 2; piece >= (unsigned)e->detail; piece /= 2) {
        mask = LLVMBuildXor(e->builder, mask, shift_left(unit, mask, piece), "");
        LLVMValueRef up = shift_left(unit, LLVMBuildAnd(e->builder, value, mask, ""), piece);
        LLVMValueRef down = LLVMBuildAnd(e->builder, shift_right(unit, value, piece), mask, "");
        value = LLVMBuildOr(e->builder, up, down, "");
    }
    return resize(unit, shift_right(unit, value, whole - e->bits), e->bits, false);
}

/* One side moves in two steps, since its whole distance may be the width. */
static LLVMValueRef expand_funnel(const struct expansion *e) {
    bool is_left = e->detail == LLVMShl;
    if (e->bits == 1)
        return is_left ? e->a : e->b;
    LLVMValueRef count =
        LLVMBuildURem(e->builder, LLVMGetOperand(e->call, 2), const_int(e->type, e->bits), "");
    LLVMValueRef rest = LLVMBuildSub(e->builder, const_int(e->type, e->bits - 1), count, "");
    LLVMValueRef high = shift_left(e->unit, e->a, !is_left);
    LLVMValueRef low = shift_right(e->unit, e->b, is_left);
    high = LLVMBuildShl(e->builder, high, is_left ? count : rest, "");
    low = LLVMBuildLShr(e->builder, low, is_left ? rest : count, "");
    return LLVMBuildOr(e->builder, high, low, "");
}

/* ---- Overflow ---- */

enum { SIGNED = 1 << 8 }; /* joins an opcode in `detail` */

/* For a product of more than 64 bits, by the halves of its factors. */
static LLVMValueRef wide_product_exceeds(const struct expansion *e, LLVMValueRef a, LLVMValueRef b,
                                         LLVMValueRef limit) {
    struct unit *unit = e->unit;
    LLVMBuilderRef builder = e->builder;
    LLVMValueRef low[2], high[2];
    for (int i = 0; i < 2; i++) {
        low[i] = resize(unit, resize(unit, i ? b : a, 64, false), 128, false);
        high[i] = shift_right(unit, resize(unit, i ? b : a, 128, false), 64);
    }
    LLVMValueRef cross = LLVMBuildMul(builder, high[0], low[1], "");
    cross = LLVMBuildAdd(builder, cross, LLVMBuildMul(builder, low[0], high[1], ""), "");
    LLVMValueRef lost = LLVMBuildMul(builder, high[0], high[1], "");
    lost = LLVMBuildOr(builder, lost, shift_right(unit, cross, 64), "");
    LLVMValueRef base = LLVMBuildMul(builder, low[0], low[1], "");
    LLVMValueRef product = LLVMBuildAdd(builder, base, shift_left(unit, cross, 64), "");
    LLVMValueRef exceeds = LLVMBuildIsNotNull(builder, lost, "");
    exceeds =
        LLVMBuildOr(builder, exceeds, LLVMBuildICmp(builder, LLVMIntULT, product, base, ""), "");
    limit = resize(unit, limit, 128, false);
    return LLVMBuildOr(builder, exceeds, LLVMBuildICmp(builder, LLVMIntUGT, product, limit, ""),
                       "");
}

static LLVMValueRef product_overflows(const struct expansion *e, LLVMValueRef product) {
    struct unit *unit = e->unit;
    bool is_signed = e->detail & SIGNED;
    if (e->bits <= 64) {
        LLVMValueRef a = resize(unit, e->a, 2 * e->bits, is_signed);
        LLVMValueRef b = resize(unit, e->b, 2 * e->bits, is_signed);
        LLVMValueRef exact = LLVMBuildMul(e->builder, a, b, "");
        return LLVMBuildICmp(e->builder, LLVMIntNE, exact,
                             resize(unit, product, 2 * e->bits, is_signed), "");
    }
    if (!is_signed)
        return wide_product_exceeds(e, e->a, e->b, LLVMConstAllOnes(e->type));
    LLVMValueRef signs_differ = is_negative(unit, LLVMBuildXor(e->builder, e->a, e->b, ""));
    LLVMValueRef limit = LLVMBuildAdd(e->builder, signed_maximum(unit, e->type),
                                      resize(unit, signs_differ, e->bits, false), "");
    LLVMValueRef a = magnitude(unit, e->a);
    return wide_product_exceeds(e, a, magnitude(unit, e->b), limit);
}

static LLVMValueRef build_overflowing(const struct expansion *e, LLVMValueRef *overflows) {
    LLVMOpcode opcode = e->detail & ~SIGNED;
    LLVMValueRef result = LLVMBuildBinOp(e->builder, opcode, e->a, e->b, "");
    if (opcode == LLVMMul) {
        *overflows = product_overflows(e, result);
        return result;
    }
    bool is_signed = e->detail & SIGNED;
    LLVMValueRef from = opcode == LLVMAdd ? e->a : result, to = opcode == LLVMAdd ? result : e->a;
    *overflows = LLVMBuildICmp(e->builder, is_signed ? LLVMIntSLT : LLVMIntULT, to, from, "");
    if (is_signed)
        *overflows = LLVMBuildXor(e->builder, *overflows, is_negative(e->unit, e->b), "");
    return result;
}

static LLVMValueRef expand_overflow(const struct expansion *e) {
    LLVMValueRef overflows, result = build_overflowing(e, &overflows);
    LLVMValueRef pair = LLVMConstNull(LLVMTypeOf(e->call));
    pair = LLVMBuildInsertValue(e->builder, pair, result, 0, "");
    return LLVMBuildInsertValue(e->builder, pair, overflows, 1, "");
}

static LLVMValueRef expand_saturation(const struct expansion *e) {
    LLVMValueRef overflows, result = build_overflowing(e, &overflows);
    LLVMValueRef limit = const_int(e->type, e->detail == LLVMAdd ? -1 : 0);
    if (e->detail & SIGNED) {
        LLVMValueRef maximum = signed_maximum(e->unit, e->type);
        limit = LLVMBuildSelect(e->builder, is_negative(e->unit, e->a), LLVMConstNot(maximum),
                                maximum, "");
    }
    return LLVMBuildSelect(e->builder, overflows, limit, result, "");
}

/* ---- Floating point ---- */

static LLVMValueRef expand_conversion(const struct expansion *e) {
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef type = LLVMTypeOf(e->call);
    bool is_signed = e->detail == LLVMFPToSI;
    double end = ldexp(1, (int)width_of(type) - is_signed);
    LLVMValueRef maximum = is_signed ? signed_maximum(e->unit, type) : LLVMConstAllOnes(type);
    LLVMValueRef low = LLVMConstReal(e->type, is_signed ? -end : 0);
    LLVMValueRef high = LLVMConstReal(e->type, end);
    LLVMValueRef above = LLVMBuildFCmp(builder, LLVMRealOGE, e->a, high, "");
    LLVMValueRef below = LLVMBuildFCmp(builder, LLVMRealOLT, e->a, low, "");
    LLVMValueRef outside = LLVMBuildFCmp(builder, LLVMRealULT, e->a, low, "");
    outside = LLVMBuildOr(builder, outside, above, "");
    LLVMValueRef value = LLVMBuildSelect(builder, outside, LLVMConstNull(e->type), e->a, "");
    value = LLVMBuildCast(builder, e->detail, value, type, "");
    value = LLVMBuildSelect(builder, below, LLVMConstNot(maximum), value, "");
    return LLVMBuildSelect(builder, above, maximum, value, "");
}

/* A device's own fabs may leave the sign of a NaN, where the optimizer counts on its being clear.
 */
static LLVMValueRef expand_real_magnitude(const struct expansion *e) {
    LLVMTypeRef type = e->type == e->unit->f64 ? e->unit->i64 : e->unit->i32;
    LLVMValueRef bits = LLVMBuildBitCast(e->builder, e->a, type, "");
    bits = LLVMBuildAnd(e->builder, bits, signed_maximum(e->unit, type), "");
    return LLVMBuildBitCast(e->builder, bits, e->type, "");
}

/* Each class is a run of bit patterns. The mask's bits are the two kinds of NaN, and then the
 * classes in order from minus infinity up. */
static LLVMValueRef expand_class_test(const struct expansion *e) {
    bool is_double = e->type == e->unit->f64;
    uint64_t sign = UINT64_C(1) << (is_double ? 63 : 31);
    uint64_t normal = UINT64_C(1) << (is_double ? 52 : 23), infinity = sign - normal;
    const uint64_t starts[] = {0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign};
    static const unsigned CLASS_BITS[2][6] = {{6, 7, 8, 9, 0, 1}, {5, 4, 3, 2, 0, 1}};

    LLVMTypeRef type = is_double ? e->unit->i64 : e->unit->i32;
    LLVMValueRef bits = LLVMBuildBitCast(e->builder, e->a, type, "");
    LLVMValueRef result = LLVMConstNull(e->unit->i1);
    for (unsigned negative = 0; negative < 2; negative++) {
        for (unsigned i = 0; i < COUNT_OF(*CLASS_BITS); i++) {
            if (!(LLVMConstIntGetZExtValue(e->b) >> CLASS_BITS[negative][i] & 1))
                continue;
            LLVMValueRef start = LLVMConstInt(type, negative * sign + starts[i], false);
            LLVMValueRef length = LLVMConstInt(type, starts[i + 1] - starts[i], false);
            LLVMValueRef place = LLVMBuildSub(e->builder, bits, start, "");
            result = LLVMBuildOr(e->builder, result,
                                 LLVMBuildICmp(e->builder, LLVMIntULT, place, length, ""), "");
        }
    }
    return result;
}

static const struct {
    const char *intrinsic;
    LLVMValueRef (*expand)(const struct expansion *); /* null to keep the call */
    int detail;
} EXPANSIONS[] = {
    {"llvm.smin", expand_extreme, LLVMIntSLT},
    {"llvm.smax", expand_extreme, LLVMIntSGT},
    {"llvm.umin", expand_extreme, LLVMIntULT},
    {"llvm.umax", expand_extreme, LLVMIntUGT},
    {"llvm.abs", expand_magnitude, 0},
    {"llvm.scmp", expand_ordering, LLVMIntSLT},
    {"llvm.ucmp", expand_ordering, LLVMIntULT},
    {"llvm.ctpop", expand_ones, 0},
    {"llvm.ctlz", expand_leading_zeros, 0},
    {"llvm.cttz", expand_trailing_zeros, 0},
    {"llvm.bswap", expand_reversal, 8},
    {"llvm.bitreverse", expand_reversal, 1},
    {"llvm.fshl", expand_funnel, LLVMShl},
    {"llvm.fshr", expand_funnel, LLVMLShr},
    {"llvm.sadd.sat", expand_saturation, SIGNED | LLVMAdd},
    {"llvm.ssub.sat", expand_saturation, SIGNED | LLVMSub},
    {"llvm.uadd.sat", expand_saturation, LLVMAdd},
    {"llvm.usub.sat", expand_saturation, LLVMSub},
    {"llvm.sadd.with.overflow", expand_overflow, SIGNED | LLVMAdd},
    {"llvm.ssub.with.overflow", expand_overflow, SIGNED | LLVMSub},
    {"llvm.smul.with.overflow", expand_overflow, SIGNED | LLVMMul},
    {"llvm.uadd.with.overflow", expand_overflow, LLVMAdd},
    {"llvm.usub.with.overflow", expand_overflow, LLVMSub},
    {"llvm.umul.with.overflow", expand_overflow, LLVMMul},
    {"llvm.fptosi.sat", expand_conversion, LLVMFPToSI},
    {"llvm.fptoui.sat", expand_conversion, LLVMFPToUI},
    {"llvm.fabs", expand_real_magnitude, 0},
    {"llvm.is.fpclass", expand_class_test, 0},
};

static void expand_call(struct unit *unit, LLVMValueRef call) {
    for (size_t i = 0; i < COUNT_OF(EXPANSIONS); i++) {
        if (!calls_intrinsic(call, EXPANSIONS[i].intrinsic))
            continue;
        LLVMValueRef a = LLVMGetOperand(call, 0);
        LLVMValueRef replacement = EXPANSIONS[i].expand(&(struct expansion){
            .unit = unit,
            .builder = unit->builder,
            .call = call,
            .a = a,
            .b = LLVMGetOperand(call, 1),
            .type = LLVMTypeOf(a),
            .bits = width_of(LLVMTypeOf(a)),
            .detail = EXPANSIONS[i].detail,
        });
        if (replacement)
            replace_instruction(call, replacement);
        return;
    }
}

void expand_for_opencl(struct unit *unit) {
    value_list instructions = list_instructions(unit, unit_kernel(unit));
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef instruction = instructions.items[i];
        LLVMPositionBuilderBefore(unit->builder, instruction);
        if (LLVMIsAIntrinsicInst(instruction))
            expand_call(unit, instruction);
        else if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
            split_access(unit, instruction, MIN(LLVMGetAlignment(instruction), LARGEST_ACCESS));
    }
}
