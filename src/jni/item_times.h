/* Foresees whether a launch may have a work item that runs for long. An item that has no loop is
 * short. Any other is taken to grow with the launch's numbers and lengths, by at most the power to
 * which its loops nest. Any number of threads may use one record. */
#pragma once

#include "runtime/launch.h"

/* As long as the garbage collector may be kept waiting. */
enum { LONG_ITEM_NANOSECONDS = 50000000 };

/* All zeros at first. */
struct item_times {
    _Atomic bool has_been_timed;
    _Atomic float safe_sizes[MAX_PARAMETERS]; /* up to which items should be short */
    /* Copying may cost this much more before the last long item is forgotten. */
    _Atomic int64_t allowance;
};

/* How long the CPU had a launch's arrays for, in nanoseconds. */
struct hold_times {
    int64_t longest, total;
};

bool is_beyond_experience(const struct item_times *times, const struct launch_request *request);
/* For a launch that was beyond experience. */
void extend_experience(struct item_times *times, const struct launch_request *request,
                       struct hold_times held);
