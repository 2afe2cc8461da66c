#include "passes/spins.h"

#include "analysis/cfg.h"
#include "ir/builtins.h"
#include "ir/values.h"

static const struct loop *nest_of(const struct cfg *cfg, LLVMValueRef value) {
    const struct block *block = cfg_block_of(cfg, value);
    return block ? outermost_loop(block->loop) : NULL;
}

/* The values that can reach a branch of their own nest of loops. Through memory, they are taken to.
 */
static struct map find_branch_inputs(struct unit *unit, const struct cfg *cfg) {
    struct map found = {0};
    value_list pending = list_instructions(unit, unit_kernel(unit));
    while (pending.count) {
        LLVMValueRef user = pending.items[--pending.count];
        const struct loop *nest = nest_of(cfg, user);
        bool steers = LLVMIsATerminatorInst(user) || map_get(&found, user);
        int operands = steers ? LLVMGetNumOperands(user) : LLVMIsAStoreInst(user) != NULL;
        for (int i = 0; nest && i < operands; i++) {
            LLVMValueRef operand = LLVMGetOperand(user, i);
            if (nest_of(cfg, operand) != nest || map_get(&found, operand))
                continue;
            map_put(unit->arena, &found, operand, operand);
            LIST_PUSH(unit->arena, pending, operand);
        }
    }
    return found;
}

bool add_spin_polls(struct unit *unit) {
    struct map inputs = find_branch_inputs(unit, cfg_build(unit, unit_kernel(unit)));
    bool spins = false;
    FOR_EACH_BLOCK (block, unit_kernel(unit)) {
        FOR_EACH_INSTRUCTION (call, block) {
            if (builtin_called(call) != BUILTIN_ATOMIC || !map_get(&inputs, call))
                continue;
            LLVMPositionBuilderBefore(unit->builder, call);
            build_poll(unit);
            spins = true;
        }
    }
    return spins;
}

void remove_needless_polls(struct unit *unit) {
    value_list polls = {0};
    FOR_EACH_BLOCK (block, unit_kernel(unit)) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            enum builtin builtin = builtin_called(instruction);
            if (builtin == BUILTIN_CHECK || builtin == BUILTIN_BARRIER)
                return;
            if (builtin == BUILTIN_POLL)
                LIST_PUSH(unit->arena, polls, instruction);
        }
    }
    for (size_t i = 0; i < polls.count; i++)
        LLVMInstructionEraseFromParent(polls.items[i]);
}
