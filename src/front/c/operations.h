/* The kernel's form of each source instruction that neither calls nor branches. */
#pragma once

#include "front/c/translation.h"

/* Inserts at the unit's builder. `operands` are the kernel's values for the source's. */
weft_status translate_operation(struct translation *translation, LLVMValueRef source,
                                LLVMValueRef *operands, LLVMValueRef *result);

/* Refuses an instruction that computes with a type that kernels lack. */
weft_status refuse_unusable_types(struct translation *translation, LLVMValueRef source);
weft_status refuse_type(struct translation *translation, LLVMTypeRef type);

/* Gives `copy` those of the source's fast-math flags that cannot make a value undefined. */
LLVMValueRef with_fast_math_of(LLVMValueRef source, LLVMValueRef copy);
