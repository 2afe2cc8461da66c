/* sroa deletes an access outside a variable, which must instead be reported. So it is shown only
 * the variables whose every access is plainly inside, and the others are pinned by a call that it
 * cannot see through. Promoting a pointer reveals accesses to its target, so this goes in rounds.
 */
#include "front/c/variables.h"

#include "analysis/pointers.h"
#include "base/error.h"
#include "front/c/copies.h"
#include "front/c/scaling.h"

#include <string.h>

LLVMTypeRef type_passed_by_address(LLVMValueRef function, unsigned parameter) {
    unsigned kind = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    LLVMAttributeRef attribute = LLVMGetEnumAttributeAtIndex(function, parameter + 1, kind);
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

/* LLVM keeps names unique by appending to them, so a dot marks the end of the source's. */
void name_variable(struct unit *unit, LLVMValueRef variable, const char *name) {
    name = arena_format(unit->arena, "%s.", name);
    LLVMSetValueName2(variable, name, strlen(name));
}

const char *variable_name(struct unit *unit, LLVMValueRef variable) {
    const char *name = value_name(variable);
    return arena_copy(unit->arena, name, strcspn(name, "."));
}

static LLVMValueRef size_of(const struct unit *unit, LLVMTypeRef type) {
    return const_i64(unit, (int64_t)type_size(unit, type));
}

void build_zeroing(struct unit *unit, LLVMValueRef variable) {
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    if (is_scalar_type(type))
        LLVMBuildStore(unit->builder, LLVMConstNull(type), variable);
    else
        LLVMBuildMemSet(unit->builder, variable, LLVMConstNull(unit->i8), size_of(unit, type),
                        LLVMGetAlignment(variable));
}

LLVMValueRef build_copied_variable(struct unit *unit, LLVMTypeRef type, LLVMValueRef address) {
    LLVMValueRef variable = build_variable(unit, type);
    LLVMBuildMemCpy(unit->builder, variable, 1, address, 1, size_of(unit, type));
    return variable;
}

LLVMValueRef build_any_load(struct unit *unit, LLVMTypeRef type, LLVMValueRef address) {
    return is_scalar_type(type) ? LLVMBuildLoad2(unit->builder, type, address, "")
                                : build_copied_variable(unit, type, address);
}

void build_any_store(struct unit *unit, LLVMTypeRef type, LLVMValueRef value,
                     LLVMValueRef address) {
    if (is_scalar_type(type))
        LLVMBuildStore(unit->builder, value, address);
    else
        LLVMBuildMemCpy(unit->builder, address, 1, value, 1, size_of(unit, type));
}

LLVMValueRef build_pair(struct unit *unit, LLVMTypeRef type, LLVMValueRef first,
                        LLVMValueRef second) {
    LLVMValueRef pair = build_variable(unit, type);
    LLVMBuildStore(unit->builder, first, pair);
    LLVMBuildStore(unit->builder, second, LLVMBuildStructGEP2(unit->builder, type, pair, 1, ""));
    return pair;
}

/* Whether `pointer` is used only for loads and stores at fixed places inside its variable. */
static bool stays_inside(struct unit *unit, LLVMValueRef pointer, uint64_t size) {
    struct address address = decompose_address(unit, pointer);
    if (address.terms.count || (uint64_t)address.constant > size)
        return false;
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_inside;
        if (LLVMIsAGetElementPtrInst(user))
            is_inside = has_small_indices(user) && stays_inside(unit, user, size);
        else if (LLVMIsALoadInst(user) ||
                 (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer))
            is_inside = type_size(unit, accessed_type(user)) <= size - (uint64_t)address.constant;
        else
            is_inside = zeroes_variable(unit, user);
        if (!is_inside)
            return false;
    }
    return true;
}

static value_list pin_variables(struct translation *translation) {
    struct unit *unit = translation->unit;
    LLVMTypeRef type = LLVMFunctionType(unit->void_type, &unit->pointer, 1, false);
    LLVMValueRef pin = declare_function(unit, "pin", type, EFFECTS_ANY);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(translation->kernel);
    LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(entry));
    value_list pins = {0};
    FOR_EACH_INSTRUCTION (variable, entry)
        if (LLVMIsAAllocaInst(variable) &&
            !stays_inside(unit, variable, type_size(unit, LLVMGetAllocatedType(variable))))
            LIST_PUSH(unit->arena, pins, build_call(unit, pin, &variable));
    return pins;
}

/* sroa leaves behind the parts of a variable that are only zeroed. */
static void remove_if_unused(struct unit *unit, LLVMValueRef variable) {
    FOR_EACH_USE (use, variable)
        if (!zeroes_variable(unit, LLVMGetUser(use)))
            return;
    for (LLVMUseRef use; (use = LLVMGetFirstUse(variable));)
        LLVMInstructionEraseFromParent(LLVMGetUser(use));
    LLVMInstructionEraseFromParent(variable);
}

weft_status promote_variables(struct translation *translation) {
    struct unit *unit = translation->unit;
    size_t pinned = SIZE_MAX;
    for (bool progressed = true; progressed;) {
        progressed = expand_copies(translation, TYPED_COPIES);
        value_list pins = pin_variables(translation);
        progressed |= pins.count < pinned;
        pinned = pins.count;
        if (progressed)
            TRY(unit_run_passes(unit, "function(sroa<preserve-cfg>)", NULL));
        for (size_t i = 0; i < pins.count; i++)
            LLVMInstructionEraseFromParent(pins.items[i]);
    }
    expand_copies(translation, ALL_COPIES);

    value_list variables = {0};
    FOR_EACH_INSTRUCTION (variable, LLVMGetEntryBasicBlock(translation->kernel))
        if (LLVMIsAAllocaInst(variable))
            LIST_PUSH(unit->arena, variables, variable);
    for (size_t i = 0; i < variables.count; i++)
        remove_if_unused(unit, variables.items[i]);
    return WEFT_OK;
}
