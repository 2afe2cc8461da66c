/* Arrays.sort, whose own bytecode recurses, as Batcher's merge exchange (Knuth's algorithm 5.2.2M).
 * Which elements it compares does not depend on their values, so neighbouring items stay in step,
 * and a short array of constant length can live in registers. */
#include "front/jvm/translator.h"

#include "ir/loops.h"

enum { LONGEST_UNROLLED = 32 };

struct sort {
    char type;
    bool is_unrolled;
    LLVMValueRef first, count;
    LLVMValueRef top;       /* the greatest power of two below the count */
    LLVMValueRef bit;       /* of this stage */
    LLVMValueRef gap, side; /* of this round: each element whose bit is `side` meets a later one */
};

typedef void sort_step(struct translator *t, struct sort *sort, LLVMValueRef counter);

static void repeat(struct translator *t, struct sort *sort, LLVMValueRef times, sort_step *step) {
    if (sort->is_unrolled) {
        for (int64_t i = 0; i < LLVMConstIntGetSExtValue(times); i++)
            step(t, sort, const_i32(t->unit, i));
        return;
    }
    struct counted_loop loop = begin_counted_loop(t->unit, const_i32(t->unit, 0), times, 1);
    step(t, sort, loop.counter);
    end_counted_loop(t->unit, &loop);
}

/* In Java's order, -0.0 comes before 0.0, and NaN last. */
static LLVMValueRef comes_after(struct translator *t, char type, LLVMValueRef a, LLVMValueRef b) {
    if (type != 'F' && type != 'D')
        return compare(t, type == 'C' ? LLVMIntUGT : LLVMIntSGT, a, b);
    LLVMTypeRef bits = type == 'F' ? t->unit->i32 : t->unit->i64;
    LLVMValueRef by_sign = compare(t, LLVMIntSGT, LLVMBuildBitCast(t->builder, a, bits, ""),
                                   LLVMBuildBitCast(t->builder, b, bits, ""));
    LLVMValueRef by_value = either(t, LLVMBuildFCmp(t->builder, LLVMRealOGT, a, b, ""),
                                   LLVMBuildFCmp(t->builder, LLVMRealUNO, a, a, ""));
    return choose(t, LLVMBuildFCmp(t->builder, LLVMRealOEQ, a, b, ""), by_sign, by_value);
}

static void order_pair(struct translator *t, const struct sort *sort, LLVMValueRef index) {
    LLVMValueRef low = offset_address(t, sort->type, sort->first, index);
    LLVMValueRef high = offset_address(t, sort->type, low, sort->gap);
    LLVMValueRef a = LLVMBuildLoad2(t->builder, memory_type(t, sort->type), low, "");
    LLVMValueRef b = LLVMBuildLoad2(t->builder, memory_type(t, sort->type), high, "");
    LLVMValueRef swaps = comes_after(t, sort->type, a, b);
    LLVMBuildStore(t->builder, choose(t, swaps, b, a), low);
    LLVMBuildStore(t->builder, choose(t, swaps, a, b), high);
    spend(t, 10);
}

static void visit_element(struct translator *t, struct sort *sort, LLVMValueRef index) {
    LLVMValueRef takes_part =
        compare(t, LLVMIntEQ, LLVMBuildAnd(t->builder, index, sort->bit, ""), sort->side);
    if (sort->is_unrolled) {
        if (!LLVMIsNull(takes_part))
            order_pair(t, sort, index);
        return;
    }
    LLVMBasicBlockRef pair = append_block(t->unit, ""), rest = append_block(t->unit, "");
    LLVMBuildCondBr(t->builder, takes_part, pair, rest);
    LLVMPositionBuilderAtEnd(t->builder, pair);
    order_pair(t, sort, index);
    LLVMBuildBr(t->builder, rest);
    LLVMPositionBuilderAtEnd(t->builder, rest);
}

static void run_round(struct translator *t, struct sort *sort, LLVMValueRef round) {
    LLVMBuilderRef builder = t->builder;
    LLVMValueRef zero = const_i32(t->unit, 0), is_first = compare(t, LLVMIntEQ, round, zero);
    LLVMValueRef reach =
        LLVMBuildLShr(builder, LLVMBuildAdd(builder, sort->top, sort->top, ""), round, "");
    sort->gap = choose(t, is_first, sort->bit, LLVMBuildSub(builder, reach, sort->bit, ""));
    sort->side = choose(t, is_first, zero, sort->bit);
    repeat(t, sort, LLVMBuildSub(builder, sort->count, sort->gap, ""), visit_element);
}

static void run_stage(struct translator *t, struct sort *sort, LLVMValueRef stage) {
    sort->bit = LLVMBuildLShr(t->builder, sort->top, stage, "");
    repeat(t, sort, LLVMBuildAdd(t->builder, stage, const_i32(t->unit, 1), ""), run_round);
}

/* The bits that the last index takes. */
static LLVMValueRef count_stages(struct translator *t, LLVMValueRef count) {
    int64_t known;
    if (is_constant_int(count, &known))
        return const_i32(t->unit, known > 1 ? 64 - __builtin_clzll((uint64_t)known - 1) : 0);
    LLVMValueRef last = build_simple_intrinsic(t->unit, "llvm.usub.sat",
                                               (LLVMValueRef[]){count, const_i32(t->unit, 1)});
    LLVMValueRef unused =
        build_simple_intrinsic(t->unit, "llvm.ctlz", (LLVMValueRef[]){last, truth(t, false)});
    return LLVMBuildSub(t->builder, const_i32(t->unit, 32), unused, "");
}

void sort_numbers(struct translator *t, char type, LLVMValueRef first, LLVMValueRef count) {
    int64_t known;
    LLVMValueRef stages = count_stages(t, count), one = const_i32(t->unit, 1);
    struct sort sort = {
        .type = type,
        .is_unrolled = is_constant_int(count, &known) && known <= LONGEST_UNROLLED,
        .first = first,
        .count = count,
        .top = LLVMBuildLShr(t->builder, LLVMBuildShl(t->builder, one, stages, ""), one, "")};
    repeat(t, &sort, stages, run_stage);
}
