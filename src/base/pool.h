/* The process-wide threads that help a caller with its work. There are as many, the caller
 * included, as WEFT_THREADS says or else as the affinity mask allows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The most threads that can be in one job, the caller included. Starts no thread. */
int pool_thread_count(void);

/* Calls `work` on this thread as worker 0, and on up to `threads - 1` idle pool threads as workers
 * 1, 2 and so on; returns when all those calls have. Helpers may join late or never, as when
 * another caller has them, so workers claim their shares from `context` as they go. */
void pool_run(int threads, void (*work)(void *context, int worker), void *context);

enum { POOL_MOST_WANTS = 4 };

struct pool_want {
    const void *start;
    size_t bytes;
    bool writes;
};

/* For a helper: asks for memory that the caller has just written, whose lines would otherwise
 * arrive one after another. The next job probably has it at the same address, so the helper then
 * asks again for what each `place` last named, while it joins. */
void pool_fetch(unsigned place, struct pool_want want);
