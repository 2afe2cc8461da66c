/* A kernel's parameters, taken from its source types rather than from the ABI's lowering of them.
 */
#pragma once

#include "front/c/translation.h"

/* Creates the kernel's function with an entry block that turns its slots into the values that the
 * source function takes. The builder is left at the end of the block that follows. */
weft_status begin_kernel(struct translation *translation, value_list *source_arguments);

/* Adds slots for the local memory that the body has declared, and gives each root its slots. */
weft_status finish_signature(struct translation *translation);

/* Between those two: adds a buffer of 64-bit words that the runtime supplies. */
weft_status add_hidden_buffer(struct translation *translation, const char *name,
                              LLVMValueRef *handle);
