/* The functions that come from libclc. The build extracts whichever ones this file names. */
#include "math/library/real.h"

#define FROM_LIBCLC(name, length)                                                                  \
    real libclc_##name(real x) __asm__("_Z" #length #name BY_PRECISION("f", "d"))

#define AS_IN_LIBCLC(name, length)                                                                 \
    FROM_LIBCLC(name, length);                                                                     \
    DEFINE(real, name, real x) {                                                                   \
        return libclc_##name(x);                                                                   \
    }

AS_IN_LIBCLC(asin, 4)
AS_IN_LIBCLC(acos, 4)
AS_IN_LIBCLC(asinpi, 6)
AS_IN_LIBCLC(acospi, 6)
AS_IN_LIBCLC(asinh, 5)
AS_IN_LIBCLC(acosh, 5)
AS_IN_LIBCLC(atanh, 5)
AS_IN_LIBCLC(cbrt, 4)

DECLARE(real, log, real x);
FROM_LIBCLC(lgamma, 6);

/* libclc's overflows just below zero, and has the wrong sign at -infinity. */
DEFINE(real, lgamma, real x) {
    if (RARELY(fabs(x) < power_of_two(-FRACTION_BITS)))
        return -log(fabs(x));
    return choose(x == -INFINITY, INFINITY, libclc_lgamma(x));
}
