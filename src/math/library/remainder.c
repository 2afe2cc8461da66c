/* Exact remainders, by long division whose digits are nearly as wide as a real's fraction. */
#include "math/library/real.h"

#define RADIX power_of_two(FRACTION_BITS)

struct division {
    real quotient, remainder;
};

/* For a quotient up to RADIX. Rounding can make it one too large, never too small. */
static struct division divide_once(real dividend, real divisor) {
    real quotient = trunc(dividend / divisor);
    real remainder = choose(dividend < divisor, dividend, fma(-quotient, divisor, dividend));
    bool too_large = remainder < 0;
    return (struct division){choose(too_large, quotient - 1, quotient),
                             choose(too_large, remainder + divisor, remainder)};
}

/* Takes magnitudes. The quotient is right modulo RADIX. */
static struct division divide(real dividend, real divisor) {
    if (RARELY((dividend > divisor * RADIX) & (divisor > 0) & (dividend < INFINITY))) {
        real place = divisor;
        do
            place *= RADIX;
        while (dividend > place * RADIX);
        do {
            dividend = divide_once(dividend, place).remainder;
            place /= RADIX;
        } while (place > divisor);
    }
    return divide_once(dividend, divisor);
}

static int low_bits(real quotient) {
    return (int)(to_bits(quotient + RADIX) & 7);
}

static struct division divide_to_nearest(real x, real y) {
    struct division down = divide(fabs(x), fabs(y));
    real shortfall = fabs(y) - down.remainder;
    bool is_odd = low_bits(down.quotient) & 1;
    bool up = (shortfall < down.remainder) | ((shortfall == down.remainder) & is_odd);
    return (struct division){choose(up, down.quotient + 1, down.quotient),
                             choose(up, -shortfall, down.remainder)};
}

DEFINE(real, fmod, real x, real y) {
    return copysign(divide(fabs(x), fabs(y)).remainder, x);
}

DEFINE(real, remainder, real x, real y) {
    return flip_sign(divide_to_nearest(x, y).remainder, to_bits(x));
}

DEFINE(int, remquo_quotient, real x, real y) {
    struct division division = divide_to_nearest(x, y);
    int bits = low_bits(division.quotient);
    int quotient = has_sign_bit(x) != has_sign_bit(y) ? -bits : bits;
    return is_nan(division.remainder) ? 0 : quotient;
}
