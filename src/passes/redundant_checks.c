#include "passes/redundant_checks.h"

#include "analysis/cfg.h"
#include "ir/builtins.h"
#include "ir/values.h"

struct kept_check {
    const struct block *block;
    LLVMValueRef index, length;
    const struct kept_check *previous;
};

static bool is_repeated(const struct kept_check *check) {
    for (const struct kept_check *other = check->previous; other; other = other->previous)
        if (other->index == check->index && other->length == check->length &&
            block_dominates(other->block, check->block))
            return true;
    return false;
}

void remove_redundant_checks(struct unit *unit) {
    const struct cfg *cfg = cfg_build(unit, unit_kernel(unit));
    struct map kept = {0}; /* by an operand that is not constant */
    value_list redundant = {0};
    for (size_t b = 0; b < cfg->blocks.count; b++) {
        FOR_EACH_INSTRUCTION (call, cfg->blocks.items[b]->ref) {
            if (builtin_called(call) != BUILTIN_CHECK)
                continue;
            struct kept_check check = {.block = cfg->blocks.items[b],
                                       .index = LLVMGetOperand(call, CHECK_INDEX),
                                       .length = LLVMGetOperand(call, CHECK_LENGTH)};
            LLVMValueRef key = LLVMIsConstant(check.index) ? check.length : check.index;
            check.previous = map_get(&kept, key);
            if (check_always_passes(check.index, check.length) || is_repeated(&check))
                LIST_PUSH(unit->arena, redundant, call);
            else
                map_put(unit->arena, &kept, key, arena_copy(unit->arena, &check, sizeof check));
        }
    }
    for (size_t i = 0; i < redundant.count; i++)
        LLVMInstructionEraseFromParent(redundant.items[i]);
}
