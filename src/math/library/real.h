/* The math library is written once, over `real`, and compiled to bitcode as float and as double.
 *
 * Its code is inlined into kernels and then runs across vector lanes, where a table read is a
 * gather and a branch is a test of every lane. So it computes both sides and chooses, and branches
 * only around rare, long paths. It uses only operations that IEEE 754 rounds exactly, which is why
 * every device gives the same bits, and never lets a NaN's sign or payload reach a number. */
#pragma once

#include "base/numbers.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if REAL_BITS == 32
typedef float real;
typedef uint32_t word;
typedef int32_t signed_word;
#define BY_PRECISION(for_float, for_double) for_float
#else
typedef double real;
typedef uint64_t word;
typedef int64_t signed_word;
#define BY_PRECISION(for_float, for_double) for_double
#endif

/* Declares a function of src/ir/math.h. DEFINE also starts its definition. */
#define DECLARE(type, name, ...)                                                                   \
    type name(__VA_ARGS__) __asm__("weft.math." #name BY_PRECISION("f", ""))
#define DEFINE(type, name, ...)                                                                    \
    DECLARE(type, name, __VA_ARGS__);                                                              \
    type name(__VA_ARGS__)

#define BUILTIN(name) BY_PRECISION(__builtin_##name##f, __builtin_##name)
#define RARELY(condition) __builtin_expect(condition, false)

enum { FRACTION_BITS = BY_PRECISION(23, 52), BIAS = BY_PRECISION(127, 1023) };

#define SIGN_BIT ((word)1 << (REAL_BITS - 1))
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)
#define INFINITY BUILTIN(inf)()
#define NAN BUILTIN(nan)("")
#define LEAST_NORMAL BY_PRECISION(0x1p-126f, 0x1p-1022)
#define HALF ((real)0.5)

/* Adding this rounds a small number to an integer, which appears in the sum's low bits. */
#define ROUNDER BY_PRECISION(0x1.8p23f, 0x1.8p52)

DECLARE(real, fma, real x, real y, real z);
DECLARE(real, sqrt, real x);
DECLARE(real, fabs, real x);
DECLARE(real, copysign, real magnitude, real sign);
DECLARE(real, trunc, real x);
DECLARE(real, roundeven, real x);

static inline word to_bits(real x) {
    return __builtin_bit_cast(word, x);
}

static inline real from_bits(word bits) {
    return __builtin_bit_cast(real, bits);
}

/* Unlike ?:, this evaluates both sides first, and so becomes a select. */
static inline real choose(bool condition, real if_true, real if_false) {
    return condition ? if_true : if_false;
}

static inline bool is_nan(real x) {
    return __builtin_isunordered(x, x);
}

static inline bool is_integer(real x) {
    return trunc(x) == x;
}

static inline bool is_odd_integer(real x) {
    return is_integer(x) & !is_integer(x * HALF);
}

static inline bool has_sign_bit(real x) {
    return (signed_word)to_bits(x) < 0;
}

/* Negates `x` if the top bit of `sign` is set. */
static inline real flip_sign(real x, word sign) {
    return from_bits(to_bits(x) ^ (sign & SIGN_BIT));
}

/* These keep a NaN `x`. */
static inline real at_most(real x, real limit) {
    return choose(limit < x, limit, x);
}

static inline real at_least(real x, real limit) {
    return choose(limit > x, limit, x);
}

/* For the exponent of a normal number. */
static inline real power_of_two(int exponent) {
    return from_bits((word)(exponent + BIAS) << FRACTION_BITS);
}

/* |x| = fraction * 2^exponent, for a finite `x` other than zero. */
struct factors {
    real fraction;
    int exponent;
};

/* The fraction is from `least`, which is at most 1, up to twice that. `x` is positive. */
static inline struct factors factor(real x, real least) {
    bool subnormal = x < LEAST_NORMAL;
    word bits = to_bits(choose(subnormal, x * power_of_two(FRACTION_BITS), x));
    word excess = bits - to_bits(least);
    int exponent = (int32_t)(excess >> (REAL_BITS - 32)) >> (FRACTION_BITS % 32);
    return (struct factors){from_bits(bits - (excess & ~FRACTION_MASK)),
                            exponent - (subnormal ? FRACTION_BITS : 0)};
}

static inline real horner(real x, const real *coefficients, int count) {
    real sum = coefficients[count - 1];
#pragma clang loop unroll(full)
    for (int i = count - 2; i >= 0; i--)
        sum = fma(sum, x, coefficients[i]);
    return sum;
}

#define POLYNOMIAL(x, coefficients) horner(x, coefficients, COUNT_OF(coefficients))
