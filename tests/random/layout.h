/* The sizes on which the generator and the harness agree. */
#pragma once

#include <stdbool.h>

enum {
    MAX_ITEMS = 1024,
    MAX_PATTERNED_ITEMS = 32768,
    MAX_GROUP = 256,
    INPUT_SLACK = 16,   /* an input has 2 * items + this many elements */
    CELLS_PER_ITEM = 4, /* in each output */
    COUNTER_CELLS = 24, /* in rows of six: for add, min, max, and, or and xor */
};

static inline int volume(const int size[3]) {
    return size[0] * size[1] * size[2];
}

/* Such a kernel is a short one around a loop that items leave unevenly, and is run so as to refill
 * the CPU's lanes. */
static inline bool refills_lanes(int seed) {
    return seed % 7 == 3;
}
