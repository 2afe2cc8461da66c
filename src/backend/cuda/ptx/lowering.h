/* The steps of ptx_compile, in their order, and what they share. */
#pragma once

#include "backend/cuda/ptx/ptx.h"
#include "ir/builtins.h"
#include "ir/values.h"

enum address_space { SPACE_GLOBAL = 1, SPACE_SHARED = 3 };

struct barrier {
    LLVMValueRef call;
    /* Items that wait at the same time must agree on it. It is 1 for all the barriers that the
     * whole group is known to reach together, and never 0. */
    unsigned ticket;
    bool follows_exit; /* an item may have left at a check or a poll since the previous barrier */
};

struct lowering {
    struct unit *unit;
    const struct prepared_kernel *kernel;
    const struct variant *variant;
    LLVMValueRef function; /* the kernel, until build_entry moves its body to the entry */
    LLVMValueRef shared;   /* the start of the block's shared memory */
    struct ptx_traits traits;
    bool wants_registers; /* to overlap a loop's rounds, at the price of resident threads */

    LIST(struct barrier) barriers;
    unsigned last_ticket;

    /* From build_entry. */
    LLVMValueRef global_id[3];
    LLVMValueRef start;     /* the branch from the entry's prologue to the kernel's body */
    LLVMBasicBlockRef exit; /* where every thread ends; it has no phis */
};

/* For a kernel with no loop: whether no item loads what it may have stored. */
bool loads_precede_stores(const struct lowering *lowering);
/* Whether the kernel is a small one that takes roots in a loop. */
bool loops_over_roots(const struct lowering *lowering);
void find_barriers(struct lowering *lowering);
void unroll_short_loops(struct lowering *lowering);
void back_off_in_waits(struct lowering *lowering);
void redirect_tallies(struct lowering *lowering);
void lower_atomics(struct lowering *lowering);
/* Makes the entry, and replaces the kernel's parameters, ids, sizes and pass. */
void build_entry(struct lowering *lowering);
/* Replaces checks, polls and barriers, and has the group wait for its local memory's zeros. */
void lower_faults(struct lowering *lowering);
void hide_null_pointers(struct lowering *lowering);

/* These come after the optimizer, which would undo them. */
void issue_loads_early(struct lowering *lowering);
void delay_stores(struct lowering *lowering); /* only where loads_precede_stores */
void unbranch_roots(struct lowering *lowering);
void shorten_divisions(struct lowering *lowering);
void select_instructions(struct lowering *lowering);

/* ---- Helpers ---- */

value_list list_builtin_calls(const struct lowering *lowering, enum builtin builtin);

/* The operation and its type, less the width. */
const char *atomic_operation_text(enum atomic_operation operation);

/* Each includes the one before. */
enum ptx_effects { PTX_PURE, PTX_VOLATILE, PTX_ORDERS_MEMORY, PTX_MEETS_GROUP };

/* The rest insert at the unit's builder. */

/* Inline PTX. Operands are numbered from $0, the result first if there is one. */
LLVMValueRef build_ptx(struct unit *unit, const char *text, enum ptx_effects effects,
                       LLVMTypeRef result, LLVMValueRef *operands, unsigned count);
/* "tid", "ntid" or "ctaid". */
LLVMValueRef read_register(struct unit *unit, const char *name, unsigned dimension);
/* For every thread of a block, as it starts and ends. The builder is at the end of a block. */
void open_tally_copies(const struct lowering *lowering);
void fold_tally_copies(const struct lowering *lowering);
