#include "backend/cpu/barriers.h"

#include "analysis/cfg.h"
#include "backend/cpu/task.h"
#include "base/error.h"
#include "base/numbers.h"
#include "ir/builtins.h"
#include "ir/copies.h"
#include "passes/aliasing.h"

/* A value that this few instructions give from the parameters is cheaper to work out again. */
enum { RECOMPUTE_BUDGET = 12 };

struct cut {
    struct unit *unit;
    const struct cfg *cfg;
    LLVMValueRef saved;
    uint64_t saved_bytes;
    bool *resumes;           /* by block: it starts just after a barrier */
    LLVMValueRef *last_live; /* by block: the latest value that was found live into it */
};

/* One operand of a user, and the instruction before which its value must be at hand. */
struct need {
    LLVMValueRef user, place;
    unsigned operand;
};

typedef LIST(struct need) need_list;

static need_list needs_in_other_blocks(const struct cut *cut, LLVMValueRef value) {
    need_list needs = {0};
    FOR_EACH_USE (use, value) {
        struct need need = {LLVMGetUser(use), LLVMGetUser(use), 0};
        while (LLVMGetOperandUse(need.user, need.operand) != use)
            need.operand++;
        if (LLVMIsAPHINode(need.user))
            need.place = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(need.user, need.operand));
        if (LLVMGetInstructionParent(need.place) != LLVMGetInstructionParent(value))
            LIST_PUSH(cut->unit->arena, needs, need);
    }
    return needs;
}

static bool lives_across_barrier(const struct cut *cut, LLVMValueRef value, need_list needs) {
    const struct block *home = cfg_block_of(cut->cfg, value);
    block_list pending = {0};
    for (size_t n = 0; n < needs.count; n++)
        LIST_PUSH(cut->unit->arena, pending, cfg_block_of(cut->cfg, needs.items[n].place));
    while (pending.count) {
        const struct block *block = pending.items[--pending.count];
        if (!block || block == home || cut->last_live[block->index] == value)
            continue;
        if (cut->resumes[block->index])
            return true;
        cut->last_live[block->index] = value;
        for (size_t p = 0; p < block->predecessors.count; p++)
            LIST_PUSH(cut->unit->arena, pending, block->predecessors.items[p]);
    }
    return false;
}

static bool can_recompute(LLVMValueRef value, int *budget) {
    if (!LLVMIsAInstruction(value))
        return true;
    if (--*budget < 0 || LLVMIsAPHINode(value) || LLVMIsALoadInst(value) ||
        LLVMIsACallInst(value) || LLVMIsAAtomicRMWInst(value) || LLVMIsAAtomicCmpXchgInst(value) ||
        LLVMIsAFreezeInst(value) || opcode_of(value) == LLVMFDiv)
        return false;
    if (LLVMIsAAllocaInst(value))
        return true;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!can_recompute(LLVMGetOperand(value, i), budget))
            return false;
    return true;
}

/* Stores the value at its offset in the saved area, or with a null value loads a `type` from it. */
static LLVMValueRef access_saved(const struct cut *cut, uint64_t offset, LLVMTypeRef type,
                                 LLVMValueRef value) {
    struct unit *unit = cut->unit;
    LLVMValueRef address = build_byte_offset(unit, cut->saved, const_i64(unit, (int64_t)offset));
    LLVMValueRef access = value ? LLVMBuildStore(unit->builder, value, address)
                                : LLVMBuildLoad2(unit->builder, type, address, "");
    LLVMSetAlignment(access, 1);
    set_alias_region(unit, access, "saved");
    return access;
}

static uint64_t save(struct cut *cut, LLVMValueRef value) {
    uint64_t size = type_size(cut->unit, LLVMTypeOf(value));
    uint64_t offset = round_up(cut->saved_bytes, MIN(size, SCRATCH_ALIGNMENT));
    cut->saved_bytes = offset + size;
    LLVMPositionBuilderBefore(cut->unit->builder,
                              LLVMIsAPHINode(value) ? first_non_phi(LLVMGetInstructionParent(value))
                                                    : LLVMGetNextInstruction(value));
    access_saved(cut, offset, NULL, value);
    return offset;
}

static void carry_across_barriers(struct cut *cut, LLVMValueRef value, bool recomputes) {
    need_list needs = needs_in_other_blocks(cut, value);
    if (!lives_across_barrier(cut, value, needs))
        return;
    uint64_t offset = recomputes ? 0 : save(cut, value);
    struct map at_place = {0}; /* a phi must get one value from a block that it lists twice */
    for (size_t n = 0; n < needs.count; n++) {
        struct need need = needs.items[n];
        LLVMValueRef fresh = map_get(&at_place, need.place);
        if (!fresh) {
            LLVMPositionBuilderBefore(cut->unit->builder, need.place);
            fresh = recomputes ? build_again(cut->unit, &(struct map){0}, value)
                               : access_saved(cut, offset, LLVMTypeOf(value), NULL);
            map_put(cut->unit->arena, &at_place, need.place, fresh);
        }
        LLVMSetOperand(need.user, need.operand, fresh);
    }
}

static uint64_t carry_live_values(struct unit *unit, const struct item *item, LLVMValueRef gang,
                                  value_list barriers) {
    struct cut cut = {.unit = unit,
                      .cfg = cfg_build(unit, gang),
                      .saved = item_parameter(item, gang, ITEM_SAVED)};
    cut.resumes = ARENA_NEW(unit->arena, bool, cut.cfg->blocks.count);
    cut.last_live = ARENA_NEW(unit->arena, LLVMValueRef, cut.cfg->blocks.count);
    for (size_t b = 0; b < barriers.count; b++)
        cut.resumes[cfg_block_of(cut.cfg, barriers.items[b])->successors.items[0]->index] = true;

    /* Users come before their operands, which are then still as can_recompute expects them. */
    for (size_t b = cut.cfg->blocks.count; b-- > 0;) {
        value_list values = {0};
        FOR_EACH_INSTRUCTION (instruction, cut.cfg->blocks.items[b]->ref)
            if (!LLVMIsAAllocaInst(instruction))
                LIST_PUSH(unit->arena, values, instruction);
        while (values.count) {
            LLVMValueRef value = values.items[--values.count];
            carry_across_barriers(&cut, value, can_recompute(value, &(int){RECOMPUTE_BUDGET}));
        }
    }
    return cut.saved_bytes;
}

/* Ends a block after each barrier, and one after the allocas, whose jump it returns. */
static LLVMValueRef split_blocks(struct unit *unit, LLVMValueRef gang, value_list *barriers) {
    value_list instructions = list_instructions(unit, gang);
    LLVMValueRef entry_jump = NULL;
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef instruction = instructions.items[i];
        bool follows_barrier = i && builtin_called(instructions.items[i - 1]) == BUILTIN_BARRIER;
        if (!follows_barrier && (entry_jump || LLVMIsAAllocaInst(instruction)))
            continue;
        LLVMBasicBlockRef rest = LLVMGetInstructionParent(instruction);
        split_block_before(unit, instruction);
        LLVMValueRef jump = LLVMBuildBr(unit->builder, rest);
        if (follows_barrier)
            LIST_PUSH(unit->arena, *barriers, instructions.items[i - 1]);
        else
            entry_jump = jump;
    }
    return entry_jump;
}

weft_status cut_at_barriers(struct unit *unit, const struct item *item, LLVMValueRef gang,
                            struct cuts *cuts) {
    /* With exit phis, what a loop computes is saved after it and not in each round. */
    TRY(unit_run_passes(unit, "function(mem2reg,instsimplify,adce,simplifycfg,lcssa)", NULL));
    value_list barriers = {0};
    LLVMValueRef entry_jump = split_blocks(unit, gang, &barriers);
    cuts->count = (unsigned)barriers.count;
    cuts->saved_bytes =
        (uint32_t)round_up(carry_live_values(unit, item, gang, barriers), SCRATCH_ALIGNMENT);

    LLVMPositionBuilderBefore(unit->builder, entry_jump);
    LLVMValueRef dispatch =
        LLVMBuildSwitch(unit->builder, item_parameter(item, gang, ITEM_RESUME),
                        LLVMGetSuccessor(entry_jump, 0), (unsigned)barriers.count);
    LLVMInstructionEraseFromParent(entry_jump);
    for (size_t b = 0; b < barriers.count; b++) {
        LLVMValueRef jump =
            LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(barriers.items[b]));
        LLVMValueRef number = const_i32(unit, (int64_t)b + 1);
        LLVMAddCase(dispatch, number, LLVMGetSuccessor(jump, 0));
        LLVMPositionBuilderBefore(unit->builder, jump);
        LLVMBuildRet(unit->builder, number);
        LLVMInstructionEraseFromParent(jump);
        LLVMInstructionEraseFromParent(barriers.items[b]);
    }
    return WEFT_OK;
}
