/* A tally is a buffer that a kernel touches only by one kind of integer atomic whose result it
 * ignores, such as a histogram. A thread or a block can work on a copy of its own, and fold that
 * into the buffer when it is done. */
#pragma once

#include "ir/builtins.h"
#include "passes/pipeline.h"

enum { MAX_TALLIES = 6 };

struct tallies {
    uint32_t count;
    struct tally {
        uint32_t parameter, slot;
        uint32_t element_size; /* the parameter's */
        uint32_t cell_size;    /* what the atomic works on: 4 or 8 */
        enum atomic_operation operation;
    } items[MAX_TALLIES];
};

/* The function's first parameters are the kernel's slots. */
struct tallies find_tallies(struct unit *unit, const struct prepared_kernel *kernel,
                            const struct variant *variant, LLVMValueRef function);

/* Whether the order of these operations cannot show, so that they may be combined. */
bool atomic_combines(LLVMValueRef call);
/* The operand that changes nothing. */
int64_t atomic_identity(enum atomic_operation operation, uint64_t cell_size);
