/* Recovers plain quotients and remainders, by which kernels turn one id into a row and a column. */
#pragma once

#include "passes/footprint/terms.h"

/* An equal term, without the detour round MIN / -1 that ir/arithmetic.h builds, and with
 * x - x / d * d as x % d. It looks only at the last operation, so each value is put through it. */
const struct term *simplify_divisions(struct terms *terms, const struct term *term);
