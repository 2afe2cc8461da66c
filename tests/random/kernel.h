/* What a generated kernel is written against. Weft compiles plain C operators and subscripts. The
 * host compiler, which makes the reference, gets a definition for each case that C leaves
 * undefined: Java's answer, or a note that the item has faulted. */
#pragma once

#define WEFT_CUSTOM_HOST_IDS
#include "../device/short_types.h"
#include "layout.h"

#include <math.h>
#include <weft.h>

/* X(type, name, role) */
#define ARRAYS(X)                                                                                  \
    X(const i8, in_i8, INPUT)                                                                      \
    X(const u16, in_u16, INPUT)                                                                    \
    X(const i32, in_i32, INPUT)                                                                    \
    X(const i64, in_i64, INPUT)                                                                    \
    X(const f32, in_f32, INPUT)                                                                    \
    X(const f64, in_f64, INPUT)                                                                    \
    X(const i32, order, PERMUTATION)                                                               \
    X(u8, out_u8, OWN_CELLS)                                                                       \
    X(i16, out_i16, OWN_CELLS)                                                                     \
    X(i32, out_i32, OWN_CELLS)                                                                     \
    X(u64, out_u64, OWN_CELLS)                                                                     \
    X(f32, out_f32, OWN_CELLS)                                                                     \
    X(f64, out_f64, OWN_CELLS)                                                                     \
    X(u32, digest, PER_ITEM)                                                                       \
    X(i32, board, PER_ITEM)                                                                        \
    X(i32, single, COUNTERS)                                                                       \
    X(i32, counters_i32, COUNTERS)                                                                 \
    X(u64, counters_u64, COUNTERS)                                                                 \
    X(f32, sums, COUNTERS)

#define AS_PARAMETER(type, name, role) , type *name
#define AS_ARGUMENT(type, name, role) , name
#define PARAMETERS const i32 n, const i64 big, const f32 scale ARRAYS(AS_PARAMETER)
#define ARGUMENTS n, big, scale ARRAYS(AS_ARGUMENT)

struct random_kernel {
    int seed;
    weft_kernel function;
    int size[3], origin[3], group[3], passes;
};

/* Each generated file defines these. */
extern const struct random_kernel random_kernels[];
extern const int random_kernel_count;

#ifdef WEFT_KERNEL_PASS

#define SHARED WEFT_LOCAL
/* The compound literal keeps MIN / -1 from being a constant expression, which is refused. */
#define DIVIDE(T, a, b) ((T){a} / (T)(b))
#define REMAINDER(T, a, b) ((T){a} % (T)(b))
#define SHIFT_LEFT(T, a, b) ((T)(a) << (b))
#define SHIFT_RIGHT(T, a, b) ((T)(a) >> (b))
#define TRUNCATE(T, a) ((T)(a))
#define RISKY(array, length, index) (array)[(i32)(index)]

#else

#define SHARED extern
#define DIVIDE(T, a, b) reference_divide_##T((T)(a), (T)(b), false, __LINE__)
#define REMAINDER(T, a, b) reference_divide_##T((T)(a), (T)(b), true, __LINE__)
#define SHIFT_LEFT(T, a, b) ((T)((u64)(T)(a) << ((b) & (8 * sizeof(T) - 1))))
#define SHIFT_RIGHT(T, a, b) ((T)(a) >> ((b) & (8 * sizeof(T) - 1)))
#define TRUNCATE(T, a) reference_truncate_##T(a)
#define RISKY(array, length, index)                                                                \
    (*(__typeof__(&(array)[0]))reference_element(array, sizeof *(array), length, (i32)(index),     \
                                                 __LINE__))

#define DECLARE_REFERENCE_ARITHMETIC(T)                                                            \
    T reference_divide_##T(T a, T b, bool wants_remainder, int line);                              \
    T reference_truncate_##T(f64 value);
DECLARE_REFERENCE_ARITHMETIC(i32)
DECLARE_REFERENCE_ARITHMETIC(u32)
DECLARE_REFERENCE_ARITHMETIC(i64)
DECLARE_REFERENCE_ARITHMETIC(u64)

void *reference_element(const void *array, size_t size, int length, int index, int line);

#endif

SHARED i32 shared_i32[MAX_GROUP], shared_counters[COUNTER_CELLS];
SHARED f64 shared_f64[MAX_GROUP];
SHARED f32 shared_f32[MAX_GROUP];
SHARED u8 shared_u8[MAX_GROUP];

/* A value's contribution to a digest. All NaNs count as one. */
static inline u32 fold(u64 value) {
    return (u32)value + (u32)(value >> 32) * 5;
}

static inline u32 fold_float(f64 value) {
    union {
        f64 value;
        u64 bits;
    } number = {value};
    return value != value ? 1 : fold(number.bits);
}

static inline i32 lesser(i32 a, i32 b) {
    return a < b ? a : b;
}

static inline i32 clamp(i32 index, i32 length) {
    return index < 0 ? 0 : lesser(index, length - 1);
}

static inline i32 load_if_inside(const i32 *array, i32 length, i64 index) {
    return index >= 0 && index < length ? array[index] : 7;
}

static inline i32 product_or(i32 a, i32 b, i32 if_too_large) {
    i32 product;
    return __builtin_mul_overflow(a, b, &product) ? if_too_large : product;
}

static inline void add_by_retrying(i32 *cell, i32 amount) {
    i32 seen = weft_atomic_load(cell), expected;
    do {
        expected = seen;
        seen = weft_atomic_compare_exchange(cell, expected, expected + amount);
    } while (seen != expected);
}
