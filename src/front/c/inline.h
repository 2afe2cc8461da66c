/* Copies the source function into the kernel, and each helper in place of its call. */
#pragma once

#include "front/c/translation.h"

/* Appends at the unit's builder, and ends every block. Refuses what a kernel may not do. */
weft_status inline_source(struct translation *translation, LLVMValueRef *arguments);

/* Whether a branch of the source is clang's test of a division, and is known to fail. */
bool fails_test_of_divisor(LLVMValueRef branch);
