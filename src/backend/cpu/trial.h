/* Gathers and lane-by-lane work make some kernels faster one item at a time, and which ones depends
 * on the data and the processor. So such a kernel is compiled both ways, its first chunks
 * alternate, and the way that wins most of those pairs is kept. Threads share a trial without a
 * lock, since a lost update costs only a vote. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts as all zeros. */
struct trial {
    _Atomic int64_t cell_count; /* of the launch that began it */
    _Atomic int runs, scalar_lead;
    _Atomic float latest[2]; /* nanoseconds for a cell: vector, scalar */
};

/* Begins anew if this launch is much larger than the one that began it. */
void trial_enter(struct trial *trial, int64_t cell_count);
bool trial_picks_scalar(const struct trial *trial);
void trial_record(struct trial *trial, bool scalar, float cell_nanoseconds);
