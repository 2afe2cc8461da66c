/* Gives each thread its own copy of the tallies, which needs no lock. */
#pragma once

#include "passes/tallies.h"

/* What copies of all the tallies take, a multiple of SCRATCH_ALIGNMENT. */
uint64_t tally_bytes(const struct tallies *tallies, const uint64_t *slots);
/* Makes the copies in `memory`, and points the slots at them. */
void open_tallies(const struct tallies *tallies, uint64_t *slots, char *memory);
/* Each thread starts at a place of its own, so that they do not fight over one cache line. */
void fold_tallies(const struct tallies *tallies, const uint64_t *copy_slots, const uint64_t *slots,
                  int thread, int threads);
