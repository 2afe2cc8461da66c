#include "backend/cpu/speculation.h"

#include "analysis/pointers.h"
#include "ir/builtins.h"

/* Private memory does not count, since an item starts it afresh. */
static bool has_lasting_effect(struct unit *unit, const struct item *item,
                               LLVMValueRef instruction) {
    if (builtin_called(instruction) == BUILTIN_ATOMIC)
        return true;
    return access_writes(instruction) &&
           decompose_address(unit, accessed_pointer(instruction)).base !=
               item_parameter(item, item->function, ITEM_PRIVATE);
}

LLVMValueRef point_of_no_return(struct unit *unit, const struct item *item, const struct cfg *cfg) {
    for (size_t b = 0; b < cfg->blocks.count; b++) {
        FOR_EACH_INSTRUCTION (instruction, cfg->blocks.items[b]->ref) {
            if (!has_lasting_effect(unit, item, instruction))
                continue;
            const struct loop *loop = outermost_loop(cfg->blocks.items[b]->loop);
            return loop ? LLVMGetFirstInstruction(loop->header->ref) : instruction;
        }
    }
    return NULL;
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
 * tests each neighbour against the image's edge. */
static bool stays_right_in_loop(const struct divergence *proved, const struct loop *loop,
                                LLVMValueRef instruction) {
    const struct cfg *cfg = proved->cfg;
    if (LLVMIsASelectInst(instruction))
        return true; /* its condition decides */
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
                             const struct divergence *proved) {
    const struct cfg *cfg = proved->cfg;
    LLVMValueRef end = point_of_no_return(unit, item, cfg);
    struct map safe = {0};
    for (size_t b = 0; b < cfg->blocks.count; b++) {
        const struct loop *loop = cfg->blocks.items[b]->loop;
        FOR_EACH_INSTRUCTION (instruction, cfg->blocks.items[b]->ref) {
            if (instruction == end)
                return safe;
            bool computes = LLVMIsABinaryOperator(instruction) || LLVMIsAICmpInst(instruction) ||
                            LLVMIsASelectInst(instruction) || is_clamp(instruction);
            if (computes && (!loop || stays_right_in_loop(proved, loop, instruction)))
                map_put(unit->arena, &safe, instruction, instruction);
        }
    }
    return safe;
}
