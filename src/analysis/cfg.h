/* A function's reachable blocks, with their dominators and natural loops.
 *
 * If the graph is reducible, the blocks are numbered so that every edge but a loop's back edge goes
 * forward, and each loop is one run of numbers that starts at its header. The blocks below any
 * block in the anchor tree are such a run too. */
#pragma once

#include "base/map.h"
#include "ir/unit.h"

typedef LIST(struct block *) block_list;

struct block {
    LLVMBasicBlockRef ref;
    size_t index;
    block_list successors; /* in the terminator's order */
    block_list predecessors;
    struct block *dominator; /* the immediate one; null for the entry */
    /* The nearest dominator that is in no loop which this block is outside of; or, where such a
     * loop lies between, its header. */
    struct block *anchor;
    struct loop *loop;           /* the innermost, or null */
    size_t tree_entry, tree_end; /* its subtree's numbers in a walk of the dominator tree */
};

struct loop {
    struct block *header;
    struct block *preheader; /* the header's only predecessor outside the loop, or null */
    struct block *latch;     /* its only one inside, or null */
    struct loop *parent;
    unsigned depth; /* 1 for an outermost loop */
};

struct cfg {
    block_list blocks;
    LIST(struct loop *) loops; /* inner before outer */
    struct map by_ref;
};

/* Describes the function as it is now, in the unit's arena. */
struct cfg *cfg_build(struct unit *unit, LLVMValueRef function);

/* Null for a block that cannot be reached. */
struct block *cfg_block(const struct cfg *cfg, LLVMBasicBlockRef ref);
/* Null also for a value that is no instruction. */
struct block *cfg_block_of(const struct cfg *cfg, LLVMValueRef value);

/* A block dominates itself. */
bool block_dominates(const struct block *dominator, const struct block *block);
/* A null loop stands for the whole function, and a null block for what is outside every loop. */
bool loop_contains(const struct loop *loop, const struct block *block);
/* Those of a loop in a reducible graph, header first: a part of the graph's own list. */
block_list loop_blocks(const struct cfg *cfg, const struct loop *loop);
/* Null for null. */
const struct loop *outermost_loop(const struct loop *loop);
