/* Multiplies an index by a size. A product that wrapped could land back inside its array, so an
 * index that large is a fault. */
#pragma once

#include "front/c/translation.h"

/* These take i64 values, and insert at the unit's builder. */
LLVMValueRef build_scaled(struct translation *translation, LLVMValueRef index, LLVMValueRef size);
/* Faults unless -limit <= index < limit. */
void build_magnitude_check(struct translation *translation, LLVMValueRef index, LLVMValueRef limit);
