/* Moves the stores of a thread's items behind the loads of all of them, so that those wait for
 * memory together. No compiler can tell that this is allowed: it is because items do not race. */
#include "analysis/cfg.h"
#include "analysis/pointers.h"
#include "backend/cuda/ptx/lowering.h"
#include "passes/aliasing.h"

bool loads_precede_stores(const struct lowering *lowering) {
    const struct cfg *cfg = cfg_build(lowering->unit, lowering->function);
    value_list stores = {0};
    for (size_t b = 0; b < cfg->blocks.count; b++) {
        FOR_EACH_INSTRUCTION (access, cfg->blocks.items[b]->ref) {
            for (size_t s = 0; LLVMIsALoadInst(access) && s < stores.count; s++)
                if (!regions_differ(lowering->unit, access, stores.items[s]))
                    return false;
            if (LLVMIsAStoreInst(access))
                LIST_PUSH(lowering->unit->arena, stores, access);
            else if (accessed_pointer(access) && !LLVMIsALoadInst(access))
                return false;
        }
    }
    return true;
}

void delay_stores(struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    FOR_EACH_BLOCK (block, lowering->function) {
        value_list stores = {0};
        FOR_EACH_INSTRUCTION (instruction, block)
            if (LLVMIsAStoreInst(instruction))
                LIST_PUSH(unit->arena, stores, instruction);
        LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(block));
        for (size_t i = 0; i < stores.count; i++) {
            LLVMInstructionRemoveFromParent(stores.items[i]);
            LLVMInsertIntoBuilder(unit->builder, stores.items[i]);
        }
    }
}
