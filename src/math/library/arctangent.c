/* Arctangents: the angle from the nearest axis has a tangent of at most 1. */
#include "math/library/coefficients.h"
#include "math/library/pair.h"

/* The magnitude of an angle is `quadrants` right angles plus `offset` radians. */
struct bearing {
    real quadrants;
    struct pair offset;
};

static struct bearing from_axis(real quadrants, real tangent) {
    real square = tangent * tangent;
    return (struct bearing){quadrants, {tangent, tangent * square * POLYNOMIAL(square, ATAN_TAIL)}};
}

static struct bearing bearing_of_slope(real slope) {
    real a = fabs(slope);
    return from_axis(choose(a > 1, 1, 0), choose(a > 1, -1 / a, a));
}

static struct bearing bearing_of_point(real y, real x) {
    real rise = fabs(y), run = fabs(x);
    bool steep = rise > run, leftward = has_sign_bit(x);
    real tangent = choose(steep, run, rise) / choose(steep, rise, run);
    tangent = choose(rise == run, choose(run == 0, 0, 1), tangent); /* zeros and infinities */
    return from_axis(choose(steep, 1, choose(leftward, 2, 0)),
                     choose(steep != leftward, -tangent, tangent));
}

static real in_radians(struct bearing bearing) {
    real offset = bearing.offset.high + fma(bearing.quadrants, HALF_PI.low, bearing.offset.low);
    return fma(bearing.quadrants, HALF_PI.high, offset);
}

static real in_half_turns(struct bearing bearing) {
    return fma(bearing.quadrants, HALF, rounded_product(OVER_PI, bearing.offset));
}

DEFINE(real, atan, real x) {
    return copysign(in_radians(bearing_of_slope(x)), x);
}

DEFINE(real, atanpi, real x) {
    return copysign(in_half_turns(bearing_of_slope(x)), x);
}

DEFINE(real, atan2, real y, real x) {
    return copysign(in_radians(bearing_of_point(y, x)), y);
}

DEFINE(real, atan2pi, real y, real x) {
    return copysign(in_half_turns(bearing_of_point(y, x)), y);
}
