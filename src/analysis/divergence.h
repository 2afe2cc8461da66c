/* Where work items that start together take different paths, and what that makes of their values.
 *
 * The model: the lanes visit blocks in the order of analysis/cfg.h. A lane that branches forward
 * waits at its target, and the next block to run is the earliest at which any lane may be waiting.
 * The blocks where others may wait while a block runs are its frontier. This is the partial
 * linearization of Moll and Hack (PLDI 2018): a uniform branch stays a branch, and lanes rejoin as
 * early as they can.
 *
 * The function is in the form that passes/normalize.h gives. */
#pragma once

#include "analysis/cfg.h"
#include "analysis/shape.h"

struct block_flow {
    block_list frontier; /* in order */
    /* Lanes may come at different times and wait here, and it may be visited with none. */
    bool collects;
    /* Every lane that ran the block's source, and no other, runs this block. */
    bool complete;
};

struct divergence {
    struct cfg *cfg;
    struct block_flow *flow; /* by block index */
    struct map shapes;
    struct map guesses;
};

/* Global and local ids, allocas and atomics' results are varying. So is `lane_index`, an optional
 * parameter of the function, which goes up by one from each lane to the next. */
struct divergence *analyze_divergence(struct unit *unit, LLVMValueRef function,
                                      LLVMValueRef lane_index);
/* The same, but where `may_guess` allows, a likely shape is taken as certain. Whoever runs the
 * lanes must test each guess. */
struct divergence *analyze_divergence_guessing(struct unit *unit, LLVMValueRef function,
                                               LLVMValueRef lane_index,
                                               const struct map *may_guess);
bool is_guess(const struct divergence *divergence, LLVMValueRef value);

/* For an item that runs alone, where everything is uniform. */
struct divergence *assume_no_divergence(struct unit *unit, LLVMValueRef function);

struct shape shape_of(const struct divergence *divergence, LLVMValueRef value);
bool is_uniform(const struct divergence *divergence, LLVMValueRef value);
bool branch_is_varying(const struct divergence *divergence, const struct block *block);

/* Whether any lanes that run this block are all the lanes that there are. */
bool all_lanes_reach(const struct divergence *divergence, const struct block *block);

/* The last block before this one, in its loop or one around that, which all its lanes have run. */
struct block *block_source(const struct block *block);
bool is_back_edge(const struct block *from, const struct block *to);
/* The block that runs next, when `from` has sent lanes forward to `to`, which may be null. */
struct block *next_to_run(const struct divergence *divergence, const struct block *from,
                          struct block *to);
