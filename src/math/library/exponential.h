/* The core of every function that takes an exponential: e^x = 2^n e^r, with |r| <= ln(2) / 2. */
#pragma once

#include "math/library/coefficients.h"
#include "math/library/pair.h"

/* Beyond this, e^x has overflowed or vanished, while 2^n is still a product of two normals. */
#define EXP_LIMIT BY_PRECISION(160.0f, 1400.0)

/* The low bits of n + EXP_ROUNDER are the sum of those two normals' exponent fields. */
#define EXP_ROUNDER (ROUNDER + 2 * BIAS)

/* 2^n (1 + lead + tail) */
struct exponential {
    real rounded_n; /* n + EXP_ROUNDER */
    real lead, tail;
};

static inline real clamp_magnitude(real x, real limit) {
    return at_least(at_most(x, limit), -limit);
}

/* x * 2^n, which rounds only if it is subnormal. */
static inline real scale(real x, real rounded_n) {
    word first = to_bits(rounded_n) >> 1 << FRACTION_BITS;
    return x * from_bits(first) * from_bits((to_bits(rounded_n) << FRACTION_BITS) - first);
}

/* e^x 2^extra_n, to about one ulp, for |x| <= EXP_LIMIT. */
static inline real exp_times_power_of_two(real x, real extra_n) {
    real rounded_n = fma(x, LOG2_E.high, EXP_ROUNDER + extra_n);
    real n = rounded_n - (EXP_ROUNDER + extra_n);
    real r = fma(n, -LN_2.low, fma(n, -LN_2.high, x));
    return scale(fma(fma(POLYNOMIAL(r, EXP_TAIL), r, 1), r, 1), rounded_n);
}

/* For |x| <= EXP_LIMIT. The lead is exact. */
static inline struct exponential exp_in_parts(struct pair x) {
    real rounded_n = fma(x.high, LOG2_E.high, EXP_ROUNDER);
    real n = rounded_n - EXP_ROUNDER;
    real lead = fma(n, -LN_2.high, x.high);
    real low = fma(n, -LN_2.low, x.low);
    real r = lead + low;
    return (struct exponential){rounded_n, lead, fma(r * r, POLYNOMIAL(r, EXP_TAIL), low)};
}

/* For any x. It is off by under half an ulp before it rounds, so exact results come out exact. */
static inline real exp_of_pair(struct pair x) {
    struct exponential e = exp_in_parts((struct pair){clamp_magnitude(x.high, EXP_LIMIT),
                                                      choose(fabs(x.high) < EXP_LIMIT, x.low, 0)});
    struct pair sum = exact_sum(1, e.lead);
    return scale(sum.high + (sum.low + e.tail), e.rounded_n);
}

/* For |x| <= EXP_LIMIT / ln(2). */
static inline real exp2_in_range(real x) {
    real rounded_n = x + EXP_ROUNDER;
    real r = x - (rounded_n - EXP_ROUNDER);
    return scale(fma(POLYNOMIAL(r, EXP2_TAIL), r, 1), rounded_n);
}
