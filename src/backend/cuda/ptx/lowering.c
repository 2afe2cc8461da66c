/* What the steps of ptx_compile share. */
#include "backend/cuda/ptx/lowering.h"

#include "base/numbers.h"

#include <string.h>

value_list list_builtin_calls(const struct lowering *lowering, enum builtin builtin) {
    value_list calls = {0};
    FOR_EACH_BLOCK (block, lowering->function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (builtin_called(instruction) == builtin)
                LIST_PUSH(lowering->unit->arena, calls, instruction);
    return calls;
}

static char register_class(const struct unit *unit, LLVMTypeRef type) {
    if (type == unit->f32 || type == unit->f64)
        return type == unit->f32 ? 'f' : 'd';
    return type == unit->i32 ? 'r' : 'l';
}

static void add_call_attribute(const struct unit *unit, LLVMValueRef call, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddCallSiteAttribute(call, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                             LLVMCreateEnumAttribute(unit->context, kind, 0));
}

LLVMValueRef build_ptx(struct unit *unit, const char *text, enum ptx_effects effects,
                       LLVMTypeRef result, LLVMValueRef *operands, unsigned count) {
    /* Each constraint follows a comma, and the first comma is then skipped. */
    const char *constraints = "";
    if (result != unit->void_type)
        constraints = arena_format(unit->arena, ",=%c", register_class(unit, result));
    LLVMTypeRef *types = ARENA_NEW(unit->arena, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) {
        types[i] = LLVMTypeOf(operands[i]);
        constraints =
            arena_format(unit->arena, "%s,%c", constraints, register_class(unit, types[i]));
    }
    if (effects >= PTX_ORDERS_MEMORY)
        constraints = arena_format(unit->arena, "%s,~{memory}", constraints);

    constraints += *constraints == ',';
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    LLVMValueRef assembly =
        LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                         effects != PTX_PURE, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(unit->builder, type, assembly, operands, count, "");
    add_call_attribute(unit, call, "nounwind");
    if (effects == PTX_PURE) {
        add_call_attribute(unit, call, "memory"); /* whose value 0 stands for none */
        add_call_attribute(unit, call, "willreturn");
    }
    if (effects == PTX_MEETS_GROUP)
        add_call_attribute(unit, call, "convergent");
    return call;
}

LLVMValueRef read_register(struct unit *unit, const char *name, unsigned dimension) {
    name = arena_format(unit->arena, "llvm.nvvm.read.ptx.sreg.%s.%c", name, "xyz"[dimension]);
    return build_intrinsic(unit, name, NULL, 0, NULL);
}
