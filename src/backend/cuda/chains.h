/* Starts several kernels, one after another. Each costs the driver about 3 us, and a graph of them
 * little more than one does. So a chain of functions that keeps coming gets a graph, which is then
 * only told the arguments that have changed. The GPU's context is current during these calls. */
#pragma once

#include "backend/cuda/driver.h"
#include "backend/cuda/ptx/ptx.h"

enum {
    MOST_CALLS_IN_CHAIN = 16,
    /* One kernel's run of launches can end at any length, with or without a copy at each end. */
    KNOWN_CHAINS = 4 * MOST_CALLS_IN_CHAIN,
    MOST_CALL_WORDS = ENTRY_SLOTS + MAX_SLOTS,
};

/* Each parameter starts at the word with its number. */
struct call {
    cu_function function;
    unsigned grid[3], block[3];
    unsigned shared_bytes, word_count;
    uint64_t words[MOST_CALL_WORDS];
};

/* All that is in use. */
static inline size_t call_bytes(const struct call *call) {
    return offsetof(struct call, words) + call->word_count * sizeof *call->words;
}

struct chain {
    size_t count;
    cu_function functions[MOST_CALLS_IN_CHAIN];
    size_t calls_to_save; /* that a graph would have, so far */
    uint64_t last_use;
    struct graph *graph;
};

/* Starts as all zeros. */
struct chains {
    struct chain known[KNOWN_CHAINS];
    uint64_t uses;
};

cu_result call_start(const struct call *call, cu_stream stream);

/* False, with nothing started, if there is no graph for them. */
bool chains_replay(struct chains *chains, const struct call *calls, size_t count, cu_stream stream);

/* Before the function is unloaded. */
void chains_forget(struct chains *chains, cu_function function);
