/* What kernels get in place of code that the host takes from a library. The C front end inlines
 * weft_NAME_ for a call of NAME. Include <weft.h> instead of this file. */
#ifndef WEFT_LIBRARY_H
#define WEFT_LIBRARY_H

#include <stdint.h>

/* With no lines of its own, a fault is reported at the user's. */
#define WEFT_LIBRARY_ static __attribute__((used, nodebug))

/* ---- <complex.h> ---- */

/* clang-format off */
#define WEFT_COMPLEX_LIBRARY_(type, f)                                                             \
    WEFT_LIBRARY_ type weft_cabs##f##_(_Complex type z) {                                          \
        return __builtin_hypot##f(__real__ z, __imag__ z);                                         \
    }                                                                                              \
    WEFT_LIBRARY_ type weft_carg##f##_(_Complex type z) {                                          \
        return __builtin_atan2##f(__imag__ z, __real__ z);                                         \
    }                                                                                              \
    WEFT_LIBRARY_ _Complex type weft_cexp##f##_(_Complex type z) {                                 \
        type x = __builtin_exp##f(__real__ z), y = __imag__ z;                                     \
        return __builtin_complex(x * __builtin_cos##f(y), y == 0 ? y : x * __builtin_sin##f(y));   \
    }                                                                                              \
    WEFT_LIBRARY_ _Complex type weft_clog##f##_(_Complex type z) {                                 \
        return __builtin_complex(__builtin_log##f(weft_cabs##f##_(z)), weft_carg##f##_(z));        \
    }                                                                                              \
    WEFT_LIBRARY_ _Complex type weft_cpow##f##_(_Complex type z, _Complex type power) {            \
        return z == 0 ? power == 0 : weft_cexp##f##_(power * weft_clog##f##_(z));                  \
    }                                                                                              \
    WEFT_LIBRARY_ _Complex type weft_csqrt##f##_(_Complex type z) {                                \
        type x = __real__ z, y = __imag__ z;                                                       \
        type larger = __builtin_sqrt##f(weft_cabs##f##_(z) / 2 + __builtin_fabs##f(x) / 2);        \
        type smaller = larger == 0 ? 0 : __builtin_fabs##f(y) / (2 * larger);                      \
        return __builtin_complex(x < 0 ? smaller : larger,                                         \
                                 __builtin_copysign##f(x < 0 ? larger : smaller, y));              \
    }                                                                                              \
    WEFT_LIBRARY_ _Complex type weft_csin##f##_(_Complex type z) {                                 \
        return __builtin_complex(__builtin_sin##f(__real__ z) * __builtin_cosh##f(__imag__ z),     \
                                 __builtin_cos##f(__real__ z) * __builtin_sinh##f(__imag__ z));    \
    }                                                                                              \
    WEFT_LIBRARY_ _Complex type weft_ccos##f##_(_Complex type z) {                                 \
        return __builtin_complex(__builtin_cos##f(__real__ z) * __builtin_cosh##f(__imag__ z),     \
                                 -__builtin_sin##f(__real__ z) * __builtin_sinh##f(__imag__ z));   \
    }
WEFT_COMPLEX_LIBRARY_(float, f)
WEFT_COMPLEX_LIBRARY_(double, )
/* clang-format on */

/* ---- Division of 128-bit integers ---- */

/* One step of long division in base 2^32. The divisor has its top bit set, so a guess from its
 * first digit is at most two too large. */
WEFT_LIBRARY_ uint64_t weft_next_digit_(uint64_t *rest, uint32_t brought_down, uint64_t divisor) {
    uint64_t guess = *rest / (divisor >> 32 | 1U << 31);
    uint64_t digit = guess > UINT32_MAX ? UINT32_MAX : guess;
    __int128_t left = ((__int128_t)*rest << 32 | brought_down) - (__int128_t)digit * divisor;
    uint64_t excess = (left < 0) + (left + divisor < 0);
    *rest = (uint64_t)left + excess * divisor;
    return digit - excess;
}

WEFT_LIBRARY_ __uint128_t weft_quotient_(__uint128_t dividend, __uint128_t divisor) {
    /* A wide divisor is cut to its first 64 bits, which makes the quotient at most one too large.
     */
    int is_wide = divisor >> 64 != 0;
    int zeros = __builtin_clzll((uint64_t)(is_wide ? divisor >> 64 : divisor));
    uint64_t leading = (uint64_t)(divisor << zeros >> (is_wide ? 64 : 0));
    uint64_t upper = is_wide ? 0 : (uint64_t)(dividend >> 64) / (uint64_t)divisor;
    __uint128_t scaled = is_wide ? dividend >> 1
                                 : (dividend - ((__uint128_t)(upper * (uint64_t)divisor) << 64))
                                       << zeros;

    uint64_t rest = (uint64_t)(scaled >> 64);
    uint64_t lower = weft_next_digit_(&rest, (uint32_t)(scaled >> 32), leading) << 32;
    lower |= weft_next_digit_(&rest, (uint32_t)scaled, leading);
    if (!is_wide)
        return (__uint128_t)upper << 64 | lower;
    lower >>= 63 - zeros;
    lower -= lower != 0;
    return lower + (dividend - lower * divisor >= divisor);
}

/* Replaces the dividend by the quotient. */
WEFT_LIBRARY_ void weft_wide_division_(__uint128_t *dividend, const __uint128_t *divisor,
                                       int is_signed) {
    /* Each is all ones for a negative number. */
    __uint128_t first = is_signed ? -(*dividend >> 127) : 0;
    __uint128_t second = is_signed ? -(*divisor >> 127) : 0;
    __uint128_t quotient =
        weft_quotient_((*dividend ^ first) - first, (*divisor ^ second) - second);
    *dividend = (quotient ^ first ^ second) - (first ^ second);
}

#endif
