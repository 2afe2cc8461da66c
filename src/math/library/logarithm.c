/* Logarithms, powers and roots. x = 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). */
#include "math/library/exponential.h"

#define SQRT_HALF ((real)0.70710678118654752)

struct logarithm {
    real k;
    struct pair of_fraction; /* log(1 + f), as f and the rest */
};

static real log1p_tail(real f) {
#if REAL_BITS == 32
    return f * f * POLYNOMIAL(f, LOG_TAIL);
#else
    /* log(1 + f) = 2 atanh(s), and 2 s = f - s f. The division saves fourteen terms. */
    real s = f / (2 + f), square = s * s;
    return s * fma(2 * square, POLYNOMIAL(square, ATANH_TAIL), -f);
#endif
}

static struct logarithm log_in_parts(real x) {
    struct factors factors = factor(x, SQRT_HALF);
    real f = factors.fraction - 1;
    return (struct logarithm){(real)factors.exponent, {f, log1p_tail(f)}};
}

/* Replaces a logarithm that means nothing unless `x` is positive and finite. */
static real with_special_cases(real logarithm, real x) {
    return choose(x > 0, choose(x < INFINITY, logarithm, x), choose(x == 0, -INFINITY, NAN));
}

DEFINE(real, log, real x) {
    struct logarithm l = log_in_parts(x);
    return with_special_cases(fma(l.k, LN_2.high, l.of_fraction.high + l.of_fraction.low), x);
}

DEFINE(real, log2, real x) {
    struct logarithm l = log_in_parts(x);
    return with_special_cases(l.k + rounded_product(LOG2_E, l.of_fraction), x);
}

DEFINE(real, log10, real x) {
    struct logarithm l = log_in_parts(x);
    real rest = fma(l.k, LOG10_2.low, rounded_product(LOG10_E, l.of_fraction));
    return with_special_cases(fma(l.k, LOG10_2.high, rest), x);
}

DEFINE(real, log1p, real x) {
    real sum = 1 + x;
    struct logarithm l = log_in_parts(sum);
    real lost = (x - (sum - 1)) / sum;
    real logarithm = fma(l.k, LN_2.high, l.of_fraction.high + (l.of_fraction.low + lost));
    return copysign(with_special_cases(logarithm, sum), x);
}

/* log(1 + f) / 2 = atanh(s) = s + s^3 / 3 + ..., with ten bits more than a real holds. */
static struct pair half_log1p(real f) {
    struct pair divisor = exact_sum(2, f);
    real inverse = 1 / divisor.high, s = f * inverse;
    real s_low = fma(-s, divisor.low, fma(-s, divisor.high, f)) * inverse;

    struct pair square = exact_product(s, s);
    struct pair series =
        exact_sum(THIRD.high, square.high * POLYNOMIAL(square.high, ATANH_FINE_TAIL));
    series.low += THIRD.low;
    struct pair tail = pair_product(pair_times(square, s), series);
    struct pair sum = exact_sum(s, tail.high);
    real slope = fma(square.high, square.high, square.high); /* of the tail, at s */
    return (struct pair){sum.high, sum.low + (fma(s_low, slope, s_low) + tail.low)};
}

/* For an `x` that is not negative. */
static real pow_of_magnitude(real x, real y) {
    /* The commonest exponents. Where one is a constant, the rest folds away. */
    if ((y == 2) | (y == 3) | (y == HALF) | (y == 3 * HALF))
        return choose(y > 2, x, 1) * choose(y > 1, x, 1) * choose(y >= 2, x, sqrt(x));

    struct factors factors = factor(x, SQRT_HALF);
    struct pair of_fraction = half_log1p(factors.fraction - 1);
    struct pair of_power = pair_times(LN_2, (real)factors.exponent);
    struct pair sum = exact_sum(of_power.high, 2 * of_fraction.high);
    struct pair logarithm = {with_special_cases(sum.high, x),
                             sum.low + fma(2, of_fraction.low, of_power.low)};
    return exp_of_pair(pair_times(logarithm, y));
}

/* The special cases fall out of 0 * infinity = NaN, in y * log|x|. */
DEFINE(real, pow_indeterminate, real x, real y) {
    real magnitude = pow_of_magnitude(fabs(x), y);
    real result = choose(is_odd_integer(y), copysign(magnitude, x), magnitude);
    result = choose(!is_integer(y) & (x < 0) & (x > -INFINITY), NAN, result);
    return choose(y == 0, 1, result);
}

DEFINE(real, pow, real x, real y) {
    bool is_one = (x == 1) | ((x == -1) & (fabs(y) == INFINITY));
    return choose(is_one, 1, pow_indeterminate(x, y));
}

DEFINE(real, rsqrt, real x) {
    return 1 / sqrt(x);
}

DEFINE(real, hypot, real x, real y) {
    real a = at_least(fabs(x), fabs(y)), b = at_most(fabs(y), fabs(x));
    /* Scaling keeps the larger square, and any that matters beside it, a normal number. */
    real far = power_of_two(BIAS / 3), big = power_of_two(BIAS * 3 / 4), small = 1 / big;
    real scaling = choose(a > far, small, choose(a < 1 / far, big, 1));
    real unscaling = choose(a > far, big, choose(a < 1 / far, small, 1));
    real length = sqrt(fma(a * scaling, a * scaling, (b * scaling) * (b * scaling))) * unscaling;
    return choose((fabs(x) == INFINITY) | (fabs(y) == INFINITY), INFINITY, length);
}
