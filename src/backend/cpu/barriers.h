/* Cuts a gang at its barriers, so that one thread can run a group as loops over its gangs.
 *
 * At its nth barrier, counting from 1, the gang returns n. Called again with n as ITEM_RESUME and
 * the same ITEM_SAVED, it goes on from there; with 0 it starts. */
#pragma once

#include "backend/cpu/item/item.h"

struct cuts {
    unsigned count;
    uint32_t saved_bytes; /* that a gang needs at ITEM_SAVED, a multiple of SCRATCH_ALIGNMENT */
};

weft_status cut_at_barriers(struct unit *unit, const struct item *item, LLVMValueRef gang,
                            struct cuts *cuts);
