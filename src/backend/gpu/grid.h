/* How a box of items is dealt to blocks and grids. A grid has at most 65,535 blocks in y and in z,
 * so a box may take several. */
#pragma once

#include "ir/geometry.h"

#include <stdbool.h>

/* The items that a block covers in each dimension. */
struct block_shape {
    int32_t items[3];
};

struct grid {
    struct box box;
    unsigned blocks[3];
};

enum { MOST_BLOCK_THREADS = 256 }; /* fit whatever registers a thread takes */

/* For a kernel that does not care. It has at most that many items. */
struct block_shape fastest_block_shape(const struct box *box, int multiprocessors);

struct grid first_grid(const struct box *box, struct block_shape shape);
/* Moves on to the box's next part. False after the last. */
bool next_grid(const struct box *box, struct block_shape shape, struct grid *grid);
