#include "runtime/split/deal.h"

#include "base/numbers.h"

#include <math.h>

enum {
    ENOUGH_GROUPS = 64, /* to share out finely */
    ROUND_ITEMS = 256,  /* whole gangs, blocks and cache lines */
};

static int32_t groups_along(const struct geometry *geometry, const struct box *box, int dimension) {
    return (box->end[dimension] - box->begin[dimension]) / geometry->group[dimension];
}

/* Parts of the last dimension are most often apart in memory. */
static int dimension_to_cut(const struct geometry *geometry, const struct box *box) {
    int best = 2;
    for (int d = 1; d >= 0 && groups_along(geometry, box, best) < ENOUGH_GROUPS; d--)
        if (groups_along(geometry, box, d) > groups_along(geometry, box, best))
            best = d;
    return best;
}

int32_t groups_to_deal(const struct geometry *geometry, const struct box *box) {
    return groups_along(geometry, box, dimension_to_cut(geometry, box));
}

void deal(const struct geometry *geometry, const struct box *box, const double *weights,
          size_t count, bool exact, struct box *parts) {
    int d = dimension_to_cut(geometry, box);
    int32_t length = box->end[d] - box->begin[d], step = geometry->group[d];
    if (!exact && d == 0 && step == 1 && length >= ROUND_ITEMS * ROUND_ITEMS)
        step = ROUND_ITEMS;
    int64_t steps = length / step, cut = 0;
    double total = 0, so_far = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t i = 0; i < count; i++) {
        so_far += weights[i];
        int64_t next = llround(so_far / total * (double)steps), later = (int64_t)(count - 1 - i);
        if (!exact)
            next = MIN(MAX(MIN(next, steps - later), cut + 1), steps);
        parts[i] = *box;
        parts[i].begin[d] = i ? parts[i - 1].end[d] : box->begin[d];
        if (next < steps)
            parts[i].end[d] = (int32_t)(box->begin[d] + next * step);
        cut = next;
    }
}

struct box slice_box(const struct geometry *geometry, const struct box *box, int first, int end,
                     int count) {
    int d = dimension_to_cut(geometry, box);
    int64_t groups = groups_along(geometry, box, d);
    struct box slice = *box;
    slice.begin[d] = (int32_t)(box->begin[d] + groups * first / count * geometry->group[d]);
    slice.end[d] = (int32_t)(box->begin[d] + groups * end / count * geometry->group[d]);
    return slice;
}
