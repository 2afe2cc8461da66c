/* Brings the source's constants into the kernel: numbers, and the addresses of globals. */
#pragma once

#include "front/c/translation.h"

/* Inserts at the unit's builder, which is in the body. After a refusal the result is a dummy. */
LLVMValueRef import_constant(struct translation *translation, LLVMValueRef constant);

/* The text of a string literal or a constant array of characters in the source; otherwise null. */
const char *constant_string(struct unit *unit, LLVMValueRef pointer);
