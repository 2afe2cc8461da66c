#include "runtime/memory/merge.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

enum { BLOCK = 64 };

/* A unit that has not changed is copied to `unused`: choosing an address needs no branch, which
 * would be a guess. */
#define DEFINE_MERGE(type)                                                                         \
    static inline bool differs_##type(const char *a, const char *b) {                              \
        type first, second;                                                                        \
        memcpy(&first, a, sizeof first);                                                           \
        memcpy(&second, b, sizeof second);                                                         \
        return first != second;                                                                    \
    }                                                                                              \
    static inline void merge_units_##type(char *target, const char *result, const char *sent,      \
                                          size_t size) {                                           \
        char unused[sizeof(type)];                                                                 \
        for (size_t at = 0; at < size; at += sizeof(type))                                         \
            memcpy(differs_##type(result + at, sent + at) ? target + at : unused, result + at,     \
                   sizeof(type));                                                                  \
    }                                                                                              \
    static void merge_##type(char *target, const char *result, const char *sent, size_t size) {    \
        size_t at = 0;                                                                             \
        for (; at + BLOCK <= size; at += BLOCK) {                                                  \
            type changed = 0;                                                                      \
            for (size_t unit = 0; unit < BLOCK; unit += sizeof(type))                              \
                changed += differs_##type(result + at + unit, sent + at + unit);                   \
            if (changed == BLOCK / sizeof(type))                                                   \
                memcpy(target + at, result + at, BLOCK);                                           \
            else if (changed)                                                                      \
                merge_units_##type(target + at, result + at, sent + at, BLOCK);                    \
        }                                                                                          \
        merge_units_##type(target + at, result + at, sent + at, size - at);                        \
    }
DEFINE_MERGE(uint8_t)
DEFINE_MERGE(uint16_t)
DEFINE_MERGE(uint32_t)
DEFINE_MERGE(uint64_t)

void merge_changes(char *target, const char *result, const char *sent, size_t size, uint32_t unit) {
    size_t whole = size / unit * unit;
    switch (unit) {
    case sizeof(uint8_t): merge_uint8_t(target, result, sent, whole); break;
    case sizeof(uint16_t): merge_uint16_t(target, result, sent, whole); break;
    case sizeof(uint32_t): merge_uint32_t(target, result, sent, whole); break;
    default: merge_uint64_t(target, result, sent, whole);
    }
    merge_units_uint8_t(target + whole, result + whole, sent + whole, size - whole);
}

void merge_sums(char *target, const char *result, const char *sent, size_t size, uint32_t unit) {
    for (size_t at = 0; at < size; at += unit) {
        uint64_t now = 0, before = 0;
        memcpy(&now, result + at, unit);
        memcpy(&before, sent + at, unit);
        if (now != before && unit == sizeof(uint32_t))
            atomic_fetch_add((_Atomic uint32_t *)(target + at), (uint32_t)(now - before));
        else if (now != before)
            atomic_fetch_add((_Atomic uint64_t *)(target + at), now - before);
    }
}
