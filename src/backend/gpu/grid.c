#include "backend/gpu/grid.h"

#include "base/numbers.h"

enum {
    FEWEST_THREADS = 32,
    ROW_THREADS = 32, /* a warp reads one row, and the block's other rows reuse its cache lines */
    MAX_BLOCK_DEPTH = 64,
    BLOCKS_TO_SPREAD = 4, /* for each multiprocessor, before blocks grow */
};

static const int64_t MAX_BLOCKS[3] = {INT32_MAX, 65535, 65535};

struct block_shape fastest_block_shape(const struct box *box, int multiprocessors) {
    int32_t width = box->end[0] - box->begin[0], height = box->end[1] - box->begin[1];
    int32_t depth = box->end[2] - box->begin[2];
    int64_t items = (int64_t)width * height * depth;
    int32_t threads = MOST_BLOCK_THREADS;
    while (threads > FEWEST_THREADS && items / threads < multiprocessors * BLOCKS_TO_SPREAD)
        threads /= 2;

    int32_t x = MIN(width, ROW_THREADS);
    int32_t y = MIN(height, threads / x);
    int32_t z = MIN(MIN(depth, MAX_BLOCK_DEPTH), threads / (x * y));
    x = MIN(width, threads / (x * y * z) * x); /* with few rows, longer ones */
    return (struct block_shape){{x, y, z}};
}

static void start_at(struct grid *grid, const struct box *box, struct block_shape shape,
                     int dimension, int32_t begin) {
    int64_t block = shape.items[dimension];
    int64_t items = MIN(box->end[dimension] - begin, MAX_BLOCKS[dimension] * block);
    grid->box.begin[dimension] = begin;
    grid->box.end[dimension] = (int32_t)(begin + items);
    grid->blocks[dimension] = (unsigned)divide_rounding_up(items, block);
}

struct grid first_grid(const struct box *box, struct block_shape shape) {
    struct grid grid;
    for (int d = 0; d < 3; d++)
        start_at(&grid, box, shape, d, box->begin[d]);
    return grid;
}

bool next_grid(const struct box *box, struct block_shape shape, struct grid *grid) {
    for (int d = 0; d < 3; d++) {
        bool has_more = grid->box.end[d] < box->end[d];
        start_at(grid, box, shape, d, has_more ? grid->box.end[d] : box->begin[d]);
        if (has_more)
            return true;
    }
    return false;
}
