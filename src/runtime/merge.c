#include "runtime/merge.h"

#include <string.h>

/* A word, taken as a row of units. */
struct units {
    uint64_t ones;     /* one unit, with every bit set */
    uint64_t top_bits; /* of each unit */
    uint32_t bits;
};

static inline void merge_word(char *target, const char *result, const char *sent, size_t size,
                              struct units units) {
    uint64_t now = 0, before = 0, merged = 0, low_bits = ~units.top_bits;
    memcpy(&now, result, size);
    memcpy(&before, sent, size);
    uint64_t changed = now ^ before;
    if (!changed)
        return;
    /* The sum carries into a unit's top bit if any lower one is set. */
    uint64_t tops = (((changed & low_bits) + low_bits) | changed) & units.top_bits;
    uint64_t mask = (tops >> (units.bits - 1)) * units.ones;
    memcpy(&merged, target, size);
    merged = (merged & ~mask) | (now & mask);
    memcpy(target, &merged, size);
}

void merge_changes(char *target, const char *result, const char *sent, size_t size, uint32_t unit) {
    struct units units = {.ones = UINT64_MAX >> (64 - 8 * unit), .bits = 8 * unit};
    units.top_bits = UINT64_MAX / units.ones << (units.bits - 1);
    size_t at = 0;
    for (; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t))
        merge_word(target + at, result + at, sent + at, sizeof(uint64_t), units);
    merge_word(target + at, result + at, sent + at, size - at, units);
}
