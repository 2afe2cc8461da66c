/* Checks on a count of elements, for arguments and buffers alike. Their messages continue a
 * sentence whose subject is the array. */
#pragma once

#include "base/error.h"

#include <inttypes.h>

static inline weft_status elements_size(int64_t count, size_t element_size, uint64_t *bytes) {
    int64_t product;
    bool overflows = __builtin_mul_overflow(count, element_size, &product);
    *bytes = (uint64_t)product;
    if (count < 0)
        return fail(WEFT_ERROR_ARGUMENT, "has a negative count, %" PRId64, count);
    if (overflows)
        return fail(WEFT_ERROR_ARGUMENT,
                    "has a count that overflows: %" PRId64 " elements of %zu bytes", count,
                    element_size);
    return WEFT_OK;
}

static inline weft_status check_host_array(const void *handle, int64_t count) {
    if (!handle && count > 0)
        return fail(WEFT_ERROR_ARGUMENT, "is a null pointer with a count of %" PRId64, count);
    return WEFT_OK;
}
