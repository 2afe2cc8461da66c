/* The math functions of kernel IR. Each is pure, takes and returns numbers only, and is named
 * weft.math.NAME, where NAME is C's own if C has one: "sin", "sinf". */
#pragma once

#include "ir/unit.h"

#define MATH_PREFIX "weft.math."

/* Each has a double form, NAME, and a float form, NAMEf. In a signature, r is that form's real
 * type, d is double, i is i32 and l is i64. */
// clang-format off
#define MATH_FUNCTIONS(X)                                                                          \
    /* Exact */                                                                                    \
    X(sqrt, "r(r)") X(fabs, "r(r)") X(floor, "r(r)") X(ceil, "r(r)") X(trunc, "r(r)")              \
    X(round, "r(r)") X(roundeven, "r(r)") X(rint, "r(r)") X(nearbyint, "r(r)") X(logb, "r(r)")     \
    X(nextup, "r(r)") X(nextdown, "r(r)")                                                          \
    X(copysign, "r(rr)") X(fmin, "r(rr)") X(fmax, "r(rr)") X(fminimum, "r(rr)")                    \
    X(fmaximum, "r(rr)") X(fdim, "r(rr)") X(fmod, "r(rr)") X(remainder, "r(rr)")                   \
    X(nextafter, "r(rr)")                                                                          \
    X(fma, "r(rrr)")                                                                               \
    X(ilogb, "i(r)")                                                                               \
    X(lround, "l(r)") X(llround, "l(r)") X(lrint, "l(r)") X(llrint, "l(r)")                        \
    X(ldexp, "r(ri)") X(scalbn, "r(ri)")                                                           \
    X(scalbln, "r(rl)")                                                                            \
    /* Rounded */                                                                                  \
    X(exp, "r(r)") X(exp2, "r(r)") X(exp10, "r(r)") X(expm1, "r(r)") X(log, "r(r)")                \
    X(log2, "r(r)") X(log10, "r(r)") X(log1p, "r(r)") X(cbrt, "r(r)") X(rsqrt, "r(r)")             \
    X(sin, "r(r)") X(cos, "r(r)") X(tan, "r(r)") X(asin, "r(r)") X(acos, "r(r)") X(atan, "r(r)")   \
    X(sinpi, "r(r)") X(cospi, "r(r)") X(tanpi, "r(r)") X(asinpi, "r(r)") X(acospi, "r(r)")         \
    X(atanpi, "r(r)") X(sinh, "r(r)") X(cosh, "r(r)") X(tanh, "r(r)") X(asinh, "r(r)")             \
    X(acosh, "r(r)") X(atanh, "r(r)") X(erf, "r(r)") X(erfc, "r(r)") X(lgamma, "r(r)")             \
    X(tgamma, "r(r)")                                                                              \
    X(pow, "r(rr)") X(hypot, "r(rr)") X(atan2, "r(rr)") X(atan2pi, "r(rr)")                        \
    /* The results that C returns through a pointer, and their companions */                       \
    X(frexp_fraction, "r(r)") X(frexp_exponent, "i(r)")                                            \
    X(modf_fraction, "r(r)")       /* the integral part is trunc */                                \
    X(remquo_quotient, "i(rr)")    /* its sign and low 3 bits; the remainder is remainder */       \
    /* Beyond C */                                                                                 \
    X(round_half_up, "r(r)")       /* ties go towards +infinity */                                 \
    X(signum, "r(r)")              /* -1 or 1, but a zero or a NaN is itself */                    \
    X(ulp, "r(r)")                 /* the gap above the magnitude */                               \
    X(raw_exponent, "i(r)")        /* the exponent field less its bias */                          \
    X(nextafter_double, "r(rd)")   /* the direction is a double in both forms */                   \
    X(pow_indeterminate, "r(rr)")  /* pow, but 1 or -1 to an infinite or NaN power is NaN */
// clang-format on

/* Null if there is no function of that name, which is given without the prefix. */
LLVMTypeRef math_type(const struct unit *unit, const char *name);

/* Declares the function in the unit's module. Null if there is none of that name. */
LLVMValueRef math_function(struct unit *unit, const char *name);
