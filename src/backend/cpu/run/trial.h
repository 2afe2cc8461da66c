/* Which way of running a kernel (task.h) is fastest depends on the data and the processor, so it is
 * measured. Nearly all chunks go to the leading way. Now and then one is a bout, in which the
 * leader and a rival take a half each, and a rival that keeps winning takes the lead.
 *
 * Bouts fall at random, so they sample every part of an uneven range, and they never stop, so they
 * follow the data. They become rarer until what they lose is small beside the work between them.
 * Threads share a trial without a lock, since a lost update costs only one result. */
#pragma once

#include "backend/cpu/task.h"

#include <stdatomic.h>

struct trial {
    uint32_t ways; /* those that take part, a bit each */
    _Atomic enum way leader;
    struct rival {
        _Atomic int bouts;
        _Atomic float score;    /* its advantage over the leader, summed and fading */
        _Atomic float interval; /* the mean nanoseconds of work from one bout to the next */
    } rivals[WAY_COUNT];
};

/* WEFT_CPU_WAY may name the only way to use, for kernels that have it. */
weft_status trial_begin(struct trial *trial, uint32_t ways);

static inline enum way trial_leader(const struct trial *trial) {
    return atomic_load_explicit(&trial->leader, memory_order_relaxed);
}

static inline bool trial_has_rivals(const struct trial *trial) {
    return trial->ways & (trial->ways - 1);
}

struct bout {
    enum way ways[2]; /* in the order that they run */
    float cell_nanoseconds[2];
};

/* Whether a chunk that should take so long is to be a bout, whose ways it then fills in. */
bool trial_wants_bout(struct trial *trial, float nanoseconds, int64_t clock, struct bout *bout);
/* Each way has run about `cells`. */
void trial_record(struct trial *trial, const struct bout *bout, int64_t cells);
