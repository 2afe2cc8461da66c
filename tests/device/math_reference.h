/* The right answers for the math functions that the host's library lacks or leaves open. */
#pragma once

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>

#define PI 3.14159265358979323846264338327950288L

/* Calls the host's function in the precision of `x`. */
#define SAME(name) _Generic(x, float: name##f, double: name)
#define LIMIT(name) _Generic(x, float: FLT_##name, double: DBL_##name)

static long double saturated(long double x) {
    return isnan(x) || x == 0 ? 0 : fminl(fmaxl(x, LLONG_MIN), LLONG_MAX);
}

/* glibc's powl is wrong for -infinity to the power of -2^63. */
static long double true_pow(long double x, long double y) {
    return powl(fabsl(y) > 0x1p53L ? fabsl(x) : x, y);
}

static long double true_sinpi(long double x) {
    long double turn = remainderl(x, 2);
    long double folded = fabsl(turn) > 0.5L ? copysignl(1, turn) - turn : turn;
    return folded == 0 ? copysignl(0, x) : sinl(PI * folded);
}

static long double true_cospi(long double x) {
    return sinl(PI * (0.5L - fabsl(remainderl(x, 2))));
}

/* Where two numbers are equal, or one is NaN, fmin and fmax give the other or the second. */
static long double first_if(bool wins, long double x, long double y) {
    return wins || isnan(y) ? x : y;
}

static long double true_fminimum(long double x, long double y) {
    return isnan(x) || isnan(y) ? NAN : x < y || (x == y && signbit(x)) ? x : y;
}

static long double true_round_half_up(long double x) {
    long double away = roundl(x);
    return away - x == -0.5L ? away + 1 : x < 0 && away == 0 ? 0 : away;
}

static int true_raw_exponent(long double x, int least, int most) {
    return !isfinite(x) ? most : x == 0 || ilogbl(x) < least - 1 ? least - 2 : ilogbl(x);
}

static long double true_ulp(long double x, int least, int digits) {
    if (!isfinite(x))
        return fabsl(x);
    return ldexpl(1, (x == 0 || ilogbl(x) < least ? least - 1 : ilogbl(x)) - digits + 1);
}

static int true_frexp_exponent(long double x) {
    int exponent = 0;
    frexpl(x, &exponent);
    return exponent;
}

static int true_remquo_quotient(long double x, long double y) {
    int quotient = 0;
    remquol(x, y, &quotient);
    return quotient % 8;
}
