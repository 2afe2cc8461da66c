/* The work items of a launch. */
#pragma once

#include <stdint.h>

/* Sizes are positive, origin + size fits in an int32_t, and the number of items in an int64_t. */
struct geometry {
    int32_t size[3];
    int32_t origin[3];
    int32_t group[3]; /* divides the size; all 1 where the variant has no group shape */
};

/* The items from `begin` up to `end`, counted from the origin. It holds whole groups. */
struct box {
    int32_t begin[3], end[3];
};

static inline int64_t box_items(const struct box *box) {
    return (int64_t)(box->end[0] - box->begin[0]) * (box->end[1] - box->begin[1]) *
           (box->end[2] - box->begin[2]);
}
