#include "backend/cpu/item/rounds.h"

#include "backend/cpu/item/item.h"
#include "base/error.h"
#include "base/numbers.h"
#include "ir/builtins.h"
#include "ir/loops.h"
#include "ir/values.h"

enum {
    MOST_ROUNDS = 16, /* a tree has fewer levels, and other loops were measured to gain nothing */
    FEWEST_PARTS = 8, /* so that the item itself stays of a moderate size */
    DEEPEST_NEST = 3,
    DEEPEST_EXPRESSION = 6,
};

bool group_may_go_in_step(const struct prepared_kernel *kernel, const struct variant *variant) {
    unsigned items = group_items(variant);
    return kernel->traits.has_barriers && !kernel->traits.spins && !(items & (items - 1)) &&
           (items == variant->group[0] || variant->group[0] < SHORT_GROUP_ROW);
}

/* The constant that the value is when the phis have those values, or null. The builder folds
 * constants, and so inserts nothing. */
static LLVMValueRef evaluate(struct unit *unit, const struct map *phis, LLVMValueRef value,
                             int depth) {
    if (LLVMIsAPHINode(value))
        return map_get(phis, value);
    if (!depth || !(LLVMIsABinaryOperator(value) || LLVMIsAICmpInst(value)))
        return LLVMIsAConstantInt(value);
    LLVMValueRef a = evaluate(unit, phis, LLVMGetOperand(value, 0), depth - 1);
    LLVMValueRef b = evaluate(unit, phis, LLVMGetOperand(value, 1), depth - 1);
    if (!a || !b)
        return NULL;
    return LLVMIsAConstantInt(
        LLVMIsAICmpInst(value) ? LLVMBuildICmp(unit->builder, LLVMGetICmpPredicate(value), a, b, "")
                               : LLVMBuildBinOp(unit->builder, opcode_of(value), a, b, ""));
}

/* By running the loop's counters. 0 if they are not constants, or there are too many. */
static size_t count_rounds(struct unit *unit, const struct loop *loop) {
    if (!loop->preheader || !loop->latch || loop->latch->successors.count != 2)
        return 0;
    LLVMValueRef test = LLVMGetCondition(LLVMGetBasicBlockTerminator(loop->latch->ref));
    LLVMValueRef leaves = const_int(unit->i1, loop->latch->successors.items[0] != loop->header);
    struct map phis = {0};
    for (size_t round = 1; round <= MOST_ROUNDS; round++) {
        struct map next = {0};
        const struct block *from = round == 1 ? loop->preheader : loop->latch;
        FOR_EACH_PHI (phi, loop->header->ref)
            map_put(unit->arena, &next, phi,
                    evaluate(unit, &phis, phi_value_from(phi, from->ref), DEEPEST_EXPRESSION));
        phis = next;
        LLVMValueRef outcome = evaluate(unit, &phis, test, DEEPEST_EXPRESSION);
        if (!outcome || outcome == leaves)
            return outcome ? round : 0;
    }
    return 0;
}

/* 0 for a loop with no barrier. */
static size_t size_with_barrier(const struct cfg *cfg, const struct loop *loop) {
    size_t size = 0;
    bool has_barrier = false;
    block_list blocks = loop_blocks(cfg, loop);
    for (size_t b = 0; b < blocks.count; b++) {
        FOR_EACH_INSTRUCTION (instruction, blocks.items[b]->ref) {
            has_barrier |= builtin_called(instruction) == BUILTIN_BARRIER;
            size++;
        }
    }
    return has_barrier ? size : 0;
}

bool every_loop_has_barrier(const struct cfg *cfg) {
    for (size_t l = 0; l < cfg->loops.count; l++)
        if (!size_with_barrier(cfg, cfg->loops.items[l]))
            return false;
    return true;
}

/* Asks for all the outermost ones, or for none if one is too long. */
static bool request_outermost(struct unit *unit, size_t most_instructions) {
    const struct cfg *cfg = cfg_build(unit, unit_kernel(unit));
    if (!every_loop_has_barrier(cfg))
        return false;
    size_t total = list_instructions(unit, unit_kernel(unit)).count;
    size_t *rounds = ARENA_NEW(unit->arena, size_t, cfg->loops.count);
    for (size_t l = 0; l < cfg->loops.count; l++) {
        const struct loop *loop = cfg->loops.items[l];
        if (loop->parent)
            continue;
        size_t size = size_with_barrier(cfg, loop);
        rounds[l] = count_rounds(unit, loop);
        if (!rounds[l] || total + rounds[l] * size > most_instructions)
            return false;
        total += (rounds[l] - 1) * size;
    }
    bool any = false;
    for (size_t l = 0; l < cfg->loops.count; l++) {
        if (!rounds[l])
            continue;
        request_unrolling(unit, LLVMGetBasicBlockTerminator(cfg->loops.items[l]->latch->ref),
                          (int)rounds[l]);
        any = true;
    }
    return any;
}

weft_status unroll_barrier_loops(struct unit *unit, const struct variant *variant,
                                 const struct cpu_target *target) {
    size_t parts = divide_rounding_up(group_items(variant), target->register_bytes / 4);
    size_t most_instructions = THOROUGH_CODE_BUDGET / MAX(parts, FEWEST_PARTS);
    for (int depth = 0; depth < DEEPEST_NEST && request_outermost(unit, most_instructions); depth++)
        TRY(unit_run_passes(
            unit, "function(loop(loop-unroll-full),sccp," PASS_COMBINE ",simplifycfg)", NULL));
    return WEFT_OK;
}
