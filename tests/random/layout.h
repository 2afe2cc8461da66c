/* The sizes on which the generator and the harness agree. */
#pragma once

enum {
    MAX_ITEMS = 1024,
    MAX_GROUP = 256,
    INPUT_SLACK = 16,   /* an input has 2 * items + this many elements */
    CELLS_PER_ITEM = 4, /* in each output */
    COUNTER_CELLS = 24, /* in rows of six: for add, min, max, and, or and xor */
};

static inline int volume(const int size[3]) {
    return size[0] * size[1] * size[2];
}
