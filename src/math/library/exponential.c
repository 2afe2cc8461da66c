/* Exponentials and hyperbolic functions. */
#include "math/library/exponential.h"

DEFINE(real, exp, real x) {
    return exp_times_power_of_two(clamp_magnitude(x, EXP_LIMIT), 0);
}

DEFINE(real, exp2, real x) {
    return exp2_in_range(clamp_magnitude(x, EXP_LIMIT * LOG2_E.high));
}

DEFINE(real, exp10, real x) {
    return exp_of_pair(pair_times(LN_10, x));
}

DEFINE(real, expm1, real x) {
    /* Below the lower limit the result is -1. Above the upper one, 2^n would overflow. */
    real lower = -(FRACTION_BITS + 3) * LN_2.high, upper = (BIAS + 1) * LN_2.high + (real)0.25;
    struct exponential e = exp_in_parts((struct pair){at_least(at_most(x, upper), lower), 0});
    real half_power = from_bits((to_bits(e.rounded_n) - BIAS - 1) << FRACTION_BITS);
    real half = fma(half_power, e.tail, fma(half_power, e.lead, half_power - HALF));
    return choose(fabs(x) < power_of_two(-FRACTION_BITS - 2), x, 2 * half);
}

static real half_exp_of_magnitude(real x) {
    return exp_times_power_of_two(at_most(fabs(x), EXP_LIMIT), -1);
}

DEFINE(real, cosh, real x) {
    real half = half_exp_of_magnitude(x);
    return half + (real)0.25 / half;
}

DEFINE(real, sinh, real x) {
    real a = fabs(x), square = x * x, half = half_exp_of_magnitude(x);
    real near_zero = fma(a * square, POLYNOMIAL(square, SINH_TAIL), a);
    return copysign(choose(a < 1, near_zero, half - (real)0.25 / half), x);
}

DEFINE(real, tanh, real x) {
    real a = fabs(x), square = x * x;
    real near_zero = fma(a * square, POLYNOMIAL(square, TANH_TAIL), a);
    real half = exp_times_power_of_two(at_most(2 * a, FRACTION_BITS), -1);
    return copysign(choose(a < (real)0.625, near_zero, 1 - 1 / (half + HALF)), x);
}
