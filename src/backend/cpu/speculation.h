/* Away from the edges of an image or the end of a row, every lane takes the same side of a bounds
 * test and no index is clamped or wraps. The main gang guesses so, which leaves it without masks
 * and gathers, and gives its items to the tail gang where it is wrong. */
#pragma once

#include "analysis/divergence.h"
#include "backend/cpu/item/item.h"

/* The instructions at which a gang has done nothing yet that its items could not do again. */
struct map find_early_instructions(struct unit *unit, const struct item *item,
                                   const struct divergence *divergence);

/* The instructions among those at which a gang would rarely have to give up, if it `can_give_up`,
 * and the tests of item/common_rounds.h, at which it need not. */
struct map find_safe_guesses(struct unit *unit, const struct item *item,
                             const struct divergence *proved, bool can_give_up);
