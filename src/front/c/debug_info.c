#include "front/c/debug_info.h"

#include "base/numbers.h"
#include "front/c/translation.h"

#include <llvm-c/DebugInfo.h>

#include <string.h>

/* Where LLVM 19 keeps the fields that its C API has no accessor for. */
enum { SCOPE_PARENT = 1, SCOPE_NAME = 2, TYPE_BASE = 3, TYPE_MEMBERS = 4 };
enum { FUNCTION_TYPE = 4, FUNCTION_VARIABLES = 7, VARIABLE_NAME = 1 };

enum dwarf_tag {
    TAG_ARRAY = 0x01,
    TAG_POINTER = 0x0f,
    TAG_STRUCT = 0x13,
    TAG_FUNCTION_TYPE = 0x15,
    TAG_UNION = 0x17,
    TAG_BASE = 0x24,
};

static LLVMMetadataKind node_kind(LLVMValueRef node) {
    return LLVMGetMetadataKind(LLVMValueAsMetadata(node));
}

const char *node_name(struct unit *unit, LLVMValueRef node) {
    bool is_variable = node_kind(node) == LLVMDILocalVariableMetadataKind ||
                       node_kind(node) == LLVMDIGlobalVariableMetadataKind;
    LLVMValueRef name = LLVMGetOperand(node, is_variable ? VARIABLE_NAME : SCOPE_NAME);
    if (!name)
        return "";
    unsigned length;
    const char *text = LLVMGetMDString(name, &length);
    return arena_copy(unit->arena, text, length);
}

struct place place_of(struct unit *unit, LLVMMetadataRef location) {
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    unsigned length;
    const char *file = LLVMDIFileGetFilename(LLVMDIScopeGetFile(scope), &length);
    LLVMValueRef function = LLVMMetadataAsValue(unit->context, scope);
    while (node_kind(function) != LLVMDISubprogramMetadataKind)
        function = LLVMGetOperand(function, SCOPE_PARENT);
    return (struct place){arena_copy(unit->arena, file, length), node_name(unit, function),
                          LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location)};
}

LLVMMetadataRef function_location(struct unit *unit, LLVMValueRef function) {
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    return LLVMDIBuilderCreateDebugLocation(unit->context, LLVMDISubprogramGetLine(scope), 0, scope,
                                            NULL);
}

const char *global_name(struct unit *unit, LLVMValueRef global) {
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMMetadataRef variable = NULL;
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
            variable = LLVMDIGlobalVariableExpressionGetVariable(node);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return variable ? node_name(unit, LLVMMetadataAsValue(unit->context, variable)) : "";
}

static LLVMValueRef function_field(struct unit *unit, LLVMValueRef function, unsigned field) {
    return LLVMGetOperand(LLVMMetadataAsValue(unit->context, LLVMGetSubprogram(function)), field);
}

/* The result's type, and then each parameter's. */
static LLVMValueRef signature_of(struct unit *unit, LLVMValueRef function) {
    return LLVMGetOperand(function_field(unit, function, FUNCTION_TYPE), TYPE_BASE);
}

bool returns_value(struct unit *unit, LLVMValueRef function) {
    LLVMValueRef types = signature_of(unit, function);
    return LLVMGetNumOperands(types) && /* a list of one null reads as empty */
           describe_type(unit, LLVMGetOperand(types, 0)).kind != SOURCE_VOID;
}

static LLVMMetadataRef declaration_of(struct unit *unit, LLVMValueRef function,
                                      LLVMValueRef variable) {
    FOR_EACH_INSTRUCTION (call, LLVMGetEntryBasicBlock(function))
        if (calls_intrinsic(call, "llvm.dbg.declare") && LLVMGetOperand(call, 1) == variable)
            return LLVMInstructionGetDebugLoc(call);
    return function_location(unit, function);
}

source_parameter_list source_parameters(struct unit *unit, LLVMValueRef function) {
    LLVMValueRef types = signature_of(unit, function);
    LLVMValueRef variables = function_field(unit, function, FUNCTION_VARIABLES);
    source_parameter_list parameters = {0};
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(types) && LLVMGetOperand(types, i); i++) {
        LLVMValueRef variable = LLVMGetOperand(variables, i - 1);
        LIST_PUSH(unit->arena, parameters,
                  (struct source_parameter){node_name(unit, variable), LLVMGetOperand(types, i),
                                            declaration_of(unit, function, variable)});
    }
    return parameters;
}

/* A plain char may be either, and the C API shows a type's encoding only in print. */
static bool is_unsigned(LLVMValueRef node) {
    char *text = LLVMPrintValueToString(node);
    bool found = strstr(text, "DW_ATE_unsigned");
    LLVMDisposeMessage(text);
    return found;
}

static struct source_type describe_base_type(struct unit *unit, LLVMValueRef node, uint64_t size) {
    const char *name = node_name(unit, node);
    struct source_type type = {.kind = SOURCE_NUMBER, .number = WEFT_TYPE_STRUCT, .size = size};
    if (strcmp(name, "float") == 0 || strcmp(name, "double") == 0)
        type.number = size == sizeof(float) ? WEFT_TYPE_F32 : WEFT_TYPE_F64;
    else if (strcmp(name, "_Bool") == 0 || strcmp(name, "bool") == 0)
        type.number = WEFT_TYPE_BOOL;
    else if (strcmp(name, "long double") == 0)
        type.kind = SOURCE_LONG_DOUBLE;
    else if (strchr(name, '_') || strcmp(name, "complex") == 0)
        type.kind = SOURCE_OTHER;
    else /* weft_type lists the integers by size, each signed one before its unsigned one. */
        type.number = WEFT_TYPE_I8 + 2 * __builtin_ctzll(size) + is_unsigned(node);
    return type;
}

struct source_type describe_type(struct unit *unit, LLVMValueRef node) {
    for (; node; node = LLVMGetOperand(node, TYPE_BASE)) {
        LLVMMetadataRef metadata = LLVMValueAsMetadata(node);
        if (LLVMDITypeGetFlags(metadata) & LLVMDIFlagFwdDecl)
            break;
        struct source_type type = {.number = WEFT_TYPE_STRUCT,
                                   .size = LLVMDITypeGetSizeInBits(metadata) / 8};
        unsigned tag = LLVMGetDINodeTag(metadata);
        switch (tag) {
        case TAG_BASE: return describe_base_type(unit, node, type.size);
        case TAG_FUNCTION_TYPE: type.kind = SOURCE_FUNCTION; return type;
        case TAG_ARRAY:
        case TAG_POINTER:
            type.kind = tag == TAG_ARRAY ? SOURCE_ARRAY : SOURCE_POINTER;
            type.element = LLVMGetOperand(node, TYPE_BASE);
            return type;
        case TAG_STRUCT:
        case TAG_UNION:
            type.kind = tag == TAG_STRUCT ? SOURCE_STRUCT : SOURCE_UNION;
            type.members = LLVMGetOperand(node, TYPE_MEMBERS);
            return type;
        default: break;
        }
    }
    return (struct source_type){.kind = SOURCE_VOID, .number = WEFT_TYPE_VOID, .size = 1};
}

unsigned member_count(struct source_type type) {
    return type.members ? (unsigned)LLVMGetNumOperands(type.members) : 0;
}

struct source_member describe_member(struct unit *unit, struct source_type type, unsigned index) {
    LLVMValueRef node = LLVMGetOperand(type.members, index);
    LLVMMetadataRef metadata = LLVMValueAsMetadata(node);
    uint64_t first_bit = LLVMDITypeGetOffsetInBits(metadata);
    uint64_t end = divide_rounding_up(first_bit + LLVMDITypeGetSizeInBits(metadata), 8);
    return (struct source_member){node_name(unit, node), LLVMGetOperand(node, TYPE_BASE),
                                  first_bit / 8, end - first_bit / 8,
                                  LLVMDITypeGetFlags(metadata) & LLVMDIFlagBitField};
}

uint64_t source_alignment(struct unit *unit, struct source_type type) {
    if (type.kind == SOURCE_ARRAY)
        return source_alignment(unit, describe_type(unit, type.element));
    if (type.kind == SOURCE_OTHER)
        return MIN(type.size, sizeof(float));
    if (!type.members)
        return MAX(type.size, 1);
    /* Nothing says that a struct is packed, but its members' offsets and its size show it. */
    uint64_t widest = 1, limits = type.size;
    for (unsigned i = 0; i < member_count(type); i++) {
        struct source_member member = describe_member(unit, type, i);
        uint64_t alignment = source_alignment(unit, describe_type(unit, member.type));
        widest = MAX(widest, alignment);
        if (!member.is_bit_field)
            limits |= member.offset % alignment;
    }
    return lowest_bit(widest | limits);
}
