#pragma once

#include "ir/unit.h"

/* Where a phi or select chooses among private arrays, or walks along one, makes those arrays one
 * and has it choose an index instead. Each access then has an alloca as its base. */
void index_private_choices(struct unit *unit, LLVMValueRef function);
