/* Makes the start of each row in a buffer of rows (docs/kernel-ir.md) the base of the addresses in
 * that row, so that they are as cheap as those in a small buffer. */
#pragma once

#include "ir/unit.h"

/* Afterwards no address has such a buffer itself as its base. LLVM's simplifiers would undo it. */
void mark_row_starts(struct unit *unit, LLVMValueRef function);
