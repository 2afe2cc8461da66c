/* Counts the kinds of instruction that the vectorizer makes of a kernel, for each instruction set.
 * The device tests run the same kinds of kernel under each set for their values. */
#pragma once

#include "backend/cpu/compile.h"

#include <setjmp.h>
#include <stdarg.h>

#undef fail /* cmocka has its own */
#include <cmocka.h>

/* Every launch is SIDE by SIDE, with SIDE for each number and ample arrays. */
enum { SIDE = 64, ARRAY_LENGTH = 1 << 20 };

struct census {
    weft_kernel function;
    const struct cpu_target *target;
    bool wide_buffers, is_thorough;
    const char *counted; /* the function, if not the entry */
    struct code_header header;
    unsigned loads, stores; /* of whole vectors */
    unsigned streamed_stores;
    unsigned masked_loads, masked_stores, gathers, scatters;
    unsigned broadcast_loads;  /* of one float */
    unsigned mask_tests;       /* how a varying condition reaches a branch */
    unsigned lane_moves;       /* extractions of one lane */
    unsigned float_lanes;      /* in the widest arithmetic on floats */
    unsigned vector_divisions; /* of integers, which x86 would take apart */
    unsigned source_loops;     /* in what the back end is given */
    unsigned looped_source_loads;
    unsigned locked_operations;
    unsigned reductions; /* of a vector to its sum */
    unsigned own_calls;  /* of the functions that move tiles and load tables */
    unsigned packings;   /* of the lanes that are on, for a queue */
};

/* Fills in the counts, given the members before `header`. */
struct census take_census(struct census census);

/* In a test, whose state is the target. Further members may follow the kernel. */
#define CENSUS(...)                                                                                \
    take_census((struct census){.target = *target, .function = (weft_kernel)__VA_ARGS__})

static inline unsigned parts_in(const struct census *census) {
    return (unsigned)census->header.cell[0] / (census->target->register_bytes / 4);
}

#define FOR_SET(test, set, name) {#test "/" name, test, NULL, NULL, (void *)generic_target(set)}
#define FOR_EACH_SET(test)                                                                         \
    FOR_SET(test, ISA_SSE2, "sse2"), FOR_SET(test, ISA_AVX2, "avx2"),                              \
        FOR_SET(test, ISA_AVX512, "avx512")
