/* The counter of a loop such as `for (k = start; k < end; k += step)`, tested at its latch. */
#pragma once

#include "analysis/cfg.h"

/* The comparison may be signed, unsigned or for inequality. While the counter and the end are not
 * negative and nothing wraps, those are the same. */
struct loop_counter {
    LLVMValueRef phi;        /* an i32 or i64 */
    LLVMValueRef start, end; /* from outside the loop */
    int64_t step;            /* positive, and small */
    bool includes_end;
};

bool find_loop_counter(const struct unit *unit, const struct cfg *cfg, const struct loop *loop,
                       struct loop_counter *counter);
