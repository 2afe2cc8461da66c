/* Cases that compare a kernel with the same statements in a loop, on arrays that touch a page which
 * may not be read. */
#pragma once

#include "guarded.h"

#include <stdlib.h>

static inline struct guarded noise(size_t size, enum guarded_end end) {
    struct guarded memory = guarded_create(size, end);
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)memory.data)[i] = (unsigned char)(i * i / 7 + i * 31);
    return memory;
}

/* The statements have `i`, `n`, `in` with n * STEP elements and `out` with as many. The host runs
 * them too, for the expected result. */
#define CASE(name, type, STEP, ...)                                                                \
    static void name##_item(int i, int n, const type *in, type *out) {                             \
        (void)n;                                                                                   \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    WEFT_KERNEL void name##_kernel(int n, const type *in, type *out) {                             \
        name##_item(weft_global_id(0), n, in, out);                                                \
    }                                                                                              \
    TEST(name) {                                                                                   \
        static const int SIZES[] = {1, 15, 64, 203};                                               \
        for (int run = 0; run < 2 * COUNT(SIZES); run++) {                                         \
            int n = SIZES[run / 2], count = n * (STEP);                                            \
            struct guarded in = noise(count * sizeof(type), run % 2);                              \
            struct guarded out = noise(in.size, run % 2), expected = noise(in.size, run % 2);      \
            for (int i = 0; i < n; i++)                                                            \
                name##_item(i, n, in.data, expected.data);                                         \
            assert_runs(name##_kernel, weft_range(n), n, weft_array((type *)in.data, count),       \
                        weft_array((type *)out.data, count));                                      \
            assert_memory_equal(out.data, expected.data, out.size);                                \
            guarded_free(in);                                                                      \
            guarded_free(out);                                                                     \
            guarded_free(expected);                                                                \
        }                                                                                          \
    }
