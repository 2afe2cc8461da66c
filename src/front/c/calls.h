/* Calls of functions that the source does not define: Weft's own, <math.h>, and clang's built-ins.
 */
#pragma once

#include "front/c/translation.h"

/* An id function or the barrier, which a definition for the host does not replace. */
bool is_weft_function(LLVMValueRef function);

/* These insert at the unit's builder. */

/* If the call is one that gives up, as a failed assert does, ends the block with a fault. */
bool translate_failure(struct translation *translation, LLVMValueRef call);

weft_status translate_call(struct translation *translation, LLVMValueRef call,
                           LLVMValueRef *arguments, LLVMValueRef *result);

/* Calls the float or the double form of a math function, as the first argument says. */
LLVMValueRef build_math(struct unit *unit, const char *name, LLVMValueRef *arguments);
