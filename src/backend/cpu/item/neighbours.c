#include "backend/cpu/item/neighbours.h"

#include "backend/cpu/gang/addresses.h"
#include "ir/builtins.h"
#include "passes/aliasing.h"

static bool uses_any(LLVMValueRef instruction, const struct map *values) {
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++)
        if (map_get(values, LLVMGetOperand(instruction, i)))
            return true;
    return false;
}

/* Moves the load, with the arithmetic that needs it, down to its next neighbour. */
static void sink_to_neighbour(struct unit *unit, LLVMValueRef load,
                              const struct access_plan *plan) {
    struct map sinks = {0};
    value_list sinking = {0};
    bool passes_check = false;
    LLVMValueRef next = load;
    for (int n = 0; n < FARTHEST_NEIGHBOUR && !LLVMIsATerminatorInst(next);
         n++, next = LLVMGetNextInstruction(next)) {
        enum builtin builtin = builtin_called(next);
        if (next == load || uses_any(next, &sinks)) {
            if (next != load && (builtin != NOT_A_BUILTIN || accessed_pointer(next)))
                return;
            map_put(unit->arena, &sinks, next, next);
            LIST_PUSH(unit->arena, sinking, next);
        } else if (LLVMIsALoadInst(next) && place_beside(unit, load, plan, next)) {
            LLVMPositionBuilderBefore(unit->builder, next);
            for (size_t i = 0; passes_check && i < sinking.count; i++) {
                LLVMInstructionRemoveFromParent(sinking.items[i]);
                LLVMInsertIntoBuilder(unit->builder, sinking.items[i]);
            }
            return;
        } else if (builtin == BUILTIN_CHECK) {
            passes_check = true;
        } else if (builtin != NOT_A_BUILTIN ||
                   (access_writes(next) && !regions_differ(unit, load, next))) {
            return;
        }
    }
}

void join_neighbouring_loads(struct unit *unit, const struct item *item,
                             const struct divergence *divergence, const struct cpu_target *target) {
    value_list instructions = list_instructions(unit, item->function);
    while (instructions.count) {
        LLVMValueRef load = instructions.items[--instructions.count];
        if (!LLVMIsALoadInst(load))
            continue;
        struct access_plan plan = plan_access(unit, item, divergence, target, load);
        if (may_load_record(&plan))
            sink_to_neighbour(unit, load, &plan);
    }
}
