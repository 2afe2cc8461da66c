/* Keeps lanes busy in a loop that items leave at very different times, where an ordinary gang runs
 * until its slowest lane ends.
 *
 * The item is cut at the loop into three stages, and a batch of items goes through each in turn:
 *   enter   runs up to the loop, and queues what the loop needs of each item that gets there;
 *   round   takes a gang from the queue, runs a bounded number of turns, and queues the survivors
 *           again, packed. It is repeated until the queue is empty;
 *   leave   is the whole item once more, with the loop's results in place of the loop.
 * All queued items have had the same number of turns, so what was uniform in the loop stays so. In
 * the last stage items are back in their own lanes, so its stores stay contiguous. */
#pragma once

#include "backend/cpu/gang/vectorize.h"

#define BATCH_FUNCTION_NAME "weft_batch"

struct batch {
    /* Called as a masked gang of BATCH_ITEMS lanes is. Null if the item is not of this kind. */
    LLVMValueRef function;
    uint32_t bytes; /* that it needs at ITEM_SAVED, a multiple of SCRATCH_ALIGNMENT */
};

/* `form` is the main gang's. */
struct batch make_batch(struct unit *unit, const struct item *item,
                        const struct divergence *divergence, const struct cpu_target *target,
                        struct gang_form form);
