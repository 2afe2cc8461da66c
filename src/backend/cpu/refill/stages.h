/* The three stages of refill.h, as item functions for the vectorizer. ITEM_SAVED is the batch's
 * memory, and ITEM_RESUME is lane 0's place in the batch. For a round it is the place in the queue
 * instead, and ITEM_INDEX is where the batch starts. */
#pragma once

#include "backend/cpu/refill/cut.h"

LLVMValueRef make_enter_stage(struct unit *unit, const struct loop_cut *cut);
LLVMValueRef make_round_stage(struct unit *unit, const struct loop_cut *cut);
LLVMValueRef make_leave_stage(struct unit *unit, const struct loop_cut *cut);

/* The address of entry `place`, an i32, in the column of `type` at `offset` in the memory. */
LLVMValueRef build_column_entry(struct unit *unit, LLVMValueRef memory, uint32_t offset,
                                LLVMTypeRef type, LLVMValueRef place);
