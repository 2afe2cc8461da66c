#include "passes/normalize.h"

#include "base/error.h"
#include "ir/values.h"

static void merge_exits(struct unit *unit, LLVMValueRef function) {
    LLVMBasicBlockRef exit = LLVMAppendBasicBlockInContext(unit->context, function, "exit");
    FOR_EACH_BLOCK (block, function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (terminator && LLVMGetNumSuccessors(terminator))
            continue;
        if (terminator)
            LLVMInstructionEraseFromParent(terminator);
        LLVMPositionBuilderAtEnd(unit->builder, block);
        if (block == exit)
            LLVMBuildRetVoid(unit->builder);
        else
            LLVMBuildBr(unit->builder, exit);
    }
}

weft_status normalize_control_flow(struct unit *unit) {
    TRY(unit_run_passes(unit, "function(lower-switch)", NULL));
    merge_exits(unit, unit_kernel(unit));
    return unit_run_passes(unit, "function(fix-irreducible,loop-simplify,lcssa)", NULL);
}
