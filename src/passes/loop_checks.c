#include "passes/loop_checks.h"

#include "analysis/counters.h"
#include "base/error.h"
#include "ir/builtins.h"
#include "ir/copies.h"
#include "ir/loops.h"

enum {
    LARGEST_LOOP = 80, /* instructions; in a larger one, checks count for little */
    MOST_COPIED = 400,
    DEEPEST_INDEX = 6,
};

struct rising_loop {
    struct unit *unit;
    const struct cfg *cfg;
    const struct loop *loop;
    block_list blocks;
    struct loop_counter counter;
    LLVMValueRef is_safe; /* the test, as it grows at the end of the preheader */
};

static bool is_invariant(const struct rising_loop *rising, LLVMValueRef value) {
    return !loop_contains(rising->loop, cfg_block_of(rising->cfg, value));
}

static bool is_index_type(const struct unit *unit, LLVMValueRef value) {
    return LLVMTypeOf(value) == unit->i32 || LLVMTypeOf(value) == unit->i64;
}

static bool is_linear(const struct rising_loop *rising, LLVMValueRef value, int depth) {
    if (!is_index_type(rising->unit, value))
        return false;
    if (value == rising->counter.phi || is_invariant(rising, value))
        return true;
    LLVMOpcode opcode = opcode_of(value);
    if (depth && (opcode == LLVMSExt || opcode == LLVMZExt))
        return is_linear(rising, LLVMGetOperand(value, 0), depth - 1);
    if (!depth || !LLVMIsABinaryOperator(value))
        return false;
    LLVMValueRef a = LLVMGetOperand(value, 0), b = LLVMGetOperand(value, 1);
    int64_t shift;
    bool keeps_linear =
        is_addition(value) || opcode == LLVMSub ||
        (opcode == LLVMMul && (is_invariant(rising, a) || is_invariant(rising, b))) ||
        (opcode == LLVMShl && is_constant_int(b, &shift) && shift >= 0 && shift < 31);
    return keeps_linear && is_linear(rising, a, depth - 1) && is_linear(rising, b, depth - 1);
}

/* ---- Building the test ---- */

/* It works in 64 bits, and requires each number on the way to fit in an int, and each that varies
 * not to be negative. So nothing wraps, there or in the loop, and signedness does not matter. */

static void require(struct rising_loop *rising, LLVMIntPredicate predicate, LLVMValueRef a,
                    LLVMValueRef b) {
    LLVMBuilderRef builder = rising->unit->builder;
    rising->is_safe =
        LLVMBuildAnd(builder, rising->is_safe, LLVMBuildICmp(builder, predicate, a, b, ""), "");
}

static LLVMValueRef build_invariant(struct rising_loop *rising, LLVMValueRef value) {
    struct unit *unit = rising->unit;
    value = LLVMBuildFreeze(unit->builder, value, "");
    LLVMValueRef narrow = LLVMBuildTruncOrBitCast(unit->builder, value, unit->i32, "");
    LLVMValueRef wide = LLVMBuildSExt(unit->builder, narrow, unit->i64, "");
    if (narrow != value)
        require(rising, LLVMIntEQ, wide, value);
    return wide;
}

static LLVMValueRef build_at(struct rising_loop *rising, LLVMValueRef value, LLVMValueRef counter) {
    struct unit *unit = rising->unit;
    if (value == rising->counter.phi)
        return counter;
    if (is_invariant(rising, value))
        return build_invariant(rising, value);
    LLVMValueRef result = build_at(rising, LLVMGetOperand(value, 0), counter);
    if (LLVMIsABinaryOperator(value))
        result =
            LLVMBuildBinOp(unit->builder, opcode_of(value) == LLVMOr ? LLVMAdd : opcode_of(value),
                           result, build_at(rising, LLVMGetOperand(value, 1), counter), "");
    require(rising, LLVMIntULE, result, const_i64(unit, INT32_MAX));
    return result;
}

static void build_test(struct rising_loop *rising, value_list checks) {
    struct unit *unit = rising->unit;
    LLVMPositionBuilderBefore(unit->builder,
                              LLVMGetBasicBlockTerminator(rising->loop->preheader->ref));
    rising->is_safe = const_int(unit->i1, 1);
    LLVMValueRef ends[] = {build_invariant(rising, rising->counter.start),
                           LLVMBuildSub(unit->builder, build_invariant(rising, rising->counter.end),
                                        const_i64(unit, !rising->counter.includes_end), "")};
    require(rising, LLVMIntULE, ends[0], ends[1]);
    require(rising, LLVMIntULE, ends[1], const_i64(unit, INT32_MAX - rising->counter.step));
    for (size_t i = 0; i < checks.count; i++) {
        LLVMValueRef index = LLVMGetOperand(checks.items[i], CHECK_INDEX);
        LLVMValueRef length =
            LLVMBuildFreeze(unit->builder, LLVMGetOperand(checks.items[i], CHECK_LENGTH), "");
        bool is_counter =
            index == rising->counter.phi ||
            (LLVMIsACastInst(index) && LLVMGetOperand(index, 0) == rising->counter.phi);
        for (size_t end = is_counter; end < 2; end++)
            require(rising, LLVMIntULT, build_at(rising, index, ends[end]), length);
    }
}

/* ---- Copying the loop ---- */

/* The phis after the loop get their values from the copy too. */
static void connect_exits(const struct block *block, const struct map *copies) {
    LLVMBasicBlockRef twin = block_copy_or_original(copies, block->ref);
    for (size_t s = 0; s < block->successors.count; s++) {
        LLVMBasicBlockRef successor = block->successors.items[s]->ref;
        if (block_copy_or_original(copies, successor) != successor)
            continue;
        FOR_EACH_PHI (phi, successor) {
            LLVMValueRef value = copy_or_original(copies, phi_value_from(phi, block->ref));
            LLVMAddIncoming(phi, &value, &twin, 1);
        }
    }
}

static void run_copy_if_unsafe(const struct rising_loop *rising) {
    struct unit *unit = rising->unit;
    const struct loop *loop = rising->loop;
    struct map copies = {0};
    for (size_t b = 0; b < rising->blocks.count; b++)
        copy_block(unit, &copies, rising->blocks.items[b]->ref);
    for (size_t b = 0; b < rising->blocks.count; b++) {
        connect_block(&copies, rising->blocks.items[b]->ref);
        connect_exits(rising->blocks.items[b], &copies);
    }
    request_unrolling(unit,
                      copy_or_original(&copies, LLVMGetBasicBlockTerminator(loop->latch->ref)), 1);

    LLVMValueRef entry = LLVMGetBasicBlockTerminator(loop->preheader->ref);
    LLVMPositionBuilderBefore(unit->builder, entry);
    build_cold_branch(unit, LLVMBuildNot(unit->builder, rising->is_safe, ""),
                      block_copy_or_original(&copies, loop->header->ref), loop->header->ref);
    LLVMInstructionEraseFromParent(entry);
}

/* ---- The pass ---- */

/* Empty unless the loop is innermost, small, and free of barriers and polls. */
static value_list find_linear_checks(struct rising_loop *rising, size_t *size) {
    const block_list *all = &rising->blocks;
    value_list checks = {0};
    for (size_t b = 0; b < all->count; b++) {
        FOR_EACH_INSTRUCTION (call, all->items[b]->ref) {
            enum builtin builtin = builtin_called(call);
            if (all->items[b]->loop != rising->loop || ++*size > LARGEST_LOOP ||
                builtin == BUILTIN_BARRIER || builtin == BUILTIN_POLL)
                return (value_list){0};
            if (builtin == BUILTIN_CHECK &&
                is_invariant(rising, LLVMGetOperand(call, CHECK_LENGTH)) &&
                is_linear(rising, LLVMGetOperand(call, CHECK_INDEX), DEEPEST_INDEX))
                LIST_PUSH(rising->unit->arena, checks, call);
        }
    }
    return checks;
}

/* Returns the instructions copied. */
static size_t hoist_from(struct unit *unit, const struct cfg *cfg, const struct loop *loop) {
    struct rising_loop rising = {
        .unit = unit, .cfg = cfg, .loop = loop, .blocks = loop_blocks(cfg, loop)};
    if (!find_loop_counter(unit, cfg, loop, &rising.counter))
        return 0;
    size_t size = 0;
    value_list checks = find_linear_checks(&rising, &size);
    if (!checks.count)
        return 0;
    build_test(&rising, checks);
    run_copy_if_unsafe(&rising);
    for (size_t i = 0; i < checks.count; i++)
        LLVMInstructionEraseFromParent(checks.items[i]);
    return size;
}

static bool has_check_in_loop(const struct cfg *cfg) {
    for (size_t b = 0; b < cfg->blocks.count; b++)
        FOR_EACH_INSTRUCTION (call, cfg->blocks.items[b]->ref)
            if (cfg->blocks.items[b]->loop && builtin_called(call) == BUILTIN_CHECK)
                return true;
    return false;
}

weft_status hoist_loop_checks(struct unit *unit) {
    if (!has_check_in_loop(cfg_build(unit, unit_kernel(unit))))
        return WEFT_OK;
    TRY(unit_run_passes(unit, "function(fix-irreducible,loop-simplify,lcssa)", NULL));
    const struct cfg *cfg = cfg_build(unit, unit_kernel(unit));
    size_t copied = 0;
    for (size_t i = 0; i < cfg->loops.count && copied < MOST_COPIED; i++)
        copied += hoist_from(unit, cfg, cfg->loops.items[i]);
    return unit_run_passes(unit, "function(early-cse," PASS_COMBINE ",simplifycfg)", NULL);
}
