/* A struct with an array that is indexed at run time must stay in memory. Moving the array out to a
 * variable of its own lets the other members become values. */
#pragma once

#include "front/c/translation.h"

/* Returns whether it moved any. Moves the builder. */
bool separate_member_arrays(struct unit *unit, LLVMValueRef variable);
