/* Small arithmetic that C lacks. */
#pragma once

#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* These evaluate their arguments twice. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t divide_rounding_up(uint64_t value, uint64_t divisor) {
    return value / divisor + (value % divisor != 0);
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    return divide_rounding_up(value, multiple) * multiple;
}

static inline uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}
