#include "runtime/range.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/limits.h"

#include <inttypes.h>

static weft_status check_ids(int64_t size, int64_t origin, int dimension) {
    if (size < 0)
        return fail(WEFT_ERROR_RANGE, "the range's size in dimension %d is negative: %" PRId64,
                    dimension, size);
    if (size > INT32_MAX || origin < INT32_MIN || origin > INT32_MAX - size)
        return fail(WEFT_ERROR_RANGE,
                    "the range overflows in dimension %d: with size %" PRId64 " and origin %" PRId64
                    ", its size and ids do not fit in an int",
                    dimension, size, origin);
    return WEFT_OK;
}

static weft_status check_group(const weft_range *range) {
    const int64_t *group = range->group;
    int64_t items = 1;
    for (int d = 0; d < 3; d++) {
        if (group[d] <= 0)
            return fail(WEFT_ERROR_RANGE,
                        "the group's size in dimension %d is %" PRId64 ", but must be positive", d,
                        group[d]);
        items *= MIN(group[d], MAX_GROUP_SIZE + 1);
    }
    if (items > MAX_GROUP_SIZE)
        return fail(WEFT_ERROR_LIMIT,
                    "a group of %" PRId64 " x %" PRId64 " x %" PRId64
                    " items passes the limit of %d",
                    group[0], group[1], group[2], MAX_GROUP_SIZE);
    for (int d = 0; d < 3; d++)
        if ((uint32_t)range->size[d] % (uint32_t)group[d])
            return fail(WEFT_ERROR_RANGE,
                        "the group's size in dimension %d, %" PRId64
                        ", does not divide the range's, %" PRId64,
                        d, group[d], range->size[d]);
    return WEFT_OK;
}

weft_status range_check(const weft_range *range, struct geometry *geometry) {
    const int64_t *size = range->size;
    for (int d = 0; d < 3; d++)
        TRY(check_ids(size[d], range->origin[d], d));
    int64_t items;
    if (__builtin_mul_overflow(size[0] * size[1], size[2], &items))
        return fail(WEFT_ERROR_RANGE,
                    "the range overflows: %" PRId64 " x %" PRId64 " x %" PRId64
                    " items are more than an int64_t can count",
                    size[0], size[1], size[2]);
    if (range->passes < 0 || range->passes > INT32_MAX)
        return fail(WEFT_ERROR_RANGE,
                    "the number of passes is %" PRId64 ", but must be from 0 to %d", range->passes,
                    INT32_MAX);
    if (range->group[0] || range->group[1] || range->group[2])
        TRY(check_group(range));
    for (int d = 0; d < 3; d++) {
        geometry->size[d] = (int32_t)size[d];
        geometry->origin[d] = (int32_t)range->origin[d];
        geometry->group[d] = (int32_t)range->group[d];
    }
    return WEFT_OK;
}

/* The largest multiple of `step` up to `most` that divides `size`, or else 1. */
static int32_t largest_divisor(int32_t size, int32_t most, int32_t step) {
    for (int32_t divisor = MIN(most, size) / step * step; divisor > 1; divisor -= step)
        if (size % divisor == 0)
            return divisor;
    return 1;
}

void choose_group(struct geometry *geometry, int32_t most_items) {
    /* Lanes run along x: a GPU's warp has 32, and the widest CPU vector 16. */
    int32_t x = largest_divisor(geometry->size[0], most_items, 32);
    if (x == 1)
        x = largest_divisor(geometry->size[0], most_items, 16);
    if (x == 1)
        x = largest_divisor(geometry->size[0], most_items, 1);
    int32_t y = largest_divisor(geometry->size[1], most_items / x, 1);
    geometry->group[0] = x;
    geometry->group[1] = y;
    geometry->group[2] = largest_divisor(geometry->size[2], most_items / x / y, 1);
}
