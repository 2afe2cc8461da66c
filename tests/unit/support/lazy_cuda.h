/* A stand-in for the CUDA driver, whose streams are as lazy as real ones may be: nothing happens
 * until something waits for it. Its device memory is the host's. */
#pragma once

#include "backend/cuda/stream.h"

enum { LAZY_KERNEL_SLOTS = 3 };

/* What a test gives as an executable's entry. It sees the words of a struct call. */
struct cu_function {
    void (*run)(const uint64_t *words);
};

extern struct lazy_cuda {
    size_t bytes_uploaded;
    size_t waiting;               /* operations, in all streams */
    size_t calls, calls_replayed; /* of any kernel: singly, and in graphs */
    int live_graphs, live_replays;
    bool refuses_graphs;
    int live_blocks; /* of memory, pinned or not */
    int fail_after;  /* if positive, the call that counts this down to 0 fails */
} lazy_cuda;

/* Fills in `cu`, and forgets the streams and events of any earlier start. */
void lazy_cuda_start(void);

/* The same sequence in each run. */
size_t random_below(size_t limit);
