#include "front/c/constants.h"

#include "base/numbers.h"
#include "front/c/debug_info.h"
#include "front/c/texts.h"
#include "front/c/variables.h"

#include <string.h>

static bool has_members(LLVMValueRef constant) {
    return LLVMIsAConstantStruct(constant) || LLVMIsAConstantArray(constant);
}

/* clang leaves padding undefined. */
static LLVMValueRef with_zero_padding(struct translation *translation, LLVMValueRef constant) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsUndef(constant))
        return LLVMConstNull(type);
    if (LLVMIsAConstantExpr(constant))
        refuse_address_as_number(translation);
    if (!has_members(constant))
        return constant;
    unsigned count = (unsigned)LLVMGetNumOperands(constant);
    LLVMValueRef *members = ARENA_NEW(translation->unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = with_zero_padding(translation, LLVMGetOperand(constant, i));
    return LLVMIsAConstantStruct(constant)
               ? LLVMConstNamedStruct(type, members, count)
               : LLVMConstArray2(LLVMGetElementType(type), members, count);
}

static struct root describe_global(struct unit *unit, LLVMValueRef global, enum root_kind kind) {
    struct root root = root_of_type(unit, kind, LLVMGlobalGetValueType(global));
    root.name = global_name(unit, global);
    root.alignment = MAX(1, MIN(LLVMGetAlignment(global), LARGEST_ALIGNMENT));
    return root;
}

static LLVMValueRef import_table(struct translation *translation, LLVMValueRef global,
                                 LLVMValueRef contents, struct root *texts) {
    struct unit *unit = translation->unit;
    struct root root = describe_global(unit, global, ROOT_TABLE);
    root.address =
        add_table(unit, with_zero_padding(translation, contents), (unsigned)root.alignment);
    root.texts = texts;
    return add_handle(translation, root);
}

static void store_constant(struct translation *translation, LLVMValueRef constant,
                           LLVMValueRef address) {
    struct unit *unit = translation->unit;
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    if (is_scalar_type(type)) {
        LLVMBuildStore(unit->builder, import_constant(translation, constant), address);
        return;
    }
    if (!has_members(constant) && !LLVMIsAConstantDataArray(constant)) {
        refuse(translation, "use integers, float or double",
               "a kernel cannot use a table of long double, vectors or half floats");
        return;
    }
    LLVMValueRef member;
    for (unsigned i = 0; (member = LLVMGetAggregateElement(constant, i)); i++) {
        LLVMValueRef indices[] = {const_i32(unit, 0), const_i32(unit, i)};
        store_constant(translation, member,
                       LLVMBuildGEP2(unit->builder, type, address, indices, 2, ""));
    }
}

/* Kernel IR's tables hold no addresses, so one that does becomes a variable of each item. */
static LLVMValueRef import_table_of_pointers(struct translation *translation, LLVMValueRef global) {
    struct unit *unit = translation->unit;
    LLVMValueRef variable = build_variable(unit, LLVMGlobalGetValueType(global));
    name_variable(unit, variable, global_name(unit, global));
    map_put(unit->arena, &translation->handles_by_global, global, variable); /* it may be cyclic */

    LLVMBasicBlockRef block = LLVMGetInsertBlock(unit->builder);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(translation->kernel);
    LLVMMetadataRef location = current_location(translation);
    LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(entry));
    set_location(translation, location);
    build_zeroing(unit, variable);
    store_constant(translation, LLVMGetInitializer(global), variable);
    LLVMPositionBuilder(unit->builder, block, LLVMGetBasicBlockTerminator(block));
    set_location(translation, location);
    return variable;
}

static LLVMValueRef import_global(struct translation *translation, LLVMValueRef global) {
    struct unit *unit = translation->unit;
    const char *section = LLVMGetSection(global), *name = global_name(unit, global);
    LLVMValueRef contents = LLVMGetInitializer(global);
    if (!*name)
        name = value_name(global);

    if (contents && section && strcmp(section, "weft.local") == 0) {
        if (LLVMIsNull(with_zero_padding(translation, contents)))
            return add_handle(translation, describe_global(unit, global, ROOT_LOCAL));
        refuse(translation, "let the items fill it, and then call weft_barrier()",
               "local memory starts as zeros, so '%s' cannot have an initializer", name);
    } else if (strcmp(name, "stdout") == 0 || strcmp(name, "stderr") == 0) {
        refuse(translation, "use printf, whose output is flushed to stdout as the launch returns",
               "a kernel cannot call the library to write to %s", name);
    } else if (!LLVMIsGlobalConstant(global)) {
        refuse(translation,
               without_arrays(LLVMGlobalGetValueType(global)) == unit->pointer
                   ? "declare the pointer itself const, as in `const char *const`, or pass the "
                     "array to the kernel as an argument"
                   : "declare it const, or pass it to the kernel as an argument",
               "a kernel cannot use the mutable global '%s'", name);
    } else if (!contents) {
        refuse(translation, "define it as static const in a header, or pass it as an argument",
               "the table '%s' is defined in another file, where a kernel cannot reach it", name);
    } else {
        struct root *texts = NULL;
        if (!holds_only_numbers(LLVMTypeOf(contents)))
            contents = encode_texts(translation, contents, &texts);
        return contents ? import_table(translation, global, contents, texts)
                        : import_table_of_pointers(translation, global);
    }
    return LLVMConstNull(unit->pointer);
}

/* As an instruction, since its operands are no longer constants. */
static LLVMValueRef import_expression(struct translation *translation, LLVMValueRef expression) {
    struct unit *unit = translation->unit;
    LLVMOpcode opcode = opcode_of(expression);
    unsigned count = (unsigned)LLVMGetNumOperands(expression);
    LLVMValueRef *operands = ARENA_NEW(unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = import_constant(translation, LLVMGetOperand(expression, i));
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(unit->builder, LLVMGetGEPSourceElementType(expression), operands[0],
                             operands + 1, count - 1, "");
    if (opcode == LLVMPtrToInt)
        return build_address_cast(unit, operands[0], LLVMTypeOf(expression));
    return count == 1
               ? LLVMBuildCast(unit->builder, opcode, operands[0], LLVMTypeOf(expression), "")
               : LLVMBuildBinOp(unit->builder, opcode, operands[0], operands[1], "");
}

static void refuse_folded_arithmetic(struct translation *translation) {
    refuse(translation, "write the result that you mean, or put an operand in a variable",
           "this uses arithmetic on constants whose result C leaves undefined");
    translation->refusal->blames_folding = true;
}

LLVMValueRef import_constant(struct translation *translation, LLVMValueRef constant) {
    if (LLVMIsAGlobalVariable(constant)) {
        LLVMValueRef handle = map_get(&translation->handles_by_global, constant);
        if (!handle) {
            handle = import_global(translation, constant);
            map_put(translation->unit->arena, &translation->handles_by_global, constant, handle);
        }
        return handle;
    }
    if (LLVMIsAConstantExpr(constant) && opcode_of(constant) != LLVMIntToPtr)
        return import_expression(translation, constant);

    if (LLVMIsABlockAddress(constant))
        refuse(translation, "use a switch", "a kernel cannot take the address of a label");
    else if (LLVMIsAGlobalValue(constant))
        refuse_function_pointer(translation);
    else if (LLVMIsAConstantExpr(constant))
        refuse_address_as_number(translation);
    else if (LLVMIsPoison(constant))
        refuse_folded_arithmetic(translation);
    else if (!LLVMIsUndef(constant))
        return constant;
    return LLVMConstNull(LLVMTypeOf(constant));
}

const char *constant_string(struct unit *unit, LLVMValueRef pointer) {
    bool is_constant = LLVMIsAGlobalVariable(pointer) && LLVMIsGlobalConstant(pointer);
    LLVMValueRef contents = is_constant ? LLVMGetInitializer(pointer) : NULL;
    if (contents && LLVMIsAConstantAggregateZero(contents))
        return "";
    if (!contents || !LLVMIsAConstantDataArray(contents) || !LLVMIsConstantString(contents))
        return NULL;
    size_t length;
    const char *text = LLVMGetAsString(contents, &length);
    return arena_copy(unit->arena, text, length);
}
