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

/* The binary digits of 2 / pi, after one word of zeros. */
static const word TWO_OVER_PI[] = {
#if REAL_BITS == 32
    0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
#else
    0,
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b6bab,
#endif
};

/* The top word of high:low << count, for a count below a word's width. */
static word shift_across(word high, word low, word count) {
    return high << count | low >> 1 >> (REAL_BITS - 1 - count);
}

static word multiply_high(word x, word y) {
#if REAL_BITS == 32
    return (word)((uint64_t)x * y >> 32);
#else
    word x_low = (uint32_t)x, y_low = (uint32_t)y;
    word middle = (x >> 32) * y_low + (x_low * y_low >> 32);
    word other_middle = x_low * (y >> 32) + (uint32_t)middle;
    return (x >> 32) * (y >> 32) + (middle >> 32) + (other_middle >> 32);
#endif
}

/* (high:low) / 2^(2 * REAL_BITS - 2) quadrants, which is less than one, in radians. */
static struct pair fraction_to_radians(word high, word low) {
    word zeros = (word)BY_PRECISION(__builtin_clz, __builtin_clzll)(high | 1);
    word quarter_pi = BY_PRECISION(0xc90fdaa2, 0xc90fdaa22168c235);
    word digits = multiply_high(shift_across(high, low, zeros), quarter_pi) >> 1;
    real unit = power_of_two(4 - REAL_BITS - (int)zeros);
    return exact_sum((real)(signed_word)(digits & ~(word)0xfff) * unit,
                     (real)(int)(digits & 0xfff) * unit);
}

/* Payne and Hanek's reduction, for a large `x`: it multiplies by just those three words of 2 / pi
 * that give the last two bits of the count of quadrants, and the fraction. */
static struct angle reduce_large(real x) {
    word bits = to_bits(at_least(fabs(x), LARGE_ANGLE)); /* in the table even where x is small */
    word significand = (bits & FRACTION_MASK) | (FRACTION_MASK + 1);
    uint32_t first_digit = (uint32_t)(bits >> FRACTION_BITS) - BIAS - FRACTION_BITS - 2 + REAL_BITS;
    const word *digits = TWO_OVER_PI + first_digit / REAL_BITS;
    word shift = first_digit % REAL_BITS;
    word top = shift_across(digits[0], digits[1], shift);
    word middle = shift_across(digits[1], digits[2], shift);
    word bottom = shift_across(digits[2], digits[3], shift);

    word low = significand * middle + multiply_high(significand, bottom);
    word carry = low < significand * middle;
    word high = significand * top + multiply_high(significand, middle) + carry;

    word quadrants = (high + (SIGN_BIT >> 2)) >> (REAL_BITS - 2);
    high -= quadrants << (REAL_BITS - 2);
    word negative = -(high >> (REAL_BITS - 1));
    struct pair rest = fraction_to_radians(high ^ negative, low ^ negative);
    word sign = negative ^ to_bits(x);
    return (struct angle){has_sign_bit(x) ? -quadrants : quadrants,
                          {flip_sign(rest.high, sign) + x * 0, flip_sign(rest.low, sign)}};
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
