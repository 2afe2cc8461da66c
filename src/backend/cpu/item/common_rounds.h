/* Where a loop's start or end is the item's id, as in `for (j = i; j < n; j++)`, the lanes of a
 * gang leave it only in the last few rounds. Until then they run a copy of it, which needs no
 * masks. */
#pragma once

#include "analysis/divergence.h"
#include "backend/cpu/item/item.h"

/* Makes the copies, after which `*divergence` is up to date again. */
weft_status split_off_common_rounds(struct unit *unit, const struct item *item,
                                    const struct divergence **divergence);

/* A copy goes on while such a comparison holds. A gang may take it as false at any time, since the
 * original loop then carries on. */
bool is_common_test(const struct unit *unit, LLVMValueRef instruction);
/* The same comparison after the copy, which is where the lanes are likely to differ. */
bool is_parting_test(const struct unit *unit, LLVMValueRef instruction);
