/* What a kernel gets in place of a library: the functions of <weft/library.h>, or advice. */
#pragma once

#include "front/c/translation.h"

/* The source's function that stands in for this one, or null. */
LLVMValueRef library_function(const struct translation *translation, const char *name);

weft_status refuse_library_call(struct translation *translation, const char *name);

/* A division or remainder of more than 64 bits, around the call that gives its quotient. */
struct wide_division {
    LLVMValueRef source, dividend, divisor;
    LLVMValueRef arguments[3];
};

/* These insert at the unit's builder. `operands` are the kernel's values for the source's. */
struct wide_division begin_wide_division(struct unit *unit, LLVMValueRef source,
                                         const LLVMValueRef *operands);
LLVMValueRef finish_wide_division(struct unit *unit, const struct wide_division *division);
