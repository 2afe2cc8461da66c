#include "backend/cpu/item/strips.h"

#include "ir/builtins.h"
#include "ir/loops.h"
#include "ir/remarks.h"
#include "ir/values.h"

enum { STRIP_ROWS = 256 }; /* several tiles of any element */

void loop_over_rows(struct unit *unit, struct item *item, const struct cfg *cfg) {
    value_list instructions = list_instructions(unit, item->function);
    for (size_t i = 0; i < instructions.count; i++)
        if (builtin_called(instructions.items[i]) != NOT_A_BUILTIN)
            return;
    if (cfg->loops.count)
        return;
    remark_on_kernel(unit, "%d rows run in turn, as the kernel transposes", STRIP_ROWS);
    item->rows = STRIP_ROWS;
    item->is_strip = true;

    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(item->function);
    LLVMPositionBuilderAtEnd(unit->builder, LLVMInsertBasicBlockInContext(unit->context, body, ""));
    struct counted_loop loop = begin_nonempty_loop(
        unit, const_i32(unit, 0), item_parameter(item, item->function, ITEM_ROWS), 1);
    LLVMValueRef row = LLVMBuildNSWAdd(unit->builder, loop.counter, loop.counter, "");
    LLVMReplaceAllUsesWith(item_row(item), row);
    LLVMSetOperand(row, 0, item_row(item));
    LLVMBuildBr(unit->builder, body);

    LLVMBasicBlockRef last = cfg->blocks.items[cfg->blocks.count - 1]->ref;
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(last));
    LLVMPositionBuilderAtEnd(unit->builder, last);
    end_counted_loop(unit, &loop);
    LLVMBuildRetVoid(unit->builder);
}
