/* Seeded random numbers that are the same on every machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

/* SplitMix64. */
static inline uint64_t random_bits(struct random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline int random_below(struct random *random, int limit) {
    return (int)(random_bits(random) % (uint64_t)limit);
}

static inline bool random_chance(struct random *random, int percent) {
    return random_below(random, 100) < percent;
}

#define RANDOM_ELEMENT(random, array) (array)[random_below(random, sizeof(array) / sizeof *(array))]
