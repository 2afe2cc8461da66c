/* Compares a piece of C in a kernel with the same piece on the host. */
#pragma once

#include "harness.h"

enum { ITEMS = 37, INPUTS = 64 };

static inline void fill_inputs(int *in) {
    for (int i = 0; i < INPUTS; i++)
        in[i] = (i * 7919 + 13) % 1009 - 300;
}

/* Opens a function of the item `i` and the array `in`, and makes a test of the same name. */
#define SAME_AS_HOST(name)                                                                         \
    static double name##_of(int i, const int *in);                                                 \
    static WEFT_KERNEL void name##_kernel(const int *in, double *out) {                            \
        out[weft_global_id(0)] = name##_of(weft_global_id(0), in);                                 \
    }                                                                                              \
    TEST(name) {                                                                                   \
        int in[INPUTS];                                                                            \
        double out[ITEMS];                                                                         \
        fill_inputs(in);                                                                           \
        assert_runs(name##_kernel, weft_range(ITEMS), weft_constant(in, INPUTS), WHOLE(out));      \
        assert_each(i, ITEMS, out[i], name##_of(i, in));                                           \
    }                                                                                              \
    static double name##_of(int i, const int *in)
