/* The gang that runs one item at a time, as a rival to the wide ones.
 *
 * An item with a row, a block or a long record of its own is contiguous within, though scattered
 * from its neighbours. LLVM's vectorizers are made for that case, so they get to work on the item's
 * own loops and straight code. They keep the order of all that rounds. */
#pragma once

#include "backend/cpu/gang/vectorize.h"

/* `divergence` is that of the item in lanes. */
weft_status make_lone_gang(struct unit *unit, const struct item *item,
                           const struct divergence *divergence, const struct cpu_target *target,
                           LLVMTargetMachineRef machine, LLVMValueRef *gang);
