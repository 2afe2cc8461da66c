/* What clang's debug information says about the source: places, names and types. A node is
 * metadata in its form as a value, which is how LLVM's C API reaches its fields. */
#pragma once

#include "front/c/translate.h"
#include "ir/values.h"

struct place place_of(struct unit *unit, LLVMMetadataRef location);
/* The line that defines the function. */
LLVMMetadataRef function_location(struct unit *unit, LLVMValueRef function);

/* Of a variable, a member or a type. Empty if it has none. */
const char *node_name(struct unit *unit, LLVMValueRef node);
/* Empty for a global that the source does not name. */
const char *global_name(struct unit *unit, LLVMValueRef global);

struct source_parameter {
    const char *name;
    LLVMValueRef type;
    LLVMMetadataRef location;
};

typedef LIST(struct source_parameter) source_parameter_list;

source_parameter_list source_parameters(struct unit *unit, LLVMValueRef function);
bool returns_value(struct unit *unit, LLVMValueRef function);

enum source_kind {
    SOURCE_VOID, /* or an incomplete type */
    SOURCE_NUMBER,
    SOURCE_LONG_DOUBLE,
    SOURCE_POINTER,
    SOURCE_ARRAY,
    SOURCE_STRUCT,
    SOURCE_UNION,
    SOURCE_FUNCTION,
    SOURCE_OTHER, /* plain bytes, as of a complex number */
};

/* A type with its typedefs and qualifiers taken off, and an enum as its integer. */
struct source_type {
    enum source_kind kind;
    weft_type number;     /* WEFT_TYPE_STRUCT unless it is a number or void */
    uint64_t size;        /* 0 for an array of variable length */
    LLVMValueRef element; /* of a pointer or an array, whatever its rank */
    LLVMValueRef members; /* of a struct or a union */
};

struct source_member {
    const char *name;
    LLVMValueRef type;
    uint64_t offset, size; /* of the bytes that it touches */
    bool is_bit_field;
};

struct source_type describe_type(struct unit *unit, LLVMValueRef node);
unsigned member_count(struct source_type type);
struct source_member describe_member(struct unit *unit, struct source_type type, unsigned index);
/* What every object of the type is aligned to, at the least. */
uint64_t source_alignment(struct unit *unit, struct source_type type);
