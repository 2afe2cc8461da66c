/* Every math function as X(name, arguments, right answer, ulps, span), where it is swept most
 * densely between -span and span. A bound of 0 asks for the right answer's very bits. */
#pragma once

// clang-format off
#define EXACT_FUNCTIONS(X)                                                                         \
    X(sqrt, (x), SAME(sqrt)(x), 0, 100)                                                            \
    X(fabs, (x), fabsl(x), 0, 100)                                                                 \
    X(floor, (x), floorl(x), 0, 100)                                                               \
    X(ceil, (x), ceill(x), 0, 100)                                                                 \
    X(trunc, (x), truncl(x), 0, 100)                                                               \
    X(round, (x), roundl(x), 0, 100)                                                               \
    X(roundeven, (x), rintl(x), 0, 100)                                                            \
    X(rint, (x), rintl(x), 0, 100)                                                                 \
    X(nearbyint, (x), rintl(x), 0, 100)                                                            \
    X(lround, (x), saturated(roundl(x)), 0, 100)                                                   \
    X(llround, (x), saturated(roundl(x)), 0, 100)                                                  \
    X(lrint, (x), saturated(rintl(x)), 0, 100)                                                     \
    X(llrint, (x), saturated(rintl(x)), 0, 100)                                                    \
    X(logb, (x), logbl(x), 0, 100)                                                                 \
    X(ilogb, (x), SAME(ilogb)(x), 0, 100)                                                          \
    X(ldexp, (x, (int)whole(y)), ldexpl(x, (int)whole(y)), 0, 2200)                                \
    X(scalbn, (x, (int)whole(y)), ldexpl(x, (int)whole(y)), 0, 300)                                \
    X(scalbln, (x, whole(y) * whole(z)), scalblnl(x, whole(y) * whole(z)), 0, 50)                  \
    X(copysign, (x, y == y ? y : 1), copysignl(x, y == y ? y : 1), 0, 100)                         \
    X(fmin, (x, y), first_if(x < y, x, y), 0, 100)                                                 \
    X(fmax, (x, y), first_if(x > y, x, y), 0, 100)                                                 \
    X(fminimum, (x, y), true_fminimum(x, y), 0, 100)                                               \
    X(fmaximum, (x, y), -true_fminimum(-x, -y), 0, 100)                                            \
    X(fdim, (x, y), SAME(fdim)(x, y), 0, 100)                                                      \
    X(fma, (x, y, z), SAME(fma)(x, y, z), 0, 100)                                                  \
    X(fmod, (x, y), fmodl(x, y), 0, 100)                                                           \
    X(remainder, (x, y), remainderl(x, y), 0, 100)                                                 \
    X(nextafter, (x, y), SAME(nextafter)(x, y), 0, 100)                                            \
    X(nextup, (x), SAME(nextafter)(x, INFINITY), 0, 100)                                           \
    X(nextdown, (x), SAME(nextafter)(x, -INFINITY), 0, 100)                                        \
    X(frexp_fraction, (x), frexpl(x, &(int){0}), 0, 100)                                           \
    X(frexp_exponent, (x), true_frexp_exponent(x), 0, 100)                                         \
    X(modf_fraction, (x), modfl(x, &(long double){0}), 0, 100)                                     \
    X(remquo_quotient, (x, y), true_remquo_quotient(x, y), 0, 100)                                 \
    X(round_half_up, (x), true_round_half_up(x), 0, 100)                                           \
    X(signum, (x), x > 0 ? 1 : x < 0 ? -1 : x, 0, 100)                                             \
    X(ulp, (x), true_ulp(x, LIMIT(MIN_EXP), LIMIT(MANT_DIG)), 0, 100)                              \
    X(raw_exponent, (x), true_raw_exponent(x, LIMIT(MIN_EXP), LIMIT(MAX_EXP)), 0, 100)             \
    X(nextafter_double, (x, x + y * 1e-9), SAME(nexttoward)(x, x + y * 1e-9), 0, 100)

#define ROUNDED_FUNCTIONS(X)                                                                       \
    X(exp, (x), expl(x), 3, 750)                                                                   \
    X(exp2, (x), exp2l(x), 3, 1100)                                                                \
    X(exp10, (x), powl(10, x), 3, 330)                                                             \
    X(expm1, (x), expm1l(x), 3, 750)                                                               \
    X(log, (x), logl(x), 3, 8)                                                                     \
    X(log2, (x), log2l(x), 3, 8)                                                                   \
    X(log10, (x), log10l(x), 3, 8)                                                                 \
    X(log1p, (x), log1pl(x), 3, 8)                                                                 \
    X(pow, (x, y), true_pow(x, y), 3, 2200)                                                        \
    X(pow_indeterminate, (x, y), fabsl(x) == 1 && !isfinite(y) ? NAN : true_pow(x, y), 3, 100)     \
    X(cbrt, (x), cbrtl(x), 3, 100)                                                                 \
    X(rsqrt, (x), 1 / sqrtl(x), 3, 100)                                                            \
    X(hypot, (x, y), hypotl(x, y), 3, 100)                                                         \
    X(sin, (x), sinl(x), 3, 1e6)                                                                   \
    X(cos, (x), cosl(x), 3, 1e6)                                                                   \
    X(tan, (x), tanl(x), 3, 1e6)                                                                   \
    X(sinpi, (x), true_sinpi(x), 3, 100)                                                           \
    X(cospi, (x), true_cospi(x), 3, 100)                                                           \
    X(tanpi, (x), true_sinpi(x) / true_cospi(x), 3, 100)                                           \
    X(asin, (x), asinl(x), 3, 1)                                                                   \
    X(acos, (x), acosl(x), 3, 1)                                                                   \
    X(atan, (x), atanl(x), 3, 8)                                                                   \
    X(atan2, (x, y), atan2l(x, y), 3, 8)                                                           \
    X(asinpi, (x), asinl(x) / PI, 3, 1)                                                            \
    X(acospi, (x), acosl(x) / PI, 3, 1)                                                            \
    X(atanpi, (x), atanl(x) / PI, 3, 8)                                                            \
    X(atan2pi, (x, y), atan2l(x, y) / PI, 3, 8)                                                    \
    X(sinh, (x), sinhl(x), 3, 750)                                                                 \
    X(cosh, (x), coshl(x), 3, 750)                                                                 \
    X(tanh, (x), tanhl(x), 3, 24)                                                                  \
    X(asinh, (x), asinhl(x), 3, 8)                                                                 \
    X(acosh, (x), acoshl(x), 3, 8)                                                                 \
    X(atanh, (x), atanhl(x), 3, 1)                                                                 \
    X(erf, (x), erfl(x), 3, 7)                                                                     \
    X(erfc, (x), erfcl(x), 3, 30)                                                                  \
    X(tgamma, (x), tgammal(x), 4, 200)                                                             \
    X(lgamma, (x), lgammal(x), 6, 200)
// clang-format on

#define MATH_FUNCTIONS(X) EXACT_FUNCTIONS(X) ROUNDED_FUNCTIONS(X)

/* The host's library may lack these. Only kernels call them. */
#define KERNELS_ONLY(name, float_type, float_parameters, double_type, double_parameters)           \
    float_type name##f float_parameters __attribute__((weak));                                     \
    double_type name double_parameters __attribute__((weak));
#define UNARY(name) KERNELS_ONLY(name, float, (float), double, (double))
#define BINARY(name) KERNELS_ONLY(name, float, (float, float), double, (double, double))

// clang-format off
UNARY(roundeven) UNARY(nextup) UNARY(nextdown) UNARY(exp10) UNARY(rsqrt)
UNARY(sinpi) UNARY(cospi) UNARY(tanpi) UNARY(asinpi) UNARY(acospi) UNARY(atanpi)
UNARY(frexp_fraction) UNARY(modf_fraction) UNARY(round_half_up) UNARY(signum) UNARY(ulp)
BINARY(fminimum) BINARY(fmaximum) BINARY(atan2pi) BINARY(pow_indeterminate)
KERNELS_ONLY(frexp_exponent, int, (float), int, (double))
KERNELS_ONLY(raw_exponent, int, (float), int, (double))
KERNELS_ONLY(remquo_quotient, int, (float, float), int, (double, double))
KERNELS_ONLY(nextafter_double, float, (float, double), double, (double, double))
    // clang-format on
