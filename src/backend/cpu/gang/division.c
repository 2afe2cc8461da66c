/* Division of integers, which x86 has no vector instruction for. Each way here takes a quotient in
 * floating point and is exact; where small operands allow a cheaper one, the gang tests for them.
 */
#include "backend/cpu/gang/gang.h"

#include <math.h>

enum {
    FLOAT_BITS = 24,            /* dividends of this many bits may be divided as floats, */
    FLOAT_RECIPROCAL_BITS = 22, /* and of this many multiplied by a float's reciprocal */
    ESTIMATE_BITS = 48,         /* a quotient of this many is estimated to within one */
};

struct division {
    LLVMValueRef instruction;
    bool is_signed, has_uniform_divisor;
    unsigned bits;
    struct vectors dividend, divisor;
};

struct division_result {
    struct vectors quotient, remainder;
};

/* ---- Two ways to the same vectors ---- */

struct choice {
    LLVMBasicBlockRef starts[2], join;
};

/* Leaves the builder in the way for when the condition holds. */
static struct choice begin_choice(const struct gang *gang, LLVMValueRef condition) {
    struct choice choice = {{append_block(gang->unit, "large"), append_block(gang->unit, "small")},
                            append_block(gang->unit, "")};
    LLVMBuildCondBr(gang->builder, condition, choice.starts[0], choice.starts[1]);
    LLVMPositionBuilderAtEnd(gang->builder, choice.starts[0]);
    return choice;
}

static void take_other_way(const struct gang *gang, const struct choice *choice) {
    LLVMBuildBr(gang->builder, choice->join);
    LLVMPositionBuilderAtEnd(gang->builder, choice->starts[1]);
}

static void end_choice(const struct gang *gang, const struct choice *choice) {
    LLVMBuildBr(gang->builder, choice->join);
    LLVMPositionBuilderAtEnd(gang->builder, choice->join);
}

static struct vectors chosen(const struct gang *gang, struct choice *choice, struct vectors first,
                             struct vectors second) {
    struct vectors joined = {0};
    FOR_EACH_PART (part, gang) {
        LLVMValueRef ways[] = {first.part[part], second.part[part]};
        joined.part[part] = LLVMBuildPhi(gang->builder, LLVMTypeOf(ways[0]), "");
        LLVMAddIncoming(joined.part[part], ways, choice->starts, 2);
    }
    return joined;
}

/* ---- Pieces ---- */

static LLVMValueRef splat_integer(const struct gang *gang, LLVMValueRef like, int64_t value) {
    return lane_sequence(gang, LLVMGetElementType(LLVMTypeOf(like)), value, 0);
}

static LLVMValueRef magnitude(const struct gang *gang, const struct division *division,
                              LLVMValueRef value) {
    if (!division->is_signed)
        return value;
    return build_simple_intrinsic(gang->unit, "llvm.abs",
                                  (LLVMValueRef[]){value, const_int(gang->unit->i1, false)});
}

static LLVMValueRef to_real(const struct gang *gang, LLVMValueRef value, LLVMTypeRef real,
                            bool is_signed) {
    if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind)
        real = vector_type(gang, real);
    return LLVMBuildCast(gang->builder, is_signed ? LLVMSIToFP : LLVMUIToFP, value, real, "");
}

static LLVMValueRef uniform_divisor(const struct gang *gang, const struct division *division) {
    return scalar_of(gang, LLVMGetOperand(division->instruction, 1));
}

static LLVMValueRef left_over(const struct gang *gang, LLVMValueRef dividend, LLVMValueRef quotient,
                              LLVMValueRef divisor) {
    return LLVMBuildSub(gang->builder, dividend, LLVMBuildMul(gang->builder, quotient, divisor, ""),
                        "");
}

/* ---- Up to 32 bits ---- */

/* A float's quotient is exact for small dividends, and a double's for all. */
static struct vectors quotient_as_reals(const struct gang *gang, const struct division *division,
                                        LLVMTypeRef real) {
    LLVMBuilderRef builder = gang->builder;
    bool is_float = real == gang->unit->f32;
    /* Small values are the same taken as signed, which converts faster. */
    bool is_signed = division->is_signed || (is_float && division->bits == 32);
    LLVMValueRef reciprocal = NULL;
    if (division->has_uniform_divisor) {
        /* The excess lifts an exact quotient over any rounding, and no other to the next one. */
        LLVMValueRef one = LLVMConstReal(real, 1 + (is_float ? 0x1p-23 : 0x1p-40));
        LLVMValueRef divisor =
            to_real(gang, uniform_divisor(gang, division), real, division->is_signed);
        reciprocal = splat(gang, LLVMBuildFDiv(builder, one, divisor, ""));
    }
    struct vectors quotient = {0};
    FOR_EACH_PART (part, gang) {
        LLVMValueRef dividend = division->dividend.part[part];
        LLVMValueRef value = to_real(gang, dividend, real, is_signed);
        if (reciprocal)
            value = LLVMBuildFMul(builder, value, reciprocal, "");
        else
            value = LLVMBuildFDiv(
                builder, value,
                to_real(gang, division->divisor.part[part], real, division->is_signed), "");
        quotient.part[part] = LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, value,
                                            LLVMTypeOf(dividend), "");
    }
    return quotient;
}

static bool dividend_is_fixed_in_loop(const struct gang *gang, LLVMValueRef instruction) {
    const struct cfg *cfg = gang->divergence->cfg;
    return !loop_contains(cfg_block_of(cfg, instruction)->loop,
                          cfg_block_of(cfg, LLVMGetOperand(instruction, 0)));
}

static LLVMValueRef some_dividend_exceeds(const struct gang *gang, const struct division *division,
                                          unsigned bits) {
    /* Without the mask, the test of a fixed dividend can leave the loop. */
    bool is_fixed = dividend_is_fixed_in_loop(gang, division->instruction);
    struct vectors large = {0};
    FOR_EACH_PART (part, gang) {
        LLVMValueRef size = magnitude(gang, division, division->dividend.part[part]);
        LLVMValueRef exceeds = LLVMBuildICmp(gang->builder, LLVMIntUGE, size,
                                             splat_integer(gang, size, INT64_C(1) << bits), "");
        large.part[part] = is_fixed ? LLVMBuildFreeze(gang->builder, exceeds, "")
                                    : mask_and(gang, gang->mask.part[part], exceeds);
    }
    return any_lane(gang, large);
}

static struct vectors narrow_quotient(const struct gang *gang, const struct division *division) {
    unsigned float_bits = division->has_uniform_divisor ? FLOAT_RECIPROCAL_BITS : FLOAT_BITS;
    if (division->bits <= float_bits)
        return quotient_as_reals(gang, division, gang->unit->f32);
    /* Multiplying floats rather than doubles saves only what the test costs. */
    if (division->has_uniform_divisor && !dividend_is_fixed_in_loop(gang, division->instruction))
        return quotient_as_reals(gang, division, gang->unit->f64);

    struct choice choice = begin_choice(gang, some_dividend_exceeds(gang, division, float_bits));
    struct vectors large = quotient_as_reals(gang, division, gang->unit->f64);
    take_other_way(gang, &choice);
    struct vectors small = quotient_as_reals(gang, division, gang->unit->f32);
    end_choice(gang, &choice);
    return chosen(gang, &choice, large, small);
}

static struct division_result divide_narrow(const struct gang *gang,
                                            const struct division *division) {
    struct division_result result = {.quotient = narrow_quotient(gang, division)};
    FOR_EACH_PART (part, gang)
        result.remainder.part[part] =
            left_over(gang, division->dividend.part[part], result.quotient.part[part],
                      division->divisor.part[part]);
    return result;
}

/* ---- 64 bits ----
 *
 * Long division of the magnitudes, in at most two digits. An estimate has four roundings, and its
 * reciprocal is short by twice what they can add, so it is never too large and at most 2^-49 of
 * itself too small. */

struct long_division {
    struct vectors divisor, reciprocal;
    struct vectors quotient, remainder;
    struct vectors estimate; /* of remainder / divisor */
};

static LLVMValueRef short_reciprocal(const struct gang *gang, LLVMValueRef divisor) {
    LLVMValueRef real = to_real(gang, divisor, gang->unit->f64, false);
    LLVMValueRef one = LLVMConstReal(gang->unit->f64, 1 - 0x1p-50);
    if (LLVMTypeOf(real) != gang->unit->f64)
        one = splat(gang, one);
    return LLVMBuildFDiv(gang->builder, one, real, "");
}

static void estimate_quotient(const struct gang *gang, struct long_division *state) {
    FOR_EACH_PART (part, gang)
        state->estimate.part[part] = LLVMBuildFMul(
            gang->builder, to_real(gang, state->remainder.part[part], gang->unit->f64, false),
            state->reciprocal.part[part], "");
}

/* For a value from 0 up to 2^52. Before AVX-512 only an addition converts it in a vector. */
static LLVMValueRef whole_part(const struct gang *gang, LLVMValueRef value) {
    LLVMBuilderRef builder = gang->builder;
    LLVMTypeRef integers = vector_type(gang, gang->unit->i64);
    if (gang->target->set == ISA_AVX512)
        return LLVMBuildFPToSI(builder, value, integers, "");
    LLVMValueRef bias = splat_real(gang, value, 0x1p52);
    value =
        LLVMBuildFAdd(builder, build_simple_intrinsic(gang->unit, "llvm.trunc", &value), bias, "");
    return LLVMBuildXor(builder, LLVMBuildBitCast(builder, value, integers, ""),
                        LLVMBuildBitCast(builder, bias, integers, ""), "");
}

/* Moves the estimate, less its lowest `dropped` bits, from the remainder to the quotient. */
static void take_digit(const struct gang *gang, struct long_division *state, int dropped) {
    LLVMBuilderRef builder = gang->builder;
    FOR_EACH_PART (part, gang) {
        LLVMValueRef estimate = state->estimate.part[part];
        LLVMValueRef digit =
            whole_part(gang, LLVMBuildFMul(builder, estimate,
                                           splat_real(gang, estimate, ldexp(1, -dropped)), ""));
        digit = LLVMBuildShl(builder, digit, splat_integer(gang, digit, dropped), "");
        state->quotient.part[part] = LLVMBuildAdd(builder, state->quotient.part[part], digit, "");
        state->remainder.part[part] =
            left_over(gang, state->remainder.part[part], digit, state->divisor.part[part]);
    }
}

static LLVMValueRef some_estimate_is_rough(const struct gang *gang,
                                           const struct long_division *state) {
    struct vectors rough = {0};
    FOR_EACH_PART (part, gang) {
        LLVMValueRef estimate = state->estimate.part[part];
        LLVMValueRef limit = splat_real(gang, estimate, ldexp(1, ESTIMATE_BITS));
        rough.part[part] = mask_and(gang, gang->mask.part[part],
                                    LLVMBuildFCmp(gang->builder, LLVMRealOGE, estimate, limit, ""));
    }
    return any_lane(gang, rough);
}

static void take_high_digit_if_any(const struct gang *gang, struct long_division *state) {
    struct long_division high = *state;
    struct choice choice = begin_choice(gang, some_estimate_is_rough(gang, state));
    take_digit(gang, &high, 64 - ESTIMATE_BITS);
    estimate_quotient(gang, &high);
    take_other_way(gang, &choice);
    end_choice(gang, &choice);
    state->quotient = chosen(gang, &choice, high.quotient, state->quotient);
    state->remainder = chosen(gang, &choice, high.remainder, state->remainder);
    state->estimate = chosen(gang, &choice, high.estimate, state->estimate);
}

static void take_last_unit(const struct gang *gang, struct long_division *state) {
    LLVMBuilderRef builder = gang->builder;
    FOR_EACH_PART (part, gang) {
        LLVMValueRef quotient = state->quotient.part[part], remainder = state->remainder.part[part];
        LLVMValueRef divisor = state->divisor.part[part];
        LLVMValueRef fits = LLVMBuildICmp(builder, LLVMIntUGE, remainder, divisor, "");
        state->quotient.part[part] = LLVMBuildAdd(
            builder, quotient, LLVMBuildZExt(builder, fits, LLVMTypeOf(quotient), ""), "");
        state->remainder.part[part] =
            blend(gang, fits, LLVMBuildSub(builder, remainder, divisor, ""), remainder);
    }
}

static LLVMValueRef with_sign_of(const struct gang *gang, LLVMValueRef value, LLVMValueRef model) {
    LLVMValueRef is_negative =
        LLVMBuildICmp(gang->builder, LLVMIntSLT, model, splat_integer(gang, model, 0), "");
    return blend(gang, is_negative, LLVMBuildNeg(gang->builder, value, ""), value);
}

static bool quotient_may_be_long(const struct division *division) {
    int64_t divisor, least = INT64_C(1) << (64 - ESTIMATE_BITS);
    return !is_constant_int(LLVMGetOperand(division->instruction, 1), &divisor) ||
           (divisor > -least && divisor < least);
}

static struct division_result divide_wide(const struct gang *gang,
                                          const struct division *division) {
    struct long_division state = {0};
    LLVMValueRef reciprocal = NULL;
    if (division->has_uniform_divisor)
        reciprocal = splat(
            gang,
            short_reciprocal(gang, magnitude(gang, division, uniform_divisor(gang, division))));
    FOR_EACH_PART (part, gang) {
        state.divisor.part[part] = magnitude(gang, division, division->divisor.part[part]);
        state.reciprocal.part[part] =
            reciprocal ? reciprocal : short_reciprocal(gang, state.divisor.part[part]);
        state.remainder.part[part] = magnitude(gang, division, division->dividend.part[part]);
        state.quotient.part[part] = lane_sequence(gang, gang->unit->i64, 0, 0);
    }
    estimate_quotient(gang, &state);
    if (quotient_may_be_long(division))
        take_high_digit_if_any(gang, &state);
    take_digit(gang, &state, 0);
    take_last_unit(gang, &state);

    struct division_result result = {state.quotient, state.remainder};
    if (!division->is_signed)
        return result;
    FOR_EACH_PART (part, gang) {
        LLVMValueRef dividend = division->dividend.part[part];
        result.remainder.part[part] = with_sign_of(gang, state.remainder.part[part], dividend);
        result.quotient.part[part] =
            with_sign_of(gang, state.quotient.part[part],
                         LLVMBuildXor(gang->builder, dividend, division->divisor.part[part], ""));
    }
    return result;
}

/* ---- Choosing ---- */

static bool is_signed_division(LLVMValueRef instruction) {
    return opcode_of(instruction) == LLVMSDiv || opcode_of(instruction) == LLVMSRem;
}

/* LLVM does well with shifts, or with a multiplication where vectors have one that is wide enough.
 */
static bool has_easy_divisor(LLVMValueRef instruction) {
    int64_t divisor;
    if (!is_constant_int(LLVMGetOperand(instruction, 1), &divisor) || divisor == -1)
        return false;
    return LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) <= 32 ||
           __builtin_popcountll((uint64_t)divisor) == 1;
}

static bool divides_by_lane(const struct cpu_target *target, LLVMValueRef instruction) {
    if (has_easy_divisor(instruction))
        return false;
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(instruction));
    return bits > 32 && (bits != 64 || target->set == ISA_SSE2);
}

static struct vectors leave_to_llvm(const struct gang *gang, const struct division *division) {
    bool by_lane = divides_by_lane(gang->target, division->instruction);
    if (by_lane)
        remark(gang->unit, division->instruction, REMARK_BY_LANE);
    int64_t constant;
    bool is_safe =
        is_constant_int(LLVMGetOperand(division->instruction, 1), &constant) && constant != -1;
    struct vectors result = {0};
    FOR_EACH_PART (part, gang) {
        LLVMValueRef divisor = division->divisor.part[part];
        if (!is_safe)
            divisor = blend(gang, gang->mask.part[part], divisor, splat_integer(gang, divisor, 1));
        result.part[part] = LLVMBuildBinOp(gang->builder, opcode_of(division->instruction),
                                           division->dividend.part[part], divisor, "");
    }
    return result;
}

/* What `a / b` has worked out for `a % b` in the same block, or the reverse. */
static struct division_result *result_of_twin(const struct gang *gang, LLVMValueRef instruction) {
    enum { REACH = 32 };
    LLVMValueRef other = instruction;
    for (int step = 0; step < REACH && (other = LLVMGetPreviousInstruction(other)); step++)
        if (is_integer_division(other) &&
            is_signed_division(other) == is_signed_division(instruction) &&
            LLVMGetOperand(other, 0) == LLVMGetOperand(instruction, 0) &&
            LLVMGetOperand(other, 1) == LLVMGetOperand(instruction, 1))
            return map_get(&gang->divisions, other);
    return NULL;
}

struct vectors emit_division(struct gang *gang, LLVMValueRef instruction) {
    LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
    struct division division = {.instruction = instruction,
                                .is_signed = is_signed_division(instruction),
                                .has_uniform_divisor = is_uniform(gang->divergence, divisor),
                                .bits = LLVMGetIntTypeWidth(LLVMTypeOf(instruction)),
                                .dividend = vectors_of(gang, LLVMGetOperand(instruction, 0)),
                                .divisor = vectors_of(gang, divisor)};
    if (has_easy_divisor(instruction) || divides_by_lane(gang->target, instruction))
        return leave_to_llvm(gang, &division);

    struct division_result *result = result_of_twin(gang, instruction);
    if (!result) {
        result = ARENA_NEW(gang->unit->arena, struct division_result, 1);
        *result =
            division.bits == 64 ? divide_wide(gang, &division) : divide_narrow(gang, &division);
        map_put(gang->unit->arena, &gang->divisions, instruction, result);
    }
    bool is_quotient = opcode_of(instruction) == LLVMSDiv || opcode_of(instruction) == LLVMUDiv;
    return is_quotient ? result->quotient : result->remainder;
}
