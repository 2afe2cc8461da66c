/* What kernels get in place of code that the host takes from a library. The C front end inlines
 * weft_NAME_ for a call of NAME. Names end in an underscore to keep clear of the user's macros.
 * Include <weft.h> instead of this file. */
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
    WEFT_LIBRARY_ _Complex type weft_cpow##f##_(_Complex type z, _Complex type power_) {           \
        return z == 0 ? power_ == 0 : weft_cexp##f##_(power_ * weft_clog##f##_(z));                \
    }                                                                                              \
    WEFT_LIBRARY_ _Complex type weft_csqrt##f##_(_Complex type z) {                                \
        type x = __real__ z, y = __imag__ z;                                                       \
        type larger_ = __builtin_sqrt##f(weft_cabs##f##_(z) / 2 + __builtin_fabs##f(x) / 2);       \
        type smaller_ = larger_ == 0 ? 0 : __builtin_fabs##f(y) / (2 * larger_);                   \
        return __builtin_complex(x < 0 ? smaller_ : larger_,                                       \
                                 __builtin_copysign##f(x < 0 ? larger_ : smaller_, y));            \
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
WEFT_LIBRARY_ uint64_t weft_next_digit_(uint64_t *rest_, uint32_t brought_down_,
                                        uint64_t divisor_) {
    uint64_t guess_ = *rest_ / (divisor_ >> 32 | 1U << 31);
    uint64_t digit_ = guess_ > UINT32_MAX ? UINT32_MAX : guess_;
    __int128_t left_ = ((__int128_t)*rest_ << 32 | brought_down_) - (__int128_t)digit_ * divisor_;
    uint64_t excess_ = (left_ < 0) + (left_ + divisor_ < 0);
    *rest_ = (uint64_t)left_ + excess_ * divisor_;
    return digit_ - excess_;
}

WEFT_LIBRARY_ __uint128_t weft_quotient_(__uint128_t dividend_, __uint128_t divisor_) {
    /* A wide divisor is cut to its first 64 bits, which makes the quotient at most one too large.
     */
    int is_wide_ = divisor_ >> 64 != 0;
    int zeros_ = __builtin_clzll((uint64_t)(is_wide_ ? divisor_ >> 64 : divisor_));
    uint64_t leading_ = (uint64_t)(divisor_ << zeros_ >> (is_wide_ ? 64 : 0));
    uint64_t upper_ = is_wide_ ? 0 : (uint64_t)(dividend_ >> 64) / (uint64_t)divisor_;
    __uint128_t scaled_ =
        is_wide_ ? dividend_ >> 1
                 : (dividend_ - ((__uint128_t)(upper_ * (uint64_t)divisor_) << 64)) << zeros_;

    uint64_t rest_ = (uint64_t)(scaled_ >> 64);
    uint64_t lower_ = weft_next_digit_(&rest_, (uint32_t)(scaled_ >> 32), leading_) << 32;
    lower_ |= weft_next_digit_(&rest_, (uint32_t)scaled_, leading_);
    if (!is_wide_)
        return (__uint128_t)upper_ << 64 | lower_;
    lower_ >>= 63 - zeros_;
    lower_ -= lower_ != 0;
    return lower_ + (dividend_ - lower_ * divisor_ >= divisor_);
}

/* Replaces the dividend by the quotient. */
WEFT_LIBRARY_ void weft_wide_division_(__uint128_t *dividend_, const __uint128_t *divisor_,
                                       int is_signed_) {
    /* Each is all ones for a negative number. */
    __uint128_t first_ = is_signed_ ? -(*dividend_ >> 127) : 0;
    __uint128_t second_ = is_signed_ ? -(*divisor_ >> 127) : 0;
    __uint128_t quotient_ =
        weft_quotient_((*dividend_ ^ first_) - first_, (*divisor_ ^ second_) - second_);
    *dividend_ = (quotient_ ^ first_ ^ second_) - (first_ ^ second_);
}

#endif
