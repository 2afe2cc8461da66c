/* Sine, cosine and tangent. An angle is cut into whole quadrants and a rest of up to pi / 4. */
#include "math/library/coefficients.h"
#include "math/library/pair.h"

/* What is left of pi / 2 after HALF_PI, and the largest angle for which the three parts do. */
#define HALF_PI_LOWEST BY_PRECISION(-0x1.ee59dap-50f, -0x1.f1976b7ed8fbcp-110)
#define LARGE_ANGLE BY_PRECISION(0x1p18f, 0x1p40)

struct angle {
    word quadrants; /* only the low two bits count */
    struct pair rest;
};

/* A count of quadrants, modulo 4, whose fraction is at most a half. */
struct quadrants {
    real whole;
    struct pair fraction;
};

static struct quadrants add_quadrants(struct quadrants count, real more) {
    more = fma(roundeven(more / 4), -4, more);
    struct pair sum = unordered_exact_sum(count.fraction.high, more);
    real whole = roundeven(sum.high);
    return (struct quadrants){count.whole + whole,
                              exact_sum(sum.high - whole, sum.low + count.fraction.low)};
}

/* Multiplies by one part of 2 / pi after another. The large products add exactly, so whatever
 * cancels has done so before anything rounds. Every call inlines this, so it is kept short rather
 * than quick; and all lanes read the same part, which needs no gather. */
static struct angle reduce_large(real x) {
    x *= power_of_two(-TWO_OVER_PI_SCALE);
    struct quadrants count = {ROUNDER, {0, 0}};
#pragma nounroll
    for (size_t i = 0; i < COUNT_OF(TWO_OVER_PI); i++) {
        struct pair product = exact_product(x, TWO_OVER_PI[i]);
        count = add_quadrants(add_quadrants(count, product.high), product.low);
    }
    struct pair rest = pair_product(HALF_PI, count.fraction);
    return (struct angle){to_bits(count.whole), exact_sum(rest.high, rest.low)};
}

/* The rest's low part is zero unless `precisely` is set. */
static struct angle reduce(real x, bool precisely) {
    real rounded_n = fma(x, 2 * OVER_PI.high, ROUNDER), n = rounded_n - ROUNDER;
    real lead = fma(n, -HALF_PI.high, x);
    struct pair rest = {fma(n, -HALF_PI_LOWEST, fma(n, -HALF_PI.low, lead)), 0};
    if (precisely) {
        struct pair next = pair_times((struct pair){-HALF_PI.low, -HALF_PI_LOWEST}, n);
        rest = exact_sum(lead, next.high);
        rest = exact_sum(rest.high, rest.low + next.low);
    }
    if (RARELY(fabs(x) > LARGE_ANGLE))
        return reduce_large(x);
    return (struct angle){to_bits(rounded_n), rest};
}

/* For `x` in half turns. */
static struct angle reduce_half_turns(real x) {
    real within_turn = fma(roundeven(x * HALF), -2, x);
    real rounded_n = fma(within_turn, 2, ROUNDER);
    real rest = fma(within_turn, 2, ROUNDER - rounded_n);
    return (struct angle){to_bits(rounded_n), pair_times(HALF_PI, rest)};
}

static real sine(struct angle angle) {
    real r = angle.rest.high, square = r * r;
    real odd = fma(r * square, POLYNOMIAL(square, SIN_TAIL), r);
    real even = fma(square, POLYNOMIAL(square, COS_TAIL), 1);
    return flip_sign(choose(angle.quadrants & 1, even, odd), angle.quadrants << (REAL_BITS - 2));
}

static real cosine(struct angle angle) {
    angle.quadrants++;
    return sine(angle);
}

static real tangent(struct angle angle) {
    real r = angle.rest.high, square = r * r;
    real tail =
        fma(r * square, POLYNOMIAL(square, TAN_TAIL), fma(angle.rest.low, square, angle.rest.low));
    struct pair t = exact_sum(r, tail);
    real q = -1 / t.high;
    real negated_cotangent = fma(q, fma(q, t.low, fma(q, t.high, 1)), q);
    return choose(angle.quadrants & 1, negated_cotangent, t.high);
}

DEFINE(real, sin, real x) {
    return choose(x == 0, x, sine(reduce(x, false)));
}

DEFINE(real, cos, real x) {
    return cosine(reduce(x, false));
}

DEFINE(real, tan, real x) {
    return choose(x == 0, x, tangent(reduce(x, true)));
}

static struct angle with_rounded_rest(struct angle angle) {
    angle.rest.high += angle.rest.low;
    return angle;
}

DEFINE(real, sinpi, real x) {
    real result = sine(with_rounded_rest(reduce_half_turns(x)));
    return choose(result == 0, copysign(0, x), result);
}

DEFINE(real, cospi, real x) {
    return cosine(with_rounded_rest(reduce_half_turns(x))) + 0; /* a zero is positive */
}

/* Its zeros and poles take their signs from sinpi / cospi. */
DEFINE(real, tanpi, real x) {
    struct angle angle = reduce_half_turns(x);
    real on_axis = choose(angle.quadrants & 1, INFINITY, copysign(0, x));
    return choose(angle.rest.high == 0, flip_sign(on_axis, angle.quadrants << (REAL_BITS - 2)),
                  tangent(angle));
}
