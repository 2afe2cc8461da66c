#pragma once

#include "passes/footprint/facts.h"
#include "passes/footprint/values.h"

/* Given the facts on the way into a simple loop, adds those that hold in all its iterations: ranges
 * for the header's phis, for the loop's counter, and for the distances that its exits watch. */
void learn_invariants(struct kernel_values *values, struct facts *facts, const struct loop *loop);
