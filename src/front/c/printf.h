/* printf, puts and putchar, as code that writes the records of ir/printing.h. */
#pragma once

#include "front/c/translation.h"

bool is_printing_call(const struct unit *unit, LLVMValueRef call);

/* Inserts at the unit's builder. */
weft_status translate_printing_call(struct translation *translation, LLVMValueRef call,
                                    LLVMValueRef *arguments, LLVMValueRef *result);

/* Once every helper is inlined: makes the barriers count the phases that records tell. */
void count_phases(struct translation *translation);
