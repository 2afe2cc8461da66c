/* Tests the shapes that were guessed (backend/cpu/speculation.h). */
#include "backend/cpu/gang/gang.h"
#include "backend/cpu/item/common_rounds.h"

#include <stdlib.h>

/* Whether `point` is among the values from the lanes' lowest `index` up to their highest, which
 * itself counts only if `inclusive`. */
static LLVMValueRef spans(const struct gang *gang, LLVMValueRef index, LLVMValueRef point,
                          bool inclusive) {
    LLVMBuilderRef builder = gang->builder;
    LLVMTypeRef type = LLVMTypeOf(index);
    int64_t extent = shape_of(gang->divergence, index).stride * (gang->lanes * gang->parts - 1);
    LLVMValueRef lowest =
        LLVMBuildAdd(builder, scalar_of(gang, index), const_int(type, extent < 0 ? extent : 0), "");
    return LLVMBuildICmp(builder, LLVMIntULT, LLVMBuildSub(builder, point, lowest, ""),
                         const_int(type, llabs(extent) + inclusive), "");
}

static bool compares_signed(LLVMValueRef instruction) {
    if (LLVMIsAICmpInst(instruction))
        return LLVMGetICmpPredicate(instruction) >= LLVMIntSGT;
    return calls_intrinsic(instruction, "llvm.smin") || calls_intrinsic(instruction, "llvm.smax");
}

static bool is_short_line(const struct gang *gang, LLVMValueRef index) {
    return LLVMTypeOf(index) == gang->unit->i32 && !has_vectors(gang, index) &&
           llabs(shape_of(gang->divergence, index).stride) <= INT16_MAX;
}

/* Whether, between two lanes, the index passes the greatest value in the instruction's order. */
static LLVMValueRef wraps(const struct gang *gang, LLVMValueRef instruction, LLVMValueRef index) {
    return spans(gang, index, const_i32(gang->unit, compares_signed(instruction) ? INT32_MAX : -1),
                 false);
}

/* For an index against a bound, or against another with its stride, the ends of the gang tell
 * without any vector. Otherwise null. */
static LLVMValueRef bound_is_crossed(const struct gang *gang, LLVMValueRef instruction) {
    LLVMBuilderRef builder = gang->builder;
    if (!LLVMIsAICmpInst(instruction) && !is_clamp(instruction))
        return NULL;
    unsigned first_is_bound = is_uniform(gang->divergence, LLVMGetOperand(instruction, 0));
    LLVMValueRef index = LLVMGetOperand(instruction, first_is_bound);
    LLVMValueRef bound = LLVMGetOperand(instruction, !first_is_bound);
    if (!is_short_line(gang, index) || !is_short_line(gang, bound))
        return NULL;
    if (LLVMIsAICmpInst(instruction) &&
        shape_of(gang->divergence, index).stride == shape_of(gang->divergence, bound).stride)
        return LLVMBuildOr(builder, wraps(gang, instruction, index),
                           wraps(gang, instruction, bound), "");
    if (!is_uniform(gang->divergence, bound))
        return NULL;

    LLVMValueRef crossed = LLVMBuildOr(builder, spans(gang, index, scalar_of(gang, bound), true),
                                       wraps(gang, instruction, index), "");
    if (LLVMIsAICmpInst(instruction))
        return crossed;
    LLVMValueRef clamped =
        LLVMBuildICmp(builder, LLVMIntNE, scalar_of(gang, instruction), scalar_of(gang, index), "");
    return LLVMBuildOr(builder, crossed, clamped, "");
}

/* The same for a rising index and a divisor: the last lane must be short of its next multiple. */
static LLVMValueRef period_is_crossed(const struct gang *gang, LLVMValueRef instruction) {
    LLVMBuilderRef builder = gang->builder;
    if (!is_integer_division(instruction))
        return NULL;
    LLVMValueRef index = LLVMGetOperand(instruction, 0);
    int64_t stride = shape_of(gang->divergence, index).stride;
    if (LLVMTypeOf(index) != gang->unit->i32 || has_vectors(gang, index) || stride <= 0 ||
        stride > INT16_MAX)
        return NULL;
    LLVMValueRef extent = const_i32(gang->unit, stride * (gang->lanes * gang->parts - 1));
    LLVMValueRef first = scalar_of(gang, index);
    LLVMValueRef divisor = scalar_of(gang, LLVMGetOperand(instruction, 1));
    LLVMOpcode opcode = opcode_of(instruction);
    LLVMValueRef remainder =
        LLVMBuildBinOp(builder, opcode == LLVMSDiv || opcode == LLVMSRem ? LLVMSRem : LLVMURem,
                       first, divisor, "");
    LLVMValueRef signs = LLVMBuildOr(builder, first, LLVMBuildAdd(builder, first, extent, ""), "");
    signs = LLVMBuildOr(builder, signs, divisor, "");
    return LLVMBuildOr(builder,
                       LLVMBuildICmp(builder, LLVMIntSLT, signs, const_i32(gang->unit, 0), ""),
                       LLVMBuildICmp(builder, LLVMIntUGE,
                                     LLVMBuildAdd(builder, remainder, extent, ""), divisor, ""),
                       "");
}

static LLVMValueRef some_lane_differs(struct gang *gang, LLVMValueRef instruction) {
    struct vectors actual = emit_vectors(gang, instruction), wrong = {0};
    FOR_EACH_PART (part, gang)
        wrong.part[part] = mask_and(gang, gang->mask.part[part],
                                    LLVMBuildICmp(gang->builder, LLVMIntNE, actual.part[part],
                                                  vector_of(gang, instruction, part), ""));
    return any_lane(gang, wrong);
}

void test_guess(struct gang *gang, LLVMValueRef instruction) {
    LLVMValueRef wrong = bound_is_crossed(gang, instruction);
    if (!wrong)
        wrong = period_is_crossed(gang, instruction);
    if (!wrong)
        wrong = some_lane_differs(gang, instruction);
    wrong = LLVMBuildFreeze(gang->builder, wrong, "");
    if (is_common_test(gang->unit, instruction)) {
        LLVMValueRef holds =
            mask_and(gang, LLVMBuildNot(gang->builder, wrong, ""), scalar_of(gang, instruction));
        define_value(gang, instruction)->scalar = holds;
        return;
    }
    remark(gang->unit, instruction, REMARK_GUESSED);
    give_up(gang, begin_stop(gang, wrong));
}
