/* The launch that an explanation is of. Which checks are dropped depends on the range and the
 * arguments, so those that the user leaves open are made up: of ordinary sizes, with long arrays.
 */
#pragma once

#include "cli/explain/subject.h"
#include "runtime/plan.h"

struct sample {
    weft_range range;
    struct launch_request request;
    struct plan plan;
    const char *description;
    const char *steering; /* what becomes constant once the kernel is hot; may be null */
};

/* Plans it as the runtime plans any launch. */
weft_status plan_sample(struct invocation *invocation, const struct subject *subject,
                        struct sample *sample);

/* Refuses an --arg that names a parameter of none of the kernels. */
weft_status check_argument_names(struct invocation *invocation, subject_list subjects);
