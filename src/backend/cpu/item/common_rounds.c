#include "backend/cpu/item/common_rounds.h"

#include "base/error.h"
#include "ir/builtins.h"
#include "ir/copies.h"

enum {
    LARGEST_LOOP = 60, /* instructions; in a larger one, masks count for little */
    MOST_COPIED = 180,
};

static const char COMMON_TEST[] = "weft.common_test", PARTING_TEST[] = "weft.parting_test";

bool is_common_test(const struct unit *unit, LLVMValueRef instruction) {
    return has_metadata(unit, instruction, COMMON_TEST);
}

bool is_parting_test(const struct unit *unit, LLVMValueRef instruction) {
    return has_metadata(unit, instruction, PARTING_TEST);
}

static bool lanes_leave_in_turn(const struct divergence *divergence, const struct loop *loop) {
    if (!branch_is_varying(divergence, loop->latch))
        return false;
    LLVMValueRef test = LLVMGetCondition(LLVMGetBasicBlockTerminator(loop->latch->ref));
    if (!LLVMIsAICmpInst(test))
        return false;
    struct shape a = shape_of(divergence, LLVMGetOperand(test, 0));
    struct shape b = shape_of(divergence, LLVMGetOperand(test, 1));
    return a.exact_bits >= 32 && b.exact_bits >= 32 && a.stride != b.stride;
}

/* 0 unless it is innermost, has no barrier, and is left only from its latch. */
static size_t plain_loop_size(const struct cfg *cfg, const struct loop *loop) {
    size_t size = 0;
    block_list blocks = loop_blocks(cfg, loop);
    for (size_t b = 0; b < blocks.count; b++) {
        const struct block *block = blocks.items[b];
        for (size_t s = 0; s < block->successors.count; s++)
            if (block != loop->latch && block->successors.items[s]->loop != loop)
                return 0;
        FOR_EACH_INSTRUCTION (instruction, block->ref) {
            if (builtin_called(instruction) == BUILTIN_BARRIER)
                return 0;
            size++;
        }
    }
    return size;
}

static LLVMIntPredicate opposite(LLVMIntPredicate predicate) {
    static const LLVMIntPredicate PAIRS[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntULT, LLVMIntUGE,
                                             LLVMIntULE, LLVMIntUGT, LLVMIntSLT, LLVMIntSGE,
                                             LLVMIntSLE, LLVMIntSGT};
    size_t place = 0;
    while (PAIRS[place] != predicate)
        place++;
    return PAIRS[place ^ 1];
}

/* Whether the copy's round is not the item's last. */
static LLVMValueRef build_test(struct unit *unit, const struct loop *loop, const struct map *copies,
                               const char *kind) {
    LLVMValueRef original = LLVMGetCondition(LLVMGetBasicBlockTerminator(loop->latch->ref));
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(original);
    bool stays_if = loop->latch->successors.items[0] == loop->header;
    LLVMValueRef test = LLVMBuildICmp(unit->builder, stays_if ? predicate : opposite(predicate),
                                      copy_or_original(copies, LLVMGetOperand(original, 0)),
                                      copy_or_original(copies, LLVMGetOperand(original, 1)), "");
    mark_instruction(unit, test, kind);
    return test;
}

/* After the copy, each item either is done or enters the loop in its next round. */
static void hand_over(struct unit *unit, const struct loop *loop, const struct map *copies,
                      LLVMBasicBlockRef parting) {
    /* The graph is out of date where the exit was the preheader of a loop that has its copy. */
    LLVMBasicBlockRef exit = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(loop->latch->ref),
                                              loop->latch->successors.items[0] == loop->header);
    LLVMPositionBuilderAtEnd(unit->builder, parting);
    LLVMBuildCondBr(unit->builder, build_test(unit, loop, copies, PARTING_TEST),
                    loop->preheader->ref, exit);
    FOR_EACH_PHI (phi, exit) {
        LLVMValueRef value = copy_or_original(copies, phi_value_from(phi, loop->latch->ref));
        LLVMAddIncoming(phi, &value, &parting, 1);
    }
    FOR_EACH_PHI (phi, loop->header->ref)
        LLVMSetOperand(phi, LLVMGetIncomingBlock(phi, 0) != loop->preheader->ref,
                       copy_or_original(copies, phi_value_from(phi, loop->latch->ref)));
}

/* With its comparison, which a gang would otherwise guess at. */
static void erase_branch(LLVMBasicBlockRef block) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block), test = LLVMGetCondition(branch);
    LLVMInstructionEraseFromParent(branch);
    if (!LLVMGetFirstUse(test))
        LLVMInstructionEraseFromParent(test);
}

static void put_copy_first(struct unit *unit, const struct cfg *cfg, const struct loop *loop) {
    struct map copies = {0};
    LLVMBasicBlockRef entry =
        split_block_before(unit, LLVMGetBasicBlockTerminator(loop->preheader->ref));
    set_block_copy(unit, &copies, loop->preheader->ref, entry);
    block_list blocks = loop_blocks(cfg, loop);
    for (size_t b = 0; b < blocks.count; b++)
        copy_block(unit, &copies, blocks.items[b]->ref);
    for (size_t b = 0; b < blocks.count; b++)
        connect_block(&copies, blocks.items[b]->ref);
    LLVMBasicBlockRef header = block_copy_or_original(&copies, loop->header->ref);
    LLVMPositionBuilderAtEnd(unit->builder, entry);
    LLVMBuildBr(unit->builder, header);

    LLVMBasicBlockRef latch = block_copy_or_original(&copies, loop->latch->ref);
    LLVMBasicBlockRef parting = append_block(unit, "parting");
    erase_branch(latch);
    LLVMPositionBuilderAtEnd(unit->builder, latch);
    LLVMBuildCondBr(unit->builder, build_test(unit, loop, &copies, COMMON_TEST), header, parting);
    hand_over(unit, loop, &copies, parting);
}

weft_status split_off_common_rounds(struct unit *unit, const struct item *item,
                                    const struct divergence **divergence) {
    const struct cfg *cfg = (*divergence)->cfg;
    size_t copied = 0;
    for (size_t l = 0; l < cfg->loops.count && copied < MOST_COPIED; l++) {
        const struct loop *loop = cfg->loops.items[l];
        size_t size = lanes_leave_in_turn(*divergence, loop) ? plain_loop_size(cfg, loop) : 0;
        if (!size || size > LARGEST_LOOP)
            continue;
        put_copy_first(unit, cfg, loop);
        copied += size;
    }
    if (!copied)
        return WEFT_OK;
    TRY(unit_run_passes_on(unit, item->function, "function(loop-simplify,lcssa)", NULL));
    *divergence = analyze_divergence(unit, item->function, item_lane(item));
    return WEFT_OK;
}
