#include "ir/values.h"

#include "base/numbers.h"

#include <string.h>

value_list list_instructions(struct unit *unit, LLVMValueRef function) {
    value_list list = {0};
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            LIST_PUSH(unit->arena, list, instruction);
    return list;
}

unsigned argument_number(LLVMValueRef argument) {
    unsigned number = 0;
    while ((argument = LLVMGetPreviousParam(argument)))
        number++;
    return number;
}

struct map dependents_of(struct unit *unit, LLVMValueRef value) {
    struct map dependents = {0};
    value_list pending = {0};
    LIST_PUSH(unit->arena, pending, value);
    while (pending.count) {
        value = pending.items[--pending.count];
        if (map_get(&dependents, value))
            continue;
        map_put(unit->arena, &dependents, value, value);
        FOR_EACH_USE (use, value)
            LIST_PUSH(unit->arena, pending, LLVMGetUser(use));
    }
    return dependents;
}

bool is_constant_int(LLVMValueRef value, int64_t *constant) {
    if (!LLVMIsAConstantInt(value) || LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
        return false;
    *constant = LLVMConstIntGetSExtValue(value);
    return true;
}

LLVMOpcode opcode_of(LLVMValueRef value) {
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

bool is_pointer(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

bool is_addition(LLVMValueRef value) {
    return opcode_of(value) == LLVMAdd || (opcode_of(value) == LLVMOr && LLVMGetIsDisjoint(value));
}

bool is_integer_division(LLVMValueRef value) {
    LLVMOpcode opcode = opcode_of(value);
    return opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem;
}

const char *value_name(LLVMValueRef value) {
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

uint64_t type_size(const struct unit *unit, LLVMTypeRef type) {
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(unit->module), type);
}

LLVMValueRef called_function(LLVMValueRef value) {
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool calls_intrinsic(LLVMValueRef value, const char *name) {
    LLVMValueRef function = called_function(value);
    unsigned id = function ? LLVMGetIntrinsicID(function) : 0;
    return id && id == LLVMLookupIntrinsicID(name, strlen(name));
}

LLVMValueRef phi_value_from(LLVMValueRef phi, LLVMBasicBlockRef predecessor) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingBlock(phi, i) == predecessor)
            return LLVMGetIncomingValue(phi, i);
    return NULL;
}

LLVMValueRef first_non_phi(LLVMBasicBlockRef block) {
    LLVMValueRef instruction = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement) {
    LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

static void add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
                          uint64_t value) {
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, index, LLVMCreateEnumAttribute(context, kind, value));
}

void add_function_attribute(LLVMValueRef function, const char *name) {
    add_attribute(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, name, 0);
}

void add_text_attribute(LLVMValueRef function, const char *key, const char *value) {
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(LLVMGetTypeContext(LLVMTypeOf(function)), key,
                                                      (unsigned)strlen(key), value,
                                                      (unsigned)strlen(value)));
}

void add_parameter_attribute(LLVMValueRef function, unsigned parameter, const char *name) {
    add_attribute(function, parameter + 1, name, 0);
}

LLVMValueRef declare_function(struct unit *unit, const char *name, LLVMTypeRef type,
                              enum memory_effects effects) {
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (function)
        return function;
    function = LLVMAddFunction(unit->module, name, type);
    add_function_attribute(function, "nounwind");
    add_attribute(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, "memory", effects);
    if (effects == EFFECTS_NONE) {
        add_function_attribute(function, "willreturn");
        add_function_attribute(function, "speculatable");
    }
    return function;
}

unsigned metadata_kind(const struct unit *unit, const char *name) {
    return LLVMGetMDKindIDInContext(unit->context, name, (unsigned)strlen(name));
}

void set_metadata(struct unit *unit, LLVMValueRef instruction, const char *kind,
                  LLVMMetadataRef node) {
    LLVMSetMetadata(instruction, metadata_kind(unit, kind),
                    LLVMMetadataAsValue(unit->context, node));
}

void mark_instruction(struct unit *unit, LLVMValueRef instruction, const char *kind) {
    set_metadata(unit, instruction, kind, LLVMMDNodeInContext2(unit->context, NULL, 0));
}

bool has_metadata(const struct unit *unit, LLVMValueRef instruction, const char *kind) {
    return LLVMGetMetadata(instruction, metadata_kind(unit, kind));
}

void set_range(struct unit *unit, LLVMValueRef instruction, int64_t first, int64_t last) {
    LLVMMetadataRef bounds[] = {LLVMValueAsMetadata(const_i32(unit, first)),
                                LLVMValueAsMetadata(const_i32(unit, last + 1))};
    set_metadata(unit, instruction, "range",
                 LLVMMDNodeInContext2(unit->context, bounds, COUNT_OF(bounds)));
}

LLVMValueRef build_call(struct unit *unit, LLVMValueRef function, LLVMValueRef *arguments) {
    return LLVMBuildCall2(unit->builder, LLVMGlobalGetValueType(function), function, arguments,
                          LLVMCountParams(function), "");
}

LLVMValueRef build_intrinsic(struct unit *unit, const char *name, LLVMTypeRef *overloads,
                             size_t overload_count, LLVMValueRef *arguments) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return build_call(
        unit, LLVMGetIntrinsicDeclaration(unit->module, id, overloads, overload_count), arguments);
}

LLVMValueRef build_simple_intrinsic(struct unit *unit, const char *name, LLVMValueRef *arguments) {
    return build_intrinsic(unit, name, (LLVMTypeRef[]){LLVMTypeOf(arguments[0])}, 1, arguments);
}

LLVMValueRef build_byte_offset(struct unit *unit, LLVMValueRef pointer, LLVMValueRef offset) {
    return LLVMBuildGEP2(unit->builder, unit->i8, pointer, &offset, 1, "");
}

LLVMValueRef build_shuffle(struct unit *unit, LLVMValueRef first, LLVMValueRef second,
                           const int *sources, unsigned count) {
    LLVMValueRef *lanes = ARENA_NEW(unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        lanes[i] = sources[i] < 0 ? LLVMGetPoison(unit->i32) : const_i32(unit, sources[i]);
    return LLVMBuildShuffleVector(unit->builder, first,
                                  second ? second : LLVMGetPoison(LLVMTypeOf(first)),
                                  LLVMConstVector(lanes, count), "");
}

void build_cold_branch(struct unit *unit, LLVMValueRef condition, LLVMBasicBlockRef cold,
                       LLVMBasicBlockRef hot) {
    LLVMMetadataRef weights[] = {
        LLVMMDStringInContext2(unit->context, "branch_weights", strlen("branch_weights")),
        LLVMValueAsMetadata(const_i32(unit, 1)),
        LLVMValueAsMetadata(const_i32(unit, 1 << 20)),
    };
    set_metadata(unit, LLVMBuildCondBr(unit->builder, condition, cold, hot), "prof",
                 LLVMMDNodeInContext2(unit->context, weights, COUNT_OF(weights)));
}

static LLVMValueRef builder_function(const struct unit *unit) {
    return LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit->builder));
}

LLVMValueRef build_variable(struct unit *unit, LLVMTypeRef type) {
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(builder_function(unit));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return variable;
}

LLVMValueRef build_initialized_variable(struct unit *unit, LLVMValueRef constant) {
    LLVMValueRef variable = build_variable(unit, LLVMTypeOf(constant));
    LLVMValueRef after = variable;
    while (LLVMIsAAllocaInst(after))
        after = LLVMGetNextInstruction(after);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMPositionBuilder(builder, LLVMGetInstructionParent(variable), after);
    LLVMBuildStore(builder, constant, variable);
    LLVMDisposeBuilder(builder);
    return variable;
}

LLVMBasicBlockRef append_block(struct unit *unit, const char *name) {
    return LLVMAppendBasicBlockInContext(unit->context, builder_function(unit), name);
}

LLVMBasicBlockRef split_block_before(struct unit *unit, LLVMValueRef instruction) {
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(unit->context, tail, "");

    /* Replacing a block also renames it in the phis of its successors, unless it has none. */
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(tail);
    LLVMInstructionRemoveFromParent(terminator);
    LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(tail), LLVMBasicBlockAsValue(head));
    LLVMPositionBuilderAtEnd(unit->builder, tail);
    LLVMInsertIntoBuilder(unit->builder, terminator);

    LLVMPositionBuilderAtEnd(unit->builder, head);
    for (LLVMValueRef first; (first = LLVMGetFirstInstruction(tail)) != instruction;) {
        LLVMInstructionRemoveFromParent(first);
        LLVMInsertIntoBuilder(unit->builder, first);
    }
    return head;
}

void move_body(LLVMValueRef from, LLVMValueRef to) {
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(from));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
}
