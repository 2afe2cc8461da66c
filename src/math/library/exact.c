/* The functions that round at most once, and so have one right answer. */
#include "math/library/real.h"

DEFINE(real, fma, real x, real y, real z) {
    return BUILTIN(fma)(x, y, z);
}

DEFINE(real, sqrt, real x) {
    return BUILTIN(sqrt)(x);
}

DEFINE(real, fabs, real x) {
    return BUILTIN(fabs)(x);
}

DEFINE(real, copysign, real magnitude, real sign) {
    return BUILTIN(copysign)(magnitude, sign);
}

DEFINE(real, signum, real x) {
    return choose(fabs(x) > 0, copysign(1, x), x);
}

/* ---- Rounding ---- */

DEFINE(real, floor, real x) {
    return BUILTIN(floor)(x);
}

DEFINE(real, ceil, real x) {
    return BUILTIN(ceil)(x);
}

DEFINE(real, trunc, real x) {
    return BUILTIN(trunc)(x);
}

DEFINE(real, roundeven, real x) {
    return BUILTIN(roundeven)(x);
}

DEFINE(real, rint, real x) {
    return roundeven(x);
}

DEFINE(real, nearbyint, real x) {
    return roundeven(x);
}

DEFINE(real, round, real x) {
    real just_under_half = from_bits(to_bits(HALF) - 1);
    return trunc(x + copysign(just_under_half, x));
}

DEFINE(real, round_half_up, real x) {
    real below = floor(x);
    return choose(x - below >= HALF, below + 1, below);
}

/* The library is compiled so that conversions saturate. */
DEFINE(int64_t, lround, real x) {
    return (int64_t)round(x);
}

DEFINE(int64_t, llround, real x) {
    return lround(x);
}

DEFINE(int64_t, lrint, real x) {
    return (int64_t)roundeven(x);
}

DEFINE(int64_t, llrint, real x) {
    return lrint(x);
}

DEFINE(real, modf_fraction, real x) {
    return copysign(choose(fabs(x) == INFINITY, 0, x - trunc(x)), x);
}

/* ---- Comparing ---- */

DEFINE(real, fmin, real x, real y) {
    return choose(is_nan(y), x, choose(x < y, x, y));
}

DEFINE(real, fmax, real x, real y) {
    return choose(is_nan(y), x, choose(x > y, x, y));
}

/* Each order of comparing yields its second operand on a tie or a NaN. Their union is then -0 if
 * either zero is, and a NaN if either number is. */
DEFINE(real, fminimum, real x, real y) {
    return from_bits(to_bits(at_most(x, y)) | to_bits(at_most(y, x)));
}

DEFINE(real, fmaximum, real x, real y) {
    real larger = from_bits(to_bits(at_least(x, y)) & to_bits(at_least(y, x)));
    return choose(__builtin_isunordered(x, y), NAN, larger);
}

DEFINE(real, fdim, real x, real y) {
    return choose(x <= y, 0, x - y);
}

/* ---- Neighbours ---- */

DEFINE(real, nextup, real x) {
    word bits = to_bits(choose(x == 0, 0, x));
    return choose(x < INFINITY, from_bits(x < 0 ? bits - 1 : bits + 1), x);
}

DEFINE(real, nextdown, real x) {
    return -nextup(-x);
}

static real step_towards(real x, bool up, bool down, real otherwise) {
    return choose(up, nextup(x), choose(down, nextdown(x), choose(is_nan(x), x, otherwise)));
}

DEFINE(real, nextafter, real x, real direction) {
    return step_towards(x, direction > x, direction < x, direction);
}

DEFINE(real, nextafter_double, real x, double direction) {
    return step_towards(x, direction > (double)x, direction < (double)x, (real)direction);
}

DEFINE(real, ulp, real x) {
    real binade = from_bits(to_bits(fabs(x)) & ~FRACTION_MASK);
    return choose(is_nan(x), x, at_least(binade, LEAST_NORMAL) * power_of_two(-FRACTION_BITS));
}

/* ---- Exponents ---- */

static bool has_factors(real x) {
    return (fabs(x) > 0) & (fabs(x) < INFINITY);
}

DEFINE(int, raw_exponent, real x) {
    return (int)(to_bits(fabs(x)) >> FRACTION_BITS) - BIAS;
}

DEFINE(real, frexp_fraction, real x) {
    return choose(has_factors(x), copysign(factor(fabs(x), HALF).fraction, x), x);
}

DEFINE(int, frexp_exponent, real x) {
    int exponent = factor(fabs(x), HALF).exponent;
    return has_factors(x) ? exponent : 0;
}

DEFINE(int, ilogb, real x) {
    int exponent = factor(fabs(x), 1).exponent;
    int special = fabs(x) == INFINITY ? INT32_MAX : INT32_MIN;
    return has_factors(x) ? exponent : special;
}

DEFINE(real, logb, real x) {
    real exponent = (real)factor(fabs(x), 1).exponent;
    return choose(has_factors(x), exponent, choose(x == 0, -INFINITY, fabs(x)));
}

#define CLAMP(x, low, high) __builtin_elementwise_min(__builtin_elementwise_max(x, low), high)

/* The largest step comes last, so that an earlier one rounds only if the result is zero. */
DEFINE(real, ldexp, real x, int exponent) {
    int last = CLAMP(exponent, 1 - BIAS, BIAS + 0);
    int rest = CLAMP(exponent - last, 2 - 2 * BIAS, 2 * BIAS);
    return x * power_of_two(rest >> 1) * power_of_two(rest - (rest >> 1)) * power_of_two(last);
}

DEFINE(real, scalbn, real x, int exponent) {
    return ldexp(x, exponent);
}

DEFINE(real, scalbln, real x, int64_t exponent) {
    return ldexp(x, (int)CLAMP(exponent, (int64_t)INT32_MIN, (int64_t)INT32_MAX));
}
