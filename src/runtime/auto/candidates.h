/* The devices among which `auto` chooses. It knows only the CPU until launches have taken long
 * enough to be worth starting the drivers, which then happens in the background. */
#pragma once

#include "base/background.h"
#include "runtime/auto/policy.h"

struct candidates {
    const struct backend *const *backends; /* where GPUs are looked for, the preferred first */
    size_t backend_count;
    int64_t (*clock)(void);
    _Atomic int64_t savings; /* the nanoseconds that a GPU might have saved so far */
    _Atomic bool is_searching;
    struct chore search;
    _Atomic size_t count; /* 0 until the search has ended */
    /* The CPU, the GPUs, and if there are any, a split over all of those. */
    struct device *devices[MAX_OPTIONS];
};

/* Starting a GPU takes about 320 ms, which a program that is about to exit would wait for. */
enum { SAVINGS_WORTH_A_SEARCH = 100000000 };

/* Adds to the savings, and starts the search once they justify it. */
void candidates_encourage(struct candidates *candidates, int64_t nanoseconds);

/* Where a driver gives no identity, two back ends that name one model are taken to see one card. */
bool same_card(const struct device *a, const struct device *b);
