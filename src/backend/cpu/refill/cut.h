/* Where an item is cut for refilling, and where in a batch's memory the stages leave what crosses
 * the cut. */
#pragma once

#include "analysis/divergence.h"
#include "backend/cpu/item/item.h"
#include "ir/values.h"

enum { MAX_CELLS = 16, CELL_BYTES = 8 };

/* The start of a batch's memory. The columns follow it. */
struct batch_header {
    uint32_t waiting, finished; /* how many items each queue has */
    uint32_t turns;             /* the most that this round may run */
    /* Uniform values, as a round finds them and as it leaves them for the next. */
    uint64_t cells[MAX_CELLS], next_cells[MAX_CELLS];
};

/* A value with the offset of its column, which has an entry for each item, or of its cell. */
struct kept {
    LLVMValueRef value;
    uint32_t offset;
};

typedef LIST(struct kept) kept_list;

struct loop_cut {
    const struct item *item;
    const struct divergence *divergence;
    const struct loop *loop;
    block_list before;  /* those from which the loop can be reached */
    block_list inside;  /* the loop's */
    block_list exiting; /* those of them that lead out, each by one edge */
    unsigned turn_cost; /* in vector instructions, roughly */

    /* What the loop needs: its header's phis, and values from before it. */
    value_list recomputed; /* operands first */
    kept_list cells, waiting;
    /* What is used after it. A null value is the number of the exit, if there are several. */
    kept_list finished; /* in the order that items finish */
    kept_list results;  /* the same, by the items' places in the batch */
    uint32_t waiting_places, finished_places;
    uint32_t bytes;
};

/* False if no loop would gain, or the item cannot be cut there. */
bool find_loop_cut(struct unit *unit, const struct item *item, const struct divergence *divergence,
                   struct loop_cut *cut);

/* The type that a kept value has in memory: one of 32 or 64 bits, or null if there is none. */
LLVMTypeRef kept_type(const struct unit *unit, LLVMValueRef value);

struct block *exit_of(const struct loop_cut *cut, const struct block *exiting);

/* Whether running it twice could show. */
bool has_effect(LLVMValueRef instruction);
