#include "passes/loop_survey.h"

#include "analysis/cfg.h"
#include "analysis/pointers.h"
#include "base/numbers.h"

static bool decides_exit(const struct cfg *cfg, LLVMValueRef instruction) {
    const struct block *block = cfg_block_of(cfg, instruction);
    for (size_t s = 0; block && LLVMIsATerminatorInst(instruction) && s < block->successors.count;
         s++)
        if (!loop_contains(block->loop, block->successors.items[s]))
            return true;
    return false;
}

static bool reads_decide_exit(struct unit *unit, const struct cfg *cfg) {
    value_list pending = {0};
    struct map seen = {0};
    FOR_EACH_BLOCK (block, unit_kernel(unit))
        FOR_EACH_INSTRUCTION (instruction, block)
            if (access_reads(instruction))
                LIST_PUSH(unit->arena, pending, instruction);
    while (pending.count) {
        LLVMValueRef value = pending.items[--pending.count];
        if (map_get(&seen, value))
            continue;
        if (decides_exit(cfg, value))
            return true;
        map_put(unit->arena, &seen, value, value);
        FOR_EACH_USE (use, value)
            LIST_PUSH(unit->arena, pending, LLVMGetUser(use));
    }
    return false;
}

struct loop_survey survey_loops(struct unit *unit) {
    const struct cfg *cfg = cfg_build(unit, unit_kernel(unit));
    struct loop_survey survey = {.follows_data = cfg->loops.count && reads_decide_exit(unit, cfg)};
    for (size_t i = 0; i < cfg->loops.count; i++)
        survey.depth = MAX(survey.depth, cfg->loops.items[i]->depth);
    return survey;
}
