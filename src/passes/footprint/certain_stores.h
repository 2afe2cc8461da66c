#pragma once

#include "passes/footprint/coverage.h"
#include "passes/footprint/survey.h"

/* Finds the stores whose offsets and conditions are linear, and selects their coefficients. */
struct coverage find_certain_stores(struct kernel_values *values, const struct survey *survey,
                                    struct recording *recording, struct selection *selection);
