#include "passes/spins.h"

#include "analysis/cfg.h"
#include "ir/builtins.h"
#include "ir/values.h"

/* Whether the atomic's result can reach a branch of `loop`. Through memory, it is taken to. */
static bool steers_loop(struct unit *unit, const struct cfg *cfg, LLVMValueRef atomic,
                        const struct loop *loop) {
    struct map seen = {0};
    value_list pending = {0};
    LIST_PUSH(unit->arena, pending, atomic);
    while (pending.count) {
        LLVMValueRef value = pending.items[--pending.count];
        FOR_EACH_USE (use, value) {
            LLVMValueRef user = LLVMGetUser(use);
            if (!loop_contains(loop, cfg_block_of(cfg, user)))
                continue;
            if (LLVMIsATerminatorInst(user) ||
                (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == value))
                return true;
            if (!map_get(&seen, user)) {
                map_put(unit->arena, &seen, user, user);
                LIST_PUSH(unit->arena, pending, user);
            }
        }
    }
    return false;
}

bool add_spin_polls(struct unit *unit) {
    const struct cfg *cfg = cfg_build(unit, unit_kernel(unit));
    bool spins = false;
    for (size_t b = 0; b < cfg->blocks.count; b++) {
        const struct loop *outermost = outermost_loop(cfg->blocks.items[b]->loop);
        if (!outermost)
            continue;
        FOR_EACH_INSTRUCTION (call, cfg->blocks.items[b]->ref) {
            if (builtin_called(call) != BUILTIN_ATOMIC || !steers_loop(unit, cfg, call, outermost))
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
