/* How many launches a thread makes between two gets. Those that a device leaves to linger share the
 * one wait at the end. */
#pragma once

#include "base/numbers.h"

extern _Thread_local struct streak {
    uint64_t so_far, previous;
} streak;

static inline void streak_note_launch(void) {
    streak.so_far++;
}

static inline void streak_note_get(void) {
    if (streak.so_far)
        streak = (struct streak){.previous = streak.so_far};
}

/* The part of a wait that falls to one launch. */
static inline float streak_share_of_wait(void) {
    return 1 / (float)MAX(MAX(streak.so_far, streak.previous), 1);
}
