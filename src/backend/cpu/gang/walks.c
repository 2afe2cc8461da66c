/* How an access moves from round to round of its loop. Where each lane walks along a row of its
 * own, tiles.c takes over. */
#include "backend/cpu/gang/patterns.h"

#include "passes/aliasing.h"

/* The index is likely to change by the result's stride in each round of the loop. */
static struct shape shape_over_rounds(const struct cfg *cfg, const struct loop *loop,
                                      LLVMValueRef index, int depth) {
    const struct block *block = cfg_block_of(cfg, index);
    if (!loop_contains(loop, block))
        return UNIFORM_SHAPE;
    if (LLVMIsAPHINode(index) && block == loop->header) {
        LLVMValueRef next = phi_value_from(index, loop->latch->ref);
        int64_t step;
        bool counts = LLVMGetIntTypeWidth(LLVMTypeOf(index)) >= 32 && is_addition(next) &&
                      LLVMGetOperand(next, 0) == index &&
                      is_constant_int(LLVMGetOperand(next, 1), &step) && step == (int32_t)step;
        return counts ? (struct shape){SHAPE_LINEAR, 32, step} : VARYING_SHAPE;
    }
    if (!depth || !(LLVMIsABinaryOperator(index) || LLVMIsACastInst(index) ||
                    LLVMIsASelectInst(index) || LLVMIsAICmpInst(index)))
        return VARYING_SHAPE;
    struct shape operands[3];
    unsigned count = (unsigned)LLVMGetNumOperands(index);
    for (unsigned i = 0; i < count; i++)
        operands[i] = shape_over_rounds(cfg, loop, LLVMGetOperand(index, i), depth - 1);
    return shape_of_operation(index, operands, count);
}

/* Its exact bits say how far the access is sure to go one element on in each round. */
static struct shape walk_of(const struct cfg *cfg, LLVMValueRef access,
                            const struct address *address) {
    const struct block *block = cfg_block_of(cfg, access);
    struct shape shape = UNIFORM_SHAPE;
    for (size_t t = 0; t < address->terms.count; t++) {
        struct address_term term = address->terms.items[t];
        shape = shape_sum(
            shape, shape_scaled(shape_over_rounds(cfg, block->loop, term.index, DEEPEST_INDEX),
                                term.scale));
    }
    return shape;
}

int64_t bytes_per_round(const struct cfg *cfg, LLVMValueRef access, const struct address *address) {
    return cfg_block_of(cfg, access)->loop ? walk_of(cfg, access, address).stride : 0;
}

/* Whether nothing in the access's loop could tell that it is done early or late. If the walk is
 * sure, each round may load its element and then store it. Beside an inner loop, nothing is gained.
 */
static bool has_row_to_itself(struct unit *unit, const struct cfg *cfg, LLVMValueRef access,
                              bool is_sure) {
    const struct block *home = cfg_block_of(cfg, access);
    bool is_stored = false;
    block_list blocks = loop_blocks(cfg, home->loop);
    for (size_t b = 0; b < blocks.count; b++) {
        FOR_EACH_INSTRUCTION (other, blocks.items[b]->ref) {
            if (builtin_called(other) == BUILTIN_ATOMIC || blocks.items[b]->loop != home->loop)
                return false;
            if (!accessed_pointer(other) || regions_differ(unit, access, other) ||
                !(access_writes(access) || access_writes(other) || other == access))
                continue;
            if (is_stored || (other != access && !is_sure) ||
                accessed_type(other) != accessed_type(access) ||
                place_beside(unit, access, &(struct access_plan){.narrow = true}, other) !=
                    LONGEST_STEP)
                return false;
            is_stored = access_writes(other);
        }
    }
    return true;
}

/* Whether an item that has begun the loop is sure to run all the rounds that its counter says. */
static bool runs_to_its_end(const struct cfg *cfg, const struct loop *loop) {
    block_list blocks = loop_blocks(cfg, loop);
    for (size_t b = 0; b < blocks.count; b++) {
        const struct block *block = blocks.items[b];
        for (size_t s = 0; s < block->successors.count; s++)
            if (block != loop->latch && !loop_contains(loop, block->successors.items[s]))
                return false;
        FOR_EACH_INSTRUCTION (instruction, block->ref)
            if (builtin_called(instruction) != NOT_A_BUILTIN)
                return false;
        if (block->loop != loop) /* which might never end */
            return false;
    }
    return true;
}

/* A row's length is not known, so a load reads ahead only what later rounds would. */
static bool may_read_ahead_in_row(struct unit *unit, const struct cfg *cfg,
                                  const struct block *block, struct shape walk,
                                  struct access_plan *plan) {
    return walk.exact_bits >= 32 && block_dominates(block, block->loop->latch) &&
           runs_to_its_end(cfg, block->loop) &&
           find_loop_counter(unit, cfg, block->loop, &plan->counter) && plan->counter.step == 1;
}

bool may_tile(struct unit *unit, const struct item *item, const struct cfg *cfg,
              const struct cpu_target *target, LLVMValueRef access, struct access_plan *plan) {
    uint64_t size = type_size(unit, accessed_type(access));
    /* At a barrier, a tile would have to be saved. */
    if (plan->pattern != ACCESS_SCATTERED || target->set == ISA_SSE2 ||
        item->kernel->traits.has_barriers)
        return false;
    /* In a strip, what keeps an access from some rounds is most likely a test of the range. */
    const struct block *block = cfg_block_of(cfg, access);
    if (!block->loop || !(item->is_strip || block_dominates(block, block->loop->latch)))
        return false;
    struct shape walk = walk_of(cfg, access, &plan->address);
    if (walk.stride != (int64_t)size)
        return false;
    /* A tile keeps to one row, and stores may wait for an exit from the whole nest of loops. */
    const struct loop *span = access_writes(access) ? outermost_loop(block->loop) : block->loop;
    if (LLVMIsAInstruction(plan->address.base) &&
        (loop_contains(span, cfg_block_of(cfg, plan->address.base)) ||
         (!access_writes(access) && !may_read_ahead_in_row(unit, cfg, block, walk, plan))))
        return false;
    if (is_unchanging(unit, access, plan))
        return true;
    /* What was read ahead would outlast an inner loop. */
    bool may_wait =
        access_writes(access) ? size >= target->least_masked_bytes : !block->loop->parent;
    return may_wait && has_row_to_itself(unit, cfg, access, walk.exact_bits >= 32);
}
