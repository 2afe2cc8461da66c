/* C and Java work on bytes as ints. Where intervals show that 16 bits hold a result, this computes
 * it in those, so that a register takes twice the lanes. */
#pragma once

#include "ir/unit.h"

void narrow_arithmetic(struct unit *unit, LLVMValueRef function);
