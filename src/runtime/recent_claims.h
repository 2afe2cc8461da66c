/* A program mostly repeats its launches, and a footprint can take longer to evaluate than a small
 * launch takes to run. So each thread remembers what its latest ones proved. */
#pragma once

#include "runtime/kernel.h"

/* Gives what footprint_evaluate would. */
void prove_claims(const struct kernel *kernel, const struct footprint_query *query,
                  size_t slot_count, uint64_t proved[BITS_WORDS(MAX_CLAIMS)]);
