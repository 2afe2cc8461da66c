/* LLVM's inliner folds as it goes, by C's rules for undefined behaviour. This one rebuilds each
 * instruction in its safe form instead, and never looks at code that the kernel does not reach.
 *
 * clang gives a function at most one return, so a helper's first block continues its caller's, and
 * the caller carries on from the block that returned. */
#include "front/c/inline.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/text.h"
#include "front/c/calls.h"
#include "front/c/constants.h"
#include "front/c/debug_info.h"
#include "front/c/library.h"
#include "front/c/operations.h"
#include "front/c/variables.h"
#include "ir/limits.h"

#include <llvm-c/DebugInfo.h>

#include <string.h>

enum {
    /* Most of clang's instructions only move variables, and are gone when the limit is applied. */
    MOST_SOURCE_INSTRUCTIONS = 4 * MAX_INSTRUCTIONS,
    /* Calls of one helper never overlap, so they can share its variables. They do so with those
     * large enough to stay in memory, and once there are many: sroa's time grows as their square.
     */
    SHARED_VARIABLE_BYTES = 256,
    MOST_SEPARATE_COPIES = 16,
    /* sroa reads through a block once for each variable that the block assigns. */
    LONGEST_BLOCK = 256,
    DEEPEST_CALL = 1000, /* each takes some of this process's stack */
};

struct variable_copies {
    LLVMValueRef latest;
    unsigned count;
};

struct inliner {
    struct translation *translation;
    struct map variable_copies; /* by what they stand for in the source */
    size_t instruction_count;
};

/* One call of a function. */
struct frame {
    struct inliner *inliner;
    const struct frame *caller;
    LLVMValueRef function;
    LLVMMetadataRef call_location;
    struct map values;
    struct map first_blocks, last_blocks; /* of each source block's copy */
    LIST(LLVMBasicBlockRef) reached;
    value_list phis;
    LLVMBasicBlockRef return_block; /* null if the function never returns */
    LLVMValueRef result;
    /* Set if the caller uses a result that the function might not give: its variable in the source,
     * and a flag that says whether that was assigned. */
    LLVMValueRef result_variable, has_result;
};

static struct unit *unit_of(const struct frame *frame) {
    return frame->inliner->translation->unit;
}

/* Returns the new variable, or an earlier one that has replaced it. */
static LLVMValueRef share_variable(struct frame *frame, LLVMValueRef source,
                                   LLVMValueRef variable) {
    struct unit *unit = unit_of(frame);
    struct variable_copies *copies = map_get(&frame->inliner->variable_copies, source);
    if (!copies) {
        copies = ARENA_NEW(unit->arena, struct variable_copies, 1);
        map_put(unit->arena, &frame->inliner->variable_copies, source, copies);
    } else if (copies->count == MOST_SEPARATE_COPIES ||
               type_size(unit, LLVMGetAllocatedType(variable)) >= SHARED_VARIABLE_BYTES) {
        replace_instruction(variable, copies->latest);
        return copies->latest;
    }
    copies->count++;
    return copies->latest = variable;
}

static LLVMValueRef copy_of(struct frame *frame, LLVMValueRef value) {
    struct unit *unit = unit_of(frame);
    if (!LLVMIsAConstant(value))
        return map_get(&frame->values, value);
    value = import_constant(frame->inliner->translation, value);
    if (is_scalar_type(LLVMTypeOf(value)))
        return value;
    LLVMValueRef variable = build_variable(unit, LLVMTypeOf(value));
    if (!LLVMIsNull(value))
        refuse_type(frame->inliner->translation, LLVMTypeOf(value));
    build_zeroing(unit, variable);
    return variable;
}

static LLVMValueRef *copy_operands(struct frame *frame, LLVMValueRef instruction) {
    unsigned count = LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction)
                                                  : (unsigned)LLVMGetNumOperands(instruction);
    LLVMValueRef *operands = ARENA_NEW(unit_of(frame)->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = copy_of(frame, LLVMGetOperand(instruction, i));
    return operands;
}

static LLVMBasicBlockRef copy_of_successor(struct frame *frame, LLVMValueRef branch, unsigned n) {
    struct unit *unit = unit_of(frame);
    LLVMBasicBlockRef block = LLVMGetSuccessor(branch, n);
    LLVMBasicBlockRef copy = map_get(&frame->first_blocks, block);
    if (!copy) {
        copy = append_block(unit, "");
        map_put(unit->arena, &frame->first_blocks, block, copy);
        LIST_PUSH(unit->arena, frame->reached, block);
    }
    return copy;
}

static void locate(struct frame *frame, LLVMValueRef instruction) {
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    bool is_known = location && LLVMDILocationGetLine(location);
    set_location(frame->inliner->translation, is_known ? location : frame->call_location);
}

/* clang tests each divisor itself, so a division of constants by zero leaves this trace. */
static bool tests_divisor(LLVMValueRef branch) {
    LLVMValueRef handler = LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 1));
    return calls_intrinsic(handler, "llvm.ubsantrap");
}

bool fails_test_of_divisor(LLVMValueRef branch) {
    return LLVMIsConditional(branch) && tests_divisor(branch) &&
           LLVMIsNull(LLVMGetCondition(branch));
}

static void copy_branch(struct frame *frame, LLVMValueRef branch) {
    LLVMBuilderRef builder = unit_of(frame)->builder;
    if (LLVMIsConditional(branch) && !tests_divisor(branch)) {
        LLVMValueRef condition = copy_of(frame, LLVMGetCondition(branch));
        LLVMBasicBlockRef taken = copy_of_successor(frame, branch, 0);
        LLVMBuildCondBr(builder, condition, taken, copy_of_successor(frame, branch, 1));
    } else if (fails_test_of_divisor(branch)) {
        build_failure(frame->inliner->translation, SITE_DIVISION, "");
    } else {
        LLVMBuildBr(builder, copy_of_successor(frame, branch, 0));
    }
}

static void copy_switch(struct frame *frame, LLVMValueRef source) {
    unsigned count = LLVMGetNumSuccessors(source);
    LLVMValueRef value = copy_of(frame, LLVMGetOperand(source, 0));
    LLVMValueRef copy =
        LLVMBuildSwitch(unit_of(frame)->builder, value, copy_of_successor(frame, source, 0), count);
    for (unsigned i = 1; i < count; i++)
        LLVMAddCase(copy, LLVMGetOperand(source, 2 * i), copy_of_successor(frame, source, i));
}

static weft_status copy_return(struct frame *frame, LLVMValueRef source) {
    struct unit *unit = unit_of(frame);
    struct translation *translation = frame->inliner->translation;
    if (frame->return_block)
        return refuse(translation, "remove musttail", "a kernel cannot make a forced tail call");
    if (frame->has_result)
        build_requirement(translation,
                          LLVMBuildLoad2(unit->builder, unit->i8, frame->has_result, ""),
                          SITE_FAILURE, "the function ended without returning a value");
    if (LLVMGetNumOperands(source))
        frame->result = copy_of(frame, LLVMGetOperand(source, 0));
    frame->return_block = LLVMGetInsertBlock(unit->builder);
    return WEFT_OK;
}

static bool has_lifetime(LLVMValueRef variable) {
    FOR_EACH_USE (use, variable)
        if (calls_intrinsic(LLVMGetUser(use), "llvm.lifetime.start"))
            return true;
    return false;
}

static weft_status copy_variable(struct frame *frame, LLVMValueRef source, LLVMValueRef *copy) {
    struct unit *unit = unit_of(frame);
    LLVMTypeRef type = LLVMGetAllocatedType(source);
    /* An array whose length is a const variable is of variable length in name only. */
    int64_t count;
    bool is_array = starts_with(value_name(source), "vla");
    if (!is_constant_int(LLVMGetOperand(source, 0), &count) || count < 0 || count > INT32_MAX ||
        (count != 1 && !is_array))
        return refuse(frame->inliner->translation,
                      "give the array a constant length, or use part of a scratch buffer",
                      "a kernel cannot have a variable-length array or call alloca");
    if (is_array)
        type = LLVMArrayType2(type, (uint64_t)count);

    LLVMValueRef variable = build_variable(unit, type);
    LLVMSetAlignment(variable, MAX(LLVMGetAlignment(variable),
                                   MIN(LLVMGetAlignment(source), LARGEST_ALIGNMENT)));
    *copy = share_variable(frame, source, variable);
    if (!has_lifetime(source))
        build_zeroing(unit, *copy);
    return WEFT_OK;
}

/* The variable that clang's return statements assign, if they do so in plain stores. */
static LLVMValueRef result_variable(LLVMValueRef function) {
    LLVMValueRef variable = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    if (!LLVMIsAAllocaInst(variable) || strcmp(value_name(variable), "retval") != 0 ||
        !is_scalar_type(LLVMGetAllocatedType(variable)))
        return NULL;
    FOR_EACH_USE (use, variable)
        if (!LLVMIsALoadInst(LLVMGetUser(use)) && !LLVMIsAStoreInst(LLVMGetUser(use)))
            return NULL;
    return variable;
}

static bool matches_definition(LLVMValueRef call, LLVMValueRef function) {
    if (LLVMGetNumArgOperands(call) != LLVMCountParams(function) ||
        LLVMTypeOf(call) != LLVMGetReturnType(LLVMGlobalGetValueType(function)))
        return false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (LLVMTypeOf(LLVMGetOperand(call, i)) != LLVMTypeOf(LLVMGetParam(function, i)))
            return false;
    return true;
}

static weft_status copy_function(struct frame *frame, LLVMValueRef *arguments);

static struct frame frame_for_call(const struct frame *caller, LLVMValueRef function) {
    return (struct frame){.inliner = caller->inliner,
                          .caller = caller,
                          .function = function,
                          .call_location = current_location(caller->inliner->translation)};
}

static weft_status inline_helper(struct frame *caller, LLVMValueRef call, LLVMValueRef function,
                                 LLVMValueRef *result) {
    struct translation *translation = caller->inliner->translation;
    struct unit *unit = translation->unit;
    const char *name = value_name(function);
    int depth = 0;
    for (const struct frame *frame = caller; frame; frame = frame->caller, depth++)
        if (frame->function == function)
            return refuse(translation, "use a loop, with a fixed-size array as its stack if needed",
                          "a kernel cannot use recursion, and this calls '%s' from within itself",
                          name);
    if (depth > DEEPEST_CALL)
        return refuse(translation, "call the helpers one after another, or from a loop",
                      "calls are nested more than %d deep here", DEEPEST_CALL);
    if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
        return refuse(translation, "pass an array and its length",
                      "a kernel cannot call '%s', which takes variable arguments", name);
    if (!matches_definition(call, function))
        return refuse(translation, "declare the function with its parameters before the call",
                      "this call does not match the definition of '%s'", name);

    struct frame frame = frame_for_call(caller, function);
    frame.result_variable = LLVMGetFirstUse(call) ? result_variable(function) : NULL;
    if (frame.result_variable) {
        frame.has_result = share_variable(&frame, function, build_variable(unit, unit->i8));
        build_zeroing(unit, frame.has_result);
    }
    TRY(copy_function(&frame, copy_operands(caller, call)));
    *result = frame.result;
    return WEFT_OK;
}

static weft_status copy_call(struct frame *frame, LLVMValueRef call, LLVMValueRef *result) {
    struct translation *translation = frame->inliner->translation;
    LLVMValueRef function = called_function(call);
    if (LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
        return refuse_assembly(translation);
    if (!function)
        return refuse_function_pointer(translation);
    if (!LLVMIsDeclaration(function) && !is_weft_function(function))
        return inline_helper(frame, call, function, result);
    LLVMValueRef substitute = library_function(translation, value_name(function));
    if (substitute && LLVMGlobalGetValueType(substitute) == LLVMGetCalledFunctionType(call))
        return inline_helper(frame, call, substitute, result);
    if (translate_failure(translation, call))
        return WEFT_OK;
    return translate_call(translation, call, copy_operands(frame, call), result);
}

static weft_status inline_wide_division(struct frame *caller, LLVMValueRef source,
                                        LLVMValueRef *result) {
    struct unit *unit = unit_of(caller);
    LLVMValueRef function = library_function(caller->inliner->translation, "wide_division");
    if (!function)
        return fail(WEFT_ERROR_KERNEL, "the <weft.h> that was included is older than this command");
    struct frame frame = frame_for_call(caller, function);
    struct wide_division division =
        begin_wide_division(unit, source, copy_operands(caller, source));
    TRY(copy_function(&frame, division.arguments));
    *result = finish_wide_division(unit, &division);
    return WEFT_OK;
}

static weft_status copy_instruction(struct frame *frame, LLVMValueRef source, LLVMValueRef *copy) {
    struct translation *translation = frame->inliner->translation;
    struct unit *unit = translation->unit;
    TRY(refuse_unusable_types(translation, source));
    if (is_integer_division(source) && is_wide_integer(source))
        return inline_wide_division(frame, source, copy);
    switch (LLVMGetInstructionOpcode(source)) {
    case LLVMBr: copy_branch(frame, source); return WEFT_OK;
    case LLVMSwitch: copy_switch(frame, source); return WEFT_OK;
    case LLVMRet: return copy_return(frame, source);
    case LLVMUnreachable:
        build_failure(translation, SITE_FAILURE, "reached code that is marked unreachable");
        return WEFT_OK;
    case LLVMCallBr: return refuse_assembly(translation);
    case LLVMAlloca: return copy_variable(frame, source, copy);
    case LLVMCall: return copy_call(frame, source, copy);
    case LLVMPHI:
        *copy = LLVMBuildPhi(unit->builder, LLVMTypeOf(source), "");
        LIST_PUSH(unit->arena, frame->phis, source);
        return WEFT_OK;
    default:
        if (LLVMIsAStoreInst(source) && LLVMGetOperand(source, 1) == frame->result_variable)
            LLVMBuildStore(unit->builder, const_int(unit->i8, 1), frame->has_result);
        LLVMValueRef *operands = copy_operands(frame, source);
        TRY(refusal_status(translation));
        return translate_operation(translation, source, operands, copy);
    }
}

static void note_declaration(struct frame *frame, LLVMValueRef call) {
    struct unit *unit = unit_of(frame);
    LLVMValueRef copy = map_get(&frame->values, LLVMGetOperand(LLVMGetOperand(call, 0), 0));
    if (copy && LLVMIsAAllocaInst(copy))
        name_variable(unit, copy, node_name(unit, LLVMGetOperand(call, 1)));
}

static void continue_in_new_block(struct unit *unit) {
    LLVMBasicBlockRef next = append_block(unit, "");
    LLVMBuildBr(unit->builder, next);
    LLVMPositionBuilderAtEnd(unit->builder, next);
}

static weft_status copy_block(struct frame *frame, LLVMBasicBlockRef block) {
    struct translation *translation = frame->inliner->translation;
    struct unit *unit = translation->unit;
    LLVMPositionBuilderAtEnd(unit->builder, map_get(&frame->first_blocks, block));
    FOR_EACH_INSTRUCTION (source, block) {
        if (LLVMIsADbgDeclareInst(source))
            note_declaration(frame, source);
        if (LLVMIsADbgInfoIntrinsic(source))
            continue;
        if (LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(unit->builder)))
            return WEFT_OK; /* a call did not return */
        locate(frame, source);
        if (++frame->inliner->instruction_count > MOST_SOURCE_INSTRUCTIONS)
            return refuse_size(translation);
        if (frame->inliner->instruction_count % LONGEST_BLOCK == 0 && !LLVMIsAPHINode(source))
            continue_in_new_block(unit);
        LLVMValueRef copy = NULL;
        TRY(copy_instruction(frame, source, &copy));
        TRY(refusal_status(translation));
        if (copy && !is_scalar_type(LLVMTypeOf(source)) && LLVMIsAAllocaInst(copy) &&
            !LLVMIsACallInst(source))
            copy = share_variable(frame, source, copy);
        if (copy)
            map_put(unit->arena, &frame->values, source, copy);
    }
    map_put(unit->arena, &frame->last_blocks, block, LLVMGetInsertBlock(unit->builder));
    return WEFT_OK;
}

static void complete_phi(struct frame *frame, LLVMValueRef phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = map_get(&frame->last_blocks, LLVMGetIncomingBlock(phi, i));
        if (!from)
            continue;
        LLVMPositionBuilderBefore(unit_of(frame)->builder, LLVMGetBasicBlockTerminator(from));
        locate(frame, phi);
        LLVMValueRef value = copy_of(frame, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(map_get(&frame->values, phi), &value, &from, 1);
    }
}

/* Leaves the builder in the block that returns, or else in one that has ended. */
static weft_status copy_function(struct frame *frame, LLVMValueRef *arguments) {
    struct unit *unit = unit_of(frame);
    for (unsigned i = 0; i < LLVMCountParams(frame->function); i++) {
        LLVMValueRef parameter = LLVMGetParam(frame->function, i), value = arguments[i];
        LLVMTypeRef type = type_passed_by_address(frame->function, i);
        if (type)
            value = share_variable(frame, parameter, build_copied_variable(unit, type, value));
        map_put(unit->arena, &frame->values, parameter, value);
    }
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(frame->function);
    map_put(unit->arena, &frame->first_blocks, entry, LLVMGetInsertBlock(unit->builder));
    LIST_PUSH(unit->arena, frame->reached, entry);
    /* A block is reached after its dominators, so only phis look ahead. */
    for (size_t i = 0; i < frame->reached.count; i++)
        TRY(copy_block(frame, frame->reached.items[i]));
    for (size_t i = 0; i < frame->phis.count; i++)
        complete_phi(frame, frame->phis.items[i]);
    if (frame->return_block)
        LLVMPositionBuilderAtEnd(unit->builder, frame->return_block);
    return refusal_status(frame->inliner->translation);
}

weft_status inline_source(struct translation *translation, LLVMValueRef *arguments) {
    struct inliner inliner = {.translation = translation};
    struct frame frame = {.inliner = &inliner,
                          .function = translation->source,
                          .call_location = current_location(translation)};
    TRY(copy_function(&frame, arguments));
    if (frame.return_block)
        LLVMBuildRetVoid(translation->unit->builder);
    return WEFT_OK;
}
