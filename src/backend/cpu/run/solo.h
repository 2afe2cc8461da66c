/* Threads whose atomics meet in a cache line can be many times slower together than one is alone.
 *
 * So a pass of such a kernel may start on the caller alone, and stays there as long as it keeps
 * ahead of the pace that all threads last had. Falling behind costs it little, and makes further
 * attempts rarer. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts as zeros. */
struct solo_record {
    _Atomic float shared_pace;  /* nanoseconds by the clock for a cell, or 0 */
    _Atomic int shared_passes;  /* that are to come before the next attempt */
    _Atomic int setbacks, wins; /* in a row */
};

/* One pass. */
struct solo {
    bool is_timed, is_attempt, is_ahead;
    int64_t start, cells, cells_run;
    float shared_pace;
};

struct solo begin_solo(struct solo_record *record, int64_t cells, int threads, int64_t now);
/* After more cells of an attempt. Returns whether it is still ahead. */
bool solo_goes_on(struct solo *solo, int64_t cells, int64_t now);
/* For a pass that is timed. */
void end_solo(struct solo_record *record, const struct solo *solo, int64_t now);
