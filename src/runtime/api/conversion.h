/* Numbers of any of C's types. */
#pragma once

#include <weft.h>

static inline bool is_number(weft_type type) {
    return type <= WEFT_TYPE_F64 || type == WEFT_TYPE_LONG_DOUBLE;
}

/* Converts as a C call does, and where C leaves that undefined, saturates, with 0 for NaN. The
 * result is in the low bytes. `to` is not long double. */
uint64_t convert_number(const void *value, weft_type from, weft_type to);
