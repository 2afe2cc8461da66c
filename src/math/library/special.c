/* The error functions and the gamma function. */
#include "math/library/exponential.h"

/* From these on, erf is 1 and erfc is 0. */
#define ERF_END BY_PRECISION(4.0f, 6.0)
#define ERFC_END BY_PRECISION(10.25f, 27.5)

/* Beyond this on either side, gamma has overflowed or vanished. It is even. */
#define GAMMA_END BY_PRECISION(44.0f, 190.0)

DEFINE(real, erf, real x) {
    real a = at_most(fabs(x), ERF_END);
    real near_zero = fma(a, POLYNOMIAL(a * a, ERF_TAIL), a);
    real complement = exp2_in_range(POLYNOMIAL(a - 1, ERF_EXPONENT));
    return copysign(choose(a < 1, near_zero, 1 - complement), x);
}

DEFINE(real, erfc, real x) {
    real a = at_most(fabs(x), ERFC_END);
    /* One division serves for both q and 1 / (1 + 2 a), whose error is then taken back. */
    real divisor = fma(2, a, 1), shared = 1 / (divisor * (a + 3));
    real q = a * divisor * shared, inverse = (a + 3) * shared;
    real inverse_error = fma(-2 * a, inverse, 1) - inverse;
    real tail = q * POLYNOMIAL(q - HALF, ERFC_TAIL);
    real factor = fma(inverse, fma(inverse_error, tail, inverse_error) + tail, inverse);

    struct exponential e = exp_in_parts(exact_product(-a, a));
    real result = scale(fma(factor, e.lead + e.tail, factor), e.rounded_n);
    return choose(x < 0, 2 - result, choose(x == 0, 1, result));
}

/* gamma(1 + f), for |f| <= 1/2, times or over a product of exact factors. That takes up to
 * GAMMA_END steps, but keeps factorials exact and the error flat. */
DEFINE(real, tgamma, real x) {
    real n = roundeven(x), f = x - n;
    real parity = choose(is_odd_integer(n), 1, 0); /* gives the sign of a zero */
    n = clamp_magnitude(n, GAMMA_END + parity);
    real headroom = choose(fabs(x) > 8, power_of_two(-BIAS / 2), 1);
    real first = choose(n > 0, 1, n), last = choose(n > 0, n - 1, 0);
    struct pair product = {headroom, 0};
    for (real i = first; i <= last; i++) /* NOLINT(*FloatLoopCounter): small integers are exact */
        product = pair_times(product, f + i);

    real tail = f * POLYNOMIAL(f, GAMMA_TAIL); /* 1 / gamma(1 + f) - 1 */
    product = exact_sum(product.high, product.low);
    real rising = fma(product.high, -tail / (1 + tail), product.low) + product.high;
    real falling = 1 / (product.high + fma(product.high, tail, product.low)) * headroom;
    real result = choose(n > 0, rising / headroom, choose(f == 0, NAN, falling));
    return choose(x == 0, 1 / x, choose(x == INFINITY, x, result));
}
