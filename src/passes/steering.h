/* The numbers of a launch that steer its kernel: loop bounds, divisors, strides, shift counts and
 * what uniform branches test. Code that knows their values is often much faster. */
#pragma once

#include "ir/geometry.h"
#include "ir/unit.h"
#include "passes/variant.h"

/* A source below this is a slot: an integer scalar, or an array's length. From here on it is the
 * range's size in a dimension. */
enum { SIZE_SOURCE = MAX_SLOTS };

struct steering {
    unsigned count;
    uint16_t sources[MAX_STEERING]; /* loop bounds and divisors first */
    uint64_t masks[MAX_STEERING];   /* the bits of each that the kernel sees */
};

void find_steering(struct unit *unit, struct steering *steering);

/* Replaces the fixed ones with constants. */
void fix_steering(struct unit *unit, const struct steering *steering,
                  const struct fixed_values *fixed);

static inline uint64_t steering_value(const struct steering *steering, unsigned index,
                                      const uint64_t *slots, const struct geometry *geometry) {
    unsigned source = steering->sources[index];
    return source < SIZE_SOURCE ? slots[source] & steering->masks[index]
                                : (uint64_t)geometry->size[source - SIZE_SOURCE];
}
