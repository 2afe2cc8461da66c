/* Turns memcpy, memmove and memset, which is also how clang copies structs, into loads and stores
 * that can be checked like any other. */
#pragma once

#include "front/c/translation.h"

enum copy_selection {
    TYPED_COPIES, /* those whose size is constant and whose data has a known type */
    ALL_COPIES,
};

/* Returns whether there were any. Leaves the zeroing of whole variables. */
bool expand_copies(struct translation *translation, enum copy_selection selection);

bool zeroes_variable(const struct unit *unit, LLVMValueRef instruction);
