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

/* Whether instructions carry their source lines, as ir/lines.h has them. */
enum line_keeping { WITHOUT_LINES, WITH_LINES };

/* The flags that clang must be given last, ending with null. */
extern const char *const BITCODE_FLAGS[];

typedef LIST(struct place) place_list;

/* Where clang has folded a division that overflows. The bitcode was compiled with OVERFLOW_FLAGS.
 */
extern const char *const OVERFLOW_FLAGS[];
weft_status find_folded_divisions(struct unit *unit, struct bytes bitcode, place_list *places);

/* The results last as long as the unit. A failure that is the source's fault fills `refusal`. */
weft_status translate_kernels(struct unit *unit, struct bytes bitcode, enum line_keeping lines,
                              kernel_list *kernels, struct refusal *refusal);
