/* Code for the steering values (passes/steering.h) that a hot kernel keeps being launched with.
 *
 * Each general variant has a specializer, which times a sample of its launches and has versions
 * with the stable values fixed compiled in the background, later thoroughly if the back end gains
 * from that. A list of those goes in the disk cache, so that the next process starts with them. */
#pragma once

#include "runtime/plan.h"

/* New ones for a general variant. As many again may come from the disk cache. */
enum { MAX_SPECIALIZATIONS = 8 };

/* Sets the plan's executable to the best that is at hand for its device, compiling the general
 * variant if there is none. Sets its specializer, unless the code leaves nothing to learn. */
weft_status choose_code(struct plan *plan);

/* These are for a plan that has a specializer. */

/* Whether its launch should be timed. Of short ones, few are. */
bool specializer_wants_time(const struct plan *plan);
/* Takes the time of the plan's launch, which may be a later piece of the user's. */
void specializer_note(const struct plan *plan, int64_t nanoseconds, bool is_new_launch);
/* Whether better code might be ready before that much work is done. */
bool specializer_may_overtake(const struct plan *plan, float work);

void specializers_free(struct kernel *kernel);
