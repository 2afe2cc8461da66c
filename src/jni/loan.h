/* Lends a launch the arrays of a binding.
 *
 * They are pinned, which holds up the garbage collector until the engine next lets go of them, and
 * that is only between work items. So a launch whose items may be long, or turn out to be, is lent
 * copies instead. So is a long one that has very many rows to pin again and again, and every launch
 * on a JVM that would make copies of its own, and store them over what other launches have written.
 *
 * An AtomicInteger is always a copy, so a kernel could draw the same number from it as another
 * thread. Where that may happen the launch is *tentative*: it is lent copies, and they are dropped
 * if the atomic turns out to have changed.
 */
#pragma once

#include "jni/binding.h"

/* Whether its items may be long, and share an array with other threads through atomics, so that it
 * has to stay pinned. It says so only where they would not fill vector lanes anyway. */
bool loan_is_unsafe(const struct binding *binding, const weft_range *range);

/* As launch_run, with the request's access replaced. One that has been undone fails with
 * WEFT_ERROR_RANGE. */
weft_status launch_with_loan(struct binding *binding, struct launch_request request,
                             struct kernel_fault *fault);
