#include "ir/loops.h"

#include "ir/values.h"

#include <llvm-c/DebugInfo.h>

#include <string.h>

struct counted_loop begin_counted_loop(struct unit *unit, LLVMValueRef first, LLVMValueRef end,
                                       int64_t step) {
    LLVMBuilderRef builder = unit->builder;
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    struct counted_loop loop = {.step = const_int(LLVMTypeOf(first), step)};
    loop.header = append_block(unit, "loop");
    LLVMBasicBlockRef body = append_block(unit, "body");
    loop.exit = append_block(unit, "done");
    LLVMBuildBr(builder, loop.header);

    LLVMPositionBuilderAtEnd(builder, loop.header);
    loop.counter = LLVMBuildPhi(builder, LLVMTypeOf(first), "");
    LLVMAddIncoming(loop.counter, &first, &before, 1);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, loop.counter, end, ""), body,
                    loop.exit);
    LLVMPositionBuilderAtEnd(builder, body);
    return loop;
}

void end_counted_loop(struct unit *unit, const struct counted_loop *loop) {
    LLVMValueRef next = LLVMBuildAdd(unit->builder, loop->counter, loop->step, "");
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(unit->builder);
    LLVMAddIncoming(loop->counter, &next, &latch, 1);
    LLVMBuildBr(unit->builder, loop->header);
    LLVMPositionBuilderAtEnd(unit->builder, loop->exit);
}

void request_unrolling(struct unit *unit, LLVMValueRef back_edge, int copies) {
    const char *name = "llvm.loop.unroll.count";
    LLVMMetadataRef request[] = {LLVMMDStringInContext2(unit->context, name, strlen(name)),
                                 LLVMValueAsMetadata(const_i32(unit, copies))};
    /* A loop's node starts with itself. */
    LLVMMetadataRef fields[] = {LLVMTemporaryMDNode(unit->context, NULL, 0),
                                LLVMMDNodeInContext2(unit->context, request, 2)};
    LLVMMetadataRef node = LLVMMDNodeInContext2(unit->context, fields, 2);
    set_metadata(unit, back_edge, "llvm.loop", node);
    LLVMMetadataReplaceAllUsesWith(fields[0], node); /* which deletes the temporary node */
}
