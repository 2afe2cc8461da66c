/* Pointer arithmetic, taken apart. */
#pragma once

#include "front/c/translation.h"

struct subscript {
    LLVMValueRef index;
    uint64_t scale;
    uint64_t length; /* of the array, or 0 for plain pointer arithmetic */
};

/* What is added to a pointer, in bytes. An index that could make it wrap counts as a subscript
 * even if it is constant. */
struct step {
    int64_t constant;
    LIST(struct subscript) subscripts;
};

struct step step_of(struct unit *unit, LLVMValueRef gep);

/* A member path is a step that only goes forward, and only subscripts arrays of known length, as
 * .a[k].b does. Fails unless the value is a getelementptr that can be part of one. */
bool extend_member_path(struct unit *unit, struct step *path, LLVMValueRef value);
/* With every subscript at its array's last element. */
uint64_t furthest_offset(const struct step *path);
/* Inserts at the unit's builder. */
LLVMValueRef follow_path(struct unit *unit, LLVMValueRef pointer, const struct step *path);
