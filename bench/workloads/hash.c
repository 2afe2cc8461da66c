/* Rounds of integer mixing, on 32-bit and on 64-bit values. */
#include "../workload.h"

enum { ROUNDS = 8 };

HELPER uint32_t mixed(uint32_t key, int rounds) {
    uint32_t narrow = key;
    uint64_t wide = key;
    for (int round = 0; round < rounds; round++) {
        narrow = (narrow ^ (narrow >> 16)) * 0x85ebca6bU;
        narrow = ((narrow << 13) | (narrow >> 19)) + round;
        wide = (wide ^ (wide >> 31)) * 0x9e3779b97f4a7c15ULL + narrow;
    }
    return narrow ^ (uint32_t)(wide >> 32);
}

WEFT_KERNEL void hash(int rounds, const int *keys, uint32_t *hashes) {
    int i = weft_global_id(0);
    hashes[i] = mixed(keys[i], rounds);
}

static int n, *keys;
static uint32_t *hashes;

static void set_up(int size) {
    n = size;
    keys = random_ints(n, INT32_MAX);
    hashes = NEW_OUTPUT(uint32_t, n, INTEGER_NUMBER);
}

static void launch(void) {
    LAUNCH(hash, weft_range(n), ROUNDS, DATA(keys), DATA(hashes));
}

static void loop(void) {
    int count = n;
#pragma omp parallel for simd
    for (int i = 0; i < count; i++)
        hashes[i] = mixed(keys[i], ROUNDS);
}

static struct cost cost(void) {
    return cost_of(n, 8, ROUNDS * (5 + 4 * WIDE) + 2);
}

WORKLOAD(hash, .sizes = {20000, 1 << 21, 30000000}, .is_compute_bound = true)
