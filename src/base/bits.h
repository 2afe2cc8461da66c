/* Sets of small numbers, as arrays of 64-bit words. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BITS_WORDS(count) (((count) + 63) / 64)

static inline bool bits_has(const uint64_t *set, size_t member) {
    return set[member / 64] >> (member % 64) & 1;
}

static inline void bits_add(uint64_t *set, size_t member) {
    set[member / 64] |= UINT64_C(1) << (member % 64);
}

static inline void bits_remove(uint64_t *set, size_t member) {
    set[member / 64] &= ~(UINT64_C(1) << (member % 64));
}

static inline bool bits_any(const uint64_t *set, size_t words) {
    for (size_t w = 0; w < words; w++)
        if (set[w])
            return true;
    return false;
}
