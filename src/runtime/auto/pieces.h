/* Cuts a launch into pieces that run one after another: by passes if it has several, and otherwise
 * by groups. A long launch can then learn from its own beginning. */
#pragma once

#include "runtime/plan.h"

/* 1 where pieces would leave some of the threads idle, or groups may wait for each other. */
int count_pieces(const struct plan *plan, int threads);

/* Narrows the plan to the pieces of `whole` from `first` up to `end`, of `count`. */
void select_pieces(struct plan *plan, const struct launch *whole, int first, int end, int count);
