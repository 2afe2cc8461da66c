/* Builds counted loops at the unit's builder. */
#pragma once

#include "ir/unit.h"

struct counted_loop {
    LLVMValueRef counter; /* also after the loop, as it was on leaving */
    LLVMValueRef step;
    LLVMValueRef end; /* if it is still to be tested at the latch */
    LLVMBasicBlockRef header, exit;
};

/* for (counter = first; counter < end; counter += step), as unsigned. The builder, which is at the
 * end of a block, is left in the body. */
struct counted_loop begin_counted_loop(struct unit *unit, LLVMValueRef first, LLVMValueRef end,
                                       int64_t step);
/* The same for a loop that has at least one round. Its test comes last, so LLVM finds no empty case
 * for which to copy the loops around it. */
struct counted_loop begin_nonempty_loop(struct unit *unit, LLVMValueRef first, LLVMValueRef end,
                                        int64_t step);
/* Leaves the builder after the loop. */
void end_counted_loop(struct unit *unit, const struct counted_loop *loop);

/* Has later unrolling make this many copies of the loop's body. 1 forbids it. */
void request_unrolling(struct unit *unit, LLVMValueRef back_edge, int copies);
