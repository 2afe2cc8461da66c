/* Numbers of about twice the precision, as the unrounded sum of two. */
#pragma once

#include "math/library/real.h"

struct pair {
    real high, low;
};

#define PAIR(float_high, float_low, double_high, double_low)                                       \
    ((struct pair){BY_PRECISION(float_high, double_high), BY_PRECISION(float_low, double_low)})

#define LN_2 PAIR(0x1.62e43p-1f, -0x1.05c61p-29f, 0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56)
#define LN_10 PAIR(0x1.26bb1cp1f, -0x1.12aabap-25f, 0x1.26bb1bbb55516p1, -0x1.f48ad494ea3e9p-53)
#define LOG2_E PAIR(0x1.715476p0f, 0x1.4ae0cp-26f, 0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56)
#define LOG10_E PAIR(0x1.bcb7b2p-2f, -0x1.5b235ep-27f, 0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57)
#define LOG10_2 PAIR(0x1.344136p-2f, -0x1.ec10cp-27f, 0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59)
#define HALF_PI PAIR(0x1.921fb6p0f, -0x1.777a5cp-25f, 0x1.921fb54442d18p0, 0x1.1a62633145c07p-54)
#define OVER_PI PAIR(0x1.45f306p-2f, 0x1.b9391p-27f, 0x1.45f306dc9c883p-2, -0x1.6b01ec5417056p-56)
#define THIRD PAIR(0x1.555556p-2f, -0x1.555556p-27f, 0x1.5555555555555p-2, 0x1.5555555555555p-56)

/* `larger` is zero, or has the greater magnitude. */
static inline struct pair exact_sum(real larger, real smaller) {
    real sum = larger + smaller;
    return (struct pair){sum, (larger - sum) + smaller};
}

static inline struct pair unordered_exact_sum(real x, real y) {
    real sum = x + y, from_y = sum - x;
    return (struct pair){sum, (x - (sum - from_y)) + (y - from_y)};
}

static inline struct pair exact_product(real x, real y) {
    real product = x * y;
    return (struct pair){product, fma(x, y, -product)};
}

static inline struct pair pair_times(struct pair x, real y) {
    struct pair product = exact_product(x.high, y);
    return (struct pair){product.high, fma(x.low, y, product.low)};
}

static inline struct pair pair_product(struct pair x, struct pair y) {
    struct pair product = pair_times(x, y.high);
    return (struct pair){product.high, fma(x.high, y.low, product.low)};
}

/* x * y, rounded once, where y's low part may be up to a fraction of its high part. */
static inline real rounded_product(struct pair x, struct pair y) {
    return fma(x.high, y.high, fma(x.low, y.high, x.high * y.low));
}
