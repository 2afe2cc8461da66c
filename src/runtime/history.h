/* What a composite device has learned about a kernel, in a record for each size of launch. */
#pragma once

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

struct plan;

/* The first member of its owner's own record. */
struct record {
    struct record *next;
    const void *owner;
    uint32_t size_class;
    float work; /* of the launch that it was made for */
    pthread_mutex_t lock;
};

enum { HISTORY_CHAINS = 16 };

/* Chains only grow, so launches walk them with no lock. */
struct history {
    _Atomic(struct record *) chains[HISTORY_CHAINS];
};

/* Finds the record for launches of the plan's size, or adds one of `bytes` zeros. Null if there is
 * no memory. */
struct record *history_find(const struct plan *plan, const void *owner, size_t bytes);

/* The same owner's record for the closest other size, or null. */
struct record *history_nearest(const struct plan *plan, const struct record *record);

void history_free(struct history *history);
