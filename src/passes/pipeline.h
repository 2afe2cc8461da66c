/* The steps between a front end and a back end. They know neither the language nor the target. */
#pragma once

#include "ir/image.h"
#include "ir/unit.h"
#include "passes/footprint/footprint.h"
#include "passes/loop_survey.h"
#include "passes/steering.h"

enum { MAX_STORE_UNIT = 8 };

struct kernel_traits {
    bool uses_groups; /* it has a barrier, or asks for a local or group id, size or count */
    bool has_barriers;
    bool orders_atomics; /* it uses some atomic's result, so atomics acquire and release */
    bool has_fast_math;  /* so other code for it could give other results */
    struct loop_survey loops;
    bool spins;                                /* a loop's way out depends on an atomic's result */
    uint64_t read[BITS_WORDS(MAX_PARAMETERS)]; /* buffers that it may read */
    uint64_t written[BITS_WORDS(MAX_PARAMETERS)]; /* or write */
    uint64_t atomic[BITS_WORDS(MAX_PARAMETERS)];  /* or use an atomic on */
    /* For each written buffer, a power of two that divides every store's size and address. */
    uint8_t store_unit[MAX_PARAMETERS];
};

/* A kernel that is verified, simplified and analysed. It does not change after this. */
struct prepared_kernel {
    const struct kernel_image *image; /* borrowed */
    struct kernel_traits traits;
    struct steering steering;
    struct footprint *footprint;
    struct bytes bitcode;
};

weft_status prepare_kernel(const struct kernel_image *image, struct prepared_kernel *kernel);
void prepared_kernel_release(struct prepared_kernel *kernel);

/* Loads the kernel into an empty unit as the variant's IR, verified for a back end: proved checks
 * are gone, group sizes and fixed values are constants, math is inlined, and accesses say what they
 * may alias. */
weft_status specialize_kernel(struct unit *unit, const struct prepared_kernel *kernel,
                              const struct variant *variant);
