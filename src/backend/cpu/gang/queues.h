/* A queue is a count and some columns in memory, with an entry for each item. */
#pragma once

#include "ir/values.h"

/* Has an item add itself to the queue whose i32 count is at `count`. `entry` holds, for each
 * column, its address and then a value of 32 or 64 bits. A gang may overwrite as many entries from
 * the count on as it has lanes, and only its own thread may use the queue. */
void build_enqueue(struct unit *unit, LLVMValueRef count, value_list entry);

bool is_enqueue(LLVMValueRef instruction);
