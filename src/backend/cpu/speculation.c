#include "backend/cpu/speculation.h"

#include "analysis/pointers.h"
#include "backend/cpu/item/common_rounds.h"
#include "base/numbers.h"
#include "ir/builtins.h"
#include "passes/aliasing.h"

enum { SHORTEST_PERIOD = 256 }; /* a shorter one ends inside too many gangs */

/* An item starts its private memory afresh, and repeats what it stored where nothing is read. */
static bool has_lasting_effect(struct unit *unit, const struct item *item,
                               LLVMValueRef instruction) {
    if (builtin_called(instruction) == BUILTIN_ATOMIC)
        return true;
    if (!access_writes(instruction))
        return false;
    struct buffer_set set = buffers_of(unit, item->kernel->image, accessed_pointer(instruction));
    for (size_t w = 0; w < COUNT_OF(set.members); w++)
        if (set.members[w] & (item->kernel->traits.read[w] | item->variant->aliased[w]))
            return true;
    return false;
}

static void mark_late(struct unit *unit, bool *is_late, const struct divergence *divergence,
                      const struct block *from) {
    block_list pending = {0};
    for (;; from = pending.items[--pending.count]) {
        const block_list *lists[] = {&from->successors, &divergence->flow[from->index].frontier};
        for (size_t l = 0; l < COUNT_OF(lists); l++) {
            for (size_t i = 0; i < lists[l]->count; i++) {
                struct block *next = lists[l]->items[i];
                if (!is_late[next->index])
                    LIST_PUSH(unit->arena, pending, next);
                is_late[next->index] = true;
            }
        }
        if (!pending.count)
            return;
    }
}

struct map find_early_instructions(struct unit *unit, const struct item *item,
                                   const struct divergence *divergence) {
    const block_list *blocks = &divergence->cfg->blocks;
    bool *is_late = ARENA_NEW(unit->arena, bool, blocks->count);
    LLVMValueRef *first_effect = ARENA_NEW(unit->arena, LLVMValueRef, blocks->count);
    for (size_t b = 0; b < blocks->count; b++) {
        FOR_EACH_INSTRUCTION (instruction, blocks->items[b]->ref)
            if (!is_late[b] && !first_effect[b] && has_lasting_effect(unit, item, instruction))
                first_effect[b] = instruction;
        if (first_effect[b])
            mark_late(unit, is_late, divergence, blocks->items[b]);
    }
    struct map early = {0};
    for (size_t b = 0; b < blocks->count; b++) {
        FOR_EACH_INSTRUCTION (instruction, blocks->items[b]->ref) {
            if (is_late[b] || instruction == first_effect[b])
                break;
            map_put(unit->arena, &early, instruction, instruction);
        }
    }
    return early;
}

/* Looks through as many as `depth` logical operations. */
static bool decides_loop_exit(const struct cfg *cfg, LLVMValueRef condition, int depth) {
    FOR_EACH_USE (use, condition) {
        LLVMValueRef user = LLVMGetUser(use);
        const struct block *block = cfg_block_of(cfg, user);
        if (block && LLVMIsABranchInst(user))
            for (size_t s = 0; s < block->successors.count; s++)
                if (!loop_contains(block->loop, block->successors.items[s]))
                    return true;
        if (depth && LLVMTypeOf(user) == LLVMTypeOf(condition) &&
            decides_loop_exit(cfg, user, depth - 1))
            return true;
    }
    return false;
}

/* Over a loop's rounds, a guess is soon wrong unless it is about a fixed bound, as in a filter that
 * tests each neighbour against the image's edge, or about two indices that keep their distance from
 * lane to lane, as the ends of a window do. */
static bool stays_right_in_loop(const struct divergence *proved, const struct loop *loop,
                                LLVMValueRef instruction) {
    const struct cfg *cfg = proved->cfg;
    if (LLVMIsASelectInst(instruction))
        return true; /* its condition decides */
    struct shape first = shape_of(proved, LLVMGetOperand(instruction, 0));
    if (LLVMIsAICmpInst(instruction) && first.stride &&
        first.stride == shape_of(proved, LLVMGetOperand(instruction, 1)).stride)
        return true;
    bool is_order = LLVMIsAICmpInst(instruction) &&
                    LLVMGetICmpPredicate(instruction) != LLVMIntEQ &&
                    LLVMGetICmpPredicate(instruction) != LLVMIntNE;
    if (!is_clamp(instruction) && (!is_order || decides_loop_exit(cfg, instruction, 3)))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef bound = LLVMGetOperand(instruction, i);
        if (is_uniform(proved, bound) &&
            !loop_contains(outermost_loop(loop), cfg_block_of(cfg, bound)))
            return true;
    }
    return false;
}

struct map find_safe_guesses(struct unit *unit, const struct item *item,
                             const struct divergence *proved, bool can_give_up) {
    const struct cfg *cfg = proved->cfg;
    struct map early = can_give_up ? find_early_instructions(unit, item, proved) : (struct map){0};
    struct map safe = {0};
    for (size_t b = 0; b < cfg->blocks.count; b++) {
        const struct loop *loop = cfg->blocks.items[b]->loop;
        FOR_EACH_INSTRUCTION (instruction, cfg->blocks.items[b]->ref) {
            if (is_common_test(unit, instruction))
                map_put(unit->arena, &safe, instruction, instruction);
            if (!map_get(&early, instruction) || is_parting_test(unit, instruction))
                continue;
            bool computes = LLVMIsABinaryOperator(instruction) || LLVMIsAICmpInst(instruction) ||
                            LLVMIsASelectInst(instruction) || is_clamp(instruction);
            if (opcode_of(instruction) == LLVMXor) /* see ACCESS_EXCHANGED */
                computes = LLVMIsAConstant(LLVMGetOperand(instruction, 1));
            int64_t period = constant_period(instruction);
            computes &= !period || period >= SHORTEST_PERIOD;
            if (computes && (!loop || stays_right_in_loop(proved, loop, instruction)))
                map_put(unit->arena, &safe, instruction, instruction);
        }
    }
    return safe;
}
