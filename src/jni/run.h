/* Launches a binding that has its values, and says what Java may learn from that. */
#pragma once

#include "jni/binding.h"

/* Bits, as in the Java class Native. */
enum outcome {
    /* Facts of the program. */
    HAS_PROGRAM = 1,
    IS_LIKE_BYTECODE = 1 << 1,
    HAS_ASSUMPTIONS = 1 << 2, /* so another may be needed when the objects change */
    HAS_LOOPS = 1 << 3,

    RAN_ON_CPU = 1 << 4,
    KEEPS_COPIES = 1 << 5, /* it has left some array's contents in the engine's memory */
    DECLINED = 1 << 6,     /* nothing has run: see loan_is_unsafe */
};

enum { OUTCOME_BITS = 7 };

/* None until it has a kernel. */
unsigned program_facts(const struct program *program);

/* Clears the range's groups if the kernel has no use for them, since they need not then be valid.
 * A fault leaves its exception pending. */
weft_status run_binding(struct binding *binding, weft_range *range, struct device *device,
                        bool may_decline, unsigned *outcome);
