/* Cuts a launch's box, along one dimension, into a box of whole groups for each device. */
#pragma once

#include "ir/geometry.h"

#include <stdbool.h>
#include <stddef.h>

/* How many groups lie along the dimension that would be cut. */
int32_t groups_to_deal(const struct geometry *geometry, const struct box *box);

/* The parts follow the weights, and may be empty. Unless they are to be `exact`, the cuts suit
 * vector lanes, and each part has some groups while there are enough. */
void deal(const struct geometry *geometry, const struct box *box, const double *weights,
          size_t count, bool exact, struct box *parts);

/* Of `count` equal parts, at most groups_to_deal, those from `first` up to `end`. */
struct box slice_box(const struct geometry *geometry, const struct box *box, int first, int end,
                     int count);
