/* Rewrites arithmetic on 128-bit integers, as in hashes and generators, in 64-bit halves. Vectors
 * of the whole would be taken apart lane by lane, and take seconds to compile. */
#pragma once

#include "ir/unit.h"

/* For the unit's kernel. What it does not know how to halve stays as it is. */
weft_status halve_long_integers(struct unit *unit);
