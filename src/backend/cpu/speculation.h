/* Away from the edges of an image or the end of a row, every lane takes the same side of a bounds
 * test and no index is clamped or wraps. The main gang guesses so, which leaves it without masks
 * and gathers, and gives its items to the tail gang where it is wrong. */
#pragma once

#include "analysis/divergence.h"
#include "backend/cpu/item.h"

/* The first instruction, in the order that a gang runs them, that may follow a lasting effect. */
LLVMValueRef point_of_no_return(struct unit *unit, const struct item *item, const struct cfg *cfg);

/* The instructions at which a gang can still give up, and would rarely have to. */
struct map find_safe_guesses(struct unit *unit, const struct item *item,
                             const struct divergence *proved);
