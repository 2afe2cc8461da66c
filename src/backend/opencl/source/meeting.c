/* OpenCL wants every item of a group at the same barrier, and none gone. Where that is not certain,
 * the kernel gets one meeting place instead:
 *
 *     resume: go to just after the barrier that gave the ticket, or at first to the start
 *             ...
 *             each barrier: take its ticket, and go to meet
 *     meet:   weft.meet(ticket, site); go to resume
 *
 * An item that finishes or faults goes there too, with ticket 0. control.c writes what happens. */
#include "backend/opencl/source/writer.h"
#include "base/error.h"
#include "base/numbers.h"
#include "passes/normalize.h"

static const char MEET[] = "weft.meet";

/* A block that ends where a barrier was. */
struct arrival {
    LLVMBasicBlockRef block;
    LLVMValueRef site;
};

typedef LIST(struct arrival) arrival_list;

bool is_meeting(const struct writer *writer, LLVMValueRef instruction) {
    LLVMValueRef function = called_function(instruction);
    return function && function == LLVMGetNamedFunction(writer->unit->module, MEET);
}

static arrival_list cut_at_barriers(struct unit *unit, LLVMValueRef function) {
    value_list instructions = list_instructions(unit, function);
    arrival_list arrivals = {0};
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef call = instructions.items[i];
        if (builtin_called(call) != BUILTIN_BARRIER)
            continue;
        struct arrival arrival = {split_block_before(unit, call), LLVMGetOperand(call, 0)};
        LIST_PUSH(unit->arena, arrivals, arrival);
        LLVMBuildBr(unit->builder, LLVMGetInstructionParent(call));
        LLVMInstructionEraseFromParent(call);
    }
    return arrivals;
}

/* Leaves the builder at the end of a new entry block, which has only the allocas. */
static void separate_allocas(struct unit *unit, LLVMBasicBlockRef start) {
    value_list instructions = list_instructions(unit, LLVMGetBasicBlockParent(start));
    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMInsertBasicBlockInContext(unit->context, start, ""));
    for (size_t i = 0; i < instructions.count; i++) {
        if (LLVMIsAAllocaInst(instructions.items[i])) {
            LLVMInstructionRemoveFromParent(instructions.items[i]);
            LLVMInsertIntoBuilder(unit->builder, instructions.items[i]);
        }
    }
}

static void route_through_meeting(struct unit *unit, LLVMValueRef function, arrival_list arrivals) {
    LLVMBuilderRef builder = unit->builder;
    LLVMBasicBlockRef start = LLVMGetEntryBasicBlock(function);
    separate_allocas(unit, start);
    LLVMBasicBlockRef entry = LLVMGetInsertBlock(builder);
    LLVMBasicBlockRef resume = append_block(unit, "resume"), meet = append_block(unit, "meet");
    LLVMBuildBr(builder, resume);

    LLVMPositionBuilderAtEnd(builder, meet);
    LLVMValueRef ticket = LLVMBuildPhi(builder, unit->i32, "ticket");
    LLVMValueRef site = LLVMBuildPhi(builder, unit->i32, "site");
    LLVMTypeRef types[] = {unit->i32, unit->i32};
    LLVMTypeRef type = LLVMFunctionType(unit->void_type, types, COUNT_OF(types), false);
    build_call(unit, declare_function(unit, MEET, type, EFFECTS_ANY),
               (LLVMValueRef[]){ticket, site});
    LLVMBuildBr(builder, resume);

    LLVMPositionBuilderAtEnd(builder, resume);
    LLVMValueRef held = LLVMBuildPhi(builder, unit->i32, "held");
    LLVMAddIncoming(held, (LLVMValueRef[]){const_i32(unit, 0), ticket},
                    (LLVMBasicBlockRef[]){entry, meet}, 2);
    LLVMValueRef choice = LLVMBuildSwitch(builder, held, start, (unsigned)arrivals.count);
    for (size_t i = 0; i < arrivals.count; i++) {
        struct arrival *arrival = &arrivals.items[i];
        LLVMValueRef number = const_i32(unit, (int64_t)i + 1);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(arrival->block);
        LLVMAddCase(choice, number, LLVMGetSuccessor(branch, 0));
        LLVMSetSuccessor(branch, 0, meet);
        LLVMAddIncoming(ticket, &number, &arrival->block, 1);
        LLVMAddIncoming(site, &arrival->site, &arrival->block, 1);
    }
}

weft_status merge_barriers(struct unit *unit) {
    LLVMValueRef function = unit_kernel(unit);
    arrival_list arrivals = cut_at_barriers(unit, function);
    TRY(unit_run_passes(unit, "function(reg2mem)", NULL));
    route_through_meeting(unit, function, arrivals);
    TRY(unit_run_passes(unit, "function(mem2reg)", NULL));
    /* Resuming jumps into loops, which drivers need not support and PoCL does not survive. */
    return normalize_control_flow(unit);
}
