/* Types, names and constants. */
#include "backend/opencl/source/writer.h"

#include <inttypes.h>

unsigned width_of(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(type);
    case LLVMPointerTypeKind: return 64;
    default: return 0;
    }
}

const char *variable_type(struct writer *writer, LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMFloatTypeKind: return "float";
    case LLVMDoubleTypeKind: writer->program.needs |= FEATURE_DOUBLES; return "double";
    case LLVMStructTypeKind:
        return TEXT(writer, "%s_pair", variable_type(writer, LLVMStructGetTypeAtIndex(type, 0)));
    default: break;
    }
    if (width_of(type) <= 64)
        return width_of(type) <= 32 ? "uint" : "ulong";
    writer->uses_wide_integers = true;
    return "ulong2";
}

const char *stored_type(struct writer *writer, LLVMTypeRef type) {
    if (type == writer->unit->i8 || type == writer->unit->i16)
        return type == writer->unit->i8 ? "uchar" : "ushort";
    return variable_type(writer, type);
}

uint64_t constant_word(struct unit *unit, LLVMValueRef constant, unsigned word) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsUndef(constant) || LLVMIsNull(constant))
        return 0;
    if (!width_of(type))
        constant = LLVMConstBitCast(constant, type == unit->f32 ? unit->i32 : unit->i64);
    if (width_of(type) <= 64)
        return word ? 0 : LLVMConstIntGetZExtValue(constant);
    /* The builder folds this, and so inserts nothing. */
    constant = LLVMBuildLShr(unit->builder, constant, const_int(type, word ? 64 : 0), "");
    return LLVMConstIntGetZExtValue(LLVMConstTrunc(constant, unit->i64));
}

const char *address_text(struct writer *writer, uint64_t address) {
    return TEXT(writer, "%#" PRIx64 "ul", address);
}

static const char *constant_text(struct writer *writer, LLVMValueRef constant) {
    struct unit *unit = writer->unit;
    LLVMTypeRef type = LLVMTypeOf(constant);
    const char *type_name = variable_type(writer, type);
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        return TEXT(writer, "((%s){%s, %s})", type_name,
                    operand_text(writer, LLVMGetAggregateElement(constant, 0)),
                    operand_text(writer, LLVMGetAggregateElement(constant, 1)));
    uint64_t low = constant_word(unit, constant, 0);
    if (!width_of(type))
        return TEXT(writer, "as_%s(%#" PRIx64 "%s)", type_name, low,
                    type == unit->f32 ? "u" : "ul");
    if (width_of(type) <= 64)
        return TEXT(writer, "%" PRIu64 "%s", low, width_of(type) <= 32 ? "u" : "ul");
    return TEXT(writer, "((ulong2)(%#" PRIx64 "ul, %#" PRIx64 "ul))", low,
                constant_word(unit, constant, 1));
}

void set_name(struct writer *writer, LLVMValueRef value, const char *name) {
    map_put(writer->unit->arena, &writer->names, value, (void *)name);
}

const char *operand_text(struct writer *writer, LLVMValueRef value) {
    const char *name = map_get(&writer->names, value);
    if (name)
        return name;
    if (LLVMIsAConstantExpr(value))
        name = TEXT(writer, "((%s)(%s))", variable_type(writer, LLVMTypeOf(value)),
                    operation_text(writer, value));
    else if (LLVMIsAConstant(value))
        name = constant_text(writer, value);
    else
        name =
            TEXT(writer, "%c%zu", LLVMValueIsBasicBlock(value) ? 'L' : 'v', writer->name_count++);
    set_name(writer, value, name);
    return name;
}

const char *operand_at(struct writer *writer, LLVMValueRef user, unsigned index) {
    return operand_text(writer, LLVMGetOperand(user, index));
}

const char *signed_text(struct writer *writer, LLVMValueRef value) {
    const char *text = operand_text(writer, value);
    unsigned bits = width_of(LLVMTypeOf(value));
    if (bits > 64)
        return TEXT(writer, "wide_ashr(wide_shl(%s, %u), %u)", text, 128 - bits, 128 - bits);
    const char *type = bits <= 32 ? "int" : "long";
    unsigned spare = (bits <= 32 ? 32 : 64) - bits;
    return spare ? TEXT(writer, "((%s)(%s << %u) >> %u)", type, text, spare, spare)
                 : TEXT(writer, "(%s)%s", type, text);
}
