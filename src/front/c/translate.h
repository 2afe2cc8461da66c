/* The C front end: from clang's unoptimized bitcode for a source file to an image of each kernel.
 */
#pragma once

#include "ir/unit.h"

/* Line and column count from 1, and are 0 where unknown. */
struct place {
    const char *file, *function;
    unsigned line, column;
};

/* Why a kernel cannot be translated. */
struct refusal {
    const char *kernel;
    struct place place;
    const char *problem; /* null if nothing was refused */
    const char *way_out;
    bool blames_folding; /* clang has folded undefined arithmetic on constants, and lost it */
};

struct translated_kernel {
    const char *symbol; /* of the host's function */
    struct bytes image; /* encoded */
};

typedef LIST(struct translated_kernel) kernel_list;

/* The flags that clang must be given last, ending with null. */
extern const char *const BITCODE_FLAGS[];

/* The results last as long as the unit. A failure that is the source's fault fills `refusal`. */
weft_status translate_kernels(struct unit *unit, struct bytes bitcode, kernel_list *kernels,
                              struct refusal *refusal);
