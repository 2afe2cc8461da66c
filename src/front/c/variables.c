/* sroa deletes an access outside a variable, which must instead be reported. So it is shown only
 * the variables whose every access is plainly inside, and the others are pinned by a call that it
 * cannot see through. Promoting a pointer reveals accesses to its target, so this goes in rounds.
 */
#include "front/c/variables.h"

#include "analysis/pointers.h"
#include "base/error.h"
#include "front/c/copies.h"
#include "front/c/members.h"
#include "front/c/steps.h"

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

bool loads_or_stores_at(LLVMValueRef user, LLVMValueRef pointer) {
    return LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer);
}

/* Whether `pointer` is used only for loads and stores at fixed places inside its variable. */
static bool stays_inside(struct unit *unit, LLVMValueRef pointer, uint64_t offset, uint64_t size) {
    if (offset > size)
        return false;
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_inside = zeroes_variable(unit, user);
        if (LLVMIsAGetElementPtrInst(user)) {
            struct step step = step_of(unit, user);
            is_inside = !step.subscripts.count &&
                        stays_inside(unit, user, offset + (uint64_t)step.constant, size);
        } else if (loads_or_stores_at(user, pointer)) {
            is_inside = type_size(unit, accessed_type(user)) <= size - offset;
        }
        if (!is_inside)
            return false;
    }
    return true;
}

static bool is_promotable(struct unit *unit, LLVMValueRef variable) {
    return stays_inside(unit, variable, 0, type_size(unit, LLVMGetAllocatedType(variable)));
}

static value_list list_variables(const struct translation *translation) {
    value_list variables = {0};
    FOR_EACH_INSTRUCTION (variable, LLVMGetEntryBasicBlock(translation->kernel))
        if (LLVMIsAAllocaInst(variable))
            LIST_PUSH(translation->unit->arena, variables, variable);
    return variables;
}

static bool separate_arrays(struct translation *translation) {
    value_list variables = list_variables(translation);
    bool moved = false;
    for (size_t i = 0; i < variables.count; i++)
        if (!is_promotable(translation->unit, variables.items[i]))
            moved |= separate_member_arrays(translation->unit, variables.items[i]);
    return moved;
}

static value_list pin_variables(struct translation *translation) {
    struct unit *unit = translation->unit;
    LLVMTypeRef type = LLVMFunctionType(unit->void_type, &unit->pointer, 1, false);
    LLVMValueRef pin = declare_function(unit, "pin", type, EFFECTS_ANY);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(translation->kernel);
    LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(entry));
    value_list variables = list_variables(translation), pins = {0};
    for (size_t i = 0; i < variables.count; i++)
        if (!is_promotable(unit, variables.items[i]))
            LIST_PUSH(unit->arena, pins, build_call(unit, pin, &variables.items[i]));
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
        progressed |= separate_arrays(translation);
        value_list pins = pin_variables(translation);
        progressed |= pins.count < pinned;
        pinned = pins.count;
        if (progressed)
            TRY(unit_run_passes(unit, "function(sroa<preserve-cfg>)", NULL));
        for (size_t i = 0; i < pins.count; i++)
            LLVMInstructionEraseFromParent(pins.items[i]);
    }
    expand_copies(translation, ALL_COPIES);

    value_list variables = list_variables(translation);
    for (size_t i = 0; i < variables.count; i++)
        remove_if_unused(unit, variables.items[i]);
    return WEFT_OK;
}

void retype_pointer_variables(struct translation *translation) {
    struct unit *unit = translation->unit;
    value_list variables = list_variables(translation);
    LLVMPositionBuilderAtEnd(unit->builder, LLVMGetEntryBasicBlock(translation->kernel));
    for (size_t i = 0; i < variables.count; i++) {
        LLVMValueRef old = variables.items[i];
        if (holds_only_numbers(LLVMGetAllocatedType(old)))
            continue;
        uint64_t size = type_size(unit, LLVMGetAllocatedType(old));
        uint64_t word = lowest_bit(size | sizeof(uint64_t));
        LLVMValueRef variable =
            build_variable(unit, LLVMArrayType2(integer_of_size(unit, word), size / word));
        LLVMSetAlignment(variable, LLVMGetAlignment(old));
        name_variable(unit, variable, variable_name(unit, old));
        replace_instruction(old, variable);
    }
}
