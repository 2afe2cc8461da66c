/* Replaces each pointer by the parts that a check needs. */
#pragma once

#include "front/c/origins.h"

/* An encoded pointer has its root's id above a signed byte offset. */
enum { OFFSET_BITS = 48, ID_BITS = 64 - OFFSET_BITS };

/* The address is root + offset * origin_unit() + origin_remainder(). */
struct pointer {
    const struct origin *origin;
    LLVMValueRef root;
    LLVMValueRef id;     /* the root's, or 0 for null */
    LLVMValueRef count;  /* the root's size, in the origin's elements */
    LLVMValueRef offset; /* all three are i64 */
};

struct pointers {
    struct origins origins;
    struct map by_value;
    struct map encodings;    /* of the pointers that were decoded, and of phis */
    value_list encoded_phis; /* whose encodings are still to be completed */
};

/* For a constant, or an instruction that trace_pointer has been given. */
struct pointer pointer_of(const struct pointers *pointers, LLVMValueRef value);

/* These insert at the unit's builder. */

/* For any instruction that yields a pointer, but a load. */
void trace_pointer(struct pointers *pointers, LLVMValueRef instruction);
/* Once every instruction has been traced. Moves the builder. */
void complete_traced_phi(struct pointers *pointers, LLVMValueRef phi);

/* In private memory a pointer is an i64. Whatever its bits, it decodes to a place in a real root,
 * and encodes to the same bits again: they may be those of another member of a union. */
LLVMValueRef encode_pointer(struct pointers *pointers, LLVMValueRef value);
void decode_pointer(struct pointers *pointers, LLVMValueRef load, LLVMValueRef encoded);
/* Once every instruction has been traced. Moves the builder. */
void complete_encoded_phis(struct pointers *pointers);

/* The distance from the root, in bytes. */
LLVMValueRef build_byte_count(struct unit *unit, struct pointer pointer);
/* The address, for an access of `type`. */
LLVMValueRef build_address(struct unit *unit, struct pointer pointer, LLVMTypeRef type);

/* What replaces a comparison of pointers. */
LLVMValueRef compare_pointers(struct pointers *pointers, LLVMValueRef comparison);
/* Replaces the uses of a subtraction of two pointers, which clang has converted to integers. */
weft_status subtract_pointers(struct pointers *pointers, LLVMValueRef subtraction);
