#include "ir/loops.h"

#include "ir/values.h"

#include <llvm-c/DebugInfo.h>

#include <string.h>

struct counted_loop begin_nonempty_loop(struct unit *unit, LLVMValueRef first, LLVMValueRef end,
                                        int64_t step) {
    LLVMBuilderRef builder = unit->builder;
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    struct counted_loop loop = {.step = const_int(LLVMTypeOf(first), step), .end = end};
    loop.header = append_block(unit, "loop");
    loop.exit = append_block(unit, "done");
    LLVMBuildBr(builder, loop.header);

    LLVMPositionBuilderAtEnd(builder, loop.header);
    loop.counter = LLVMBuildPhi(builder, LLVMTypeOf(first), "");
    LLVMAddIncoming(loop.counter, &first, &before, 1);
    return loop;
}

static void go_on_below(struct unit *unit, LLVMValueRef counter, LLVMValueRef end,
                        LLVMBasicBlockRef next, LLVMBasicBlockRef exit) {
    LLVMBuildCondBr(unit->builder, LLVMBuildICmp(unit->builder, LLVMIntULT, counter, end, ""), next,
                    exit);
}

struct counted_loop begin_counted_loop(struct unit *unit, LLVMValueRef first, LLVMValueRef end,
                                       int64_t step) {
    struct counted_loop loop = begin_nonempty_loop(unit, first, NULL, step);
    LLVMBasicBlockRef body = LLVMInsertBasicBlockInContext(unit->context, loop.exit, "body");
    go_on_below(unit, loop.counter, end, body, loop.exit);
    LLVMPositionBuilderAtEnd(unit->builder, body);
    return loop;
}

void end_counted_loop(struct unit *unit, const struct counted_loop *loop) {
    LLVMValueRef next = LLVMBuildAdd(unit->builder, loop->counter, loop->step, "");
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(unit->builder);
    LLVMAddIncoming(loop->counter, &next, &latch, 1);
    if (loop->end)
        go_on_below(unit, next, loop->end, loop->header, loop->exit);
    else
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
