/* A kernel's integers and pointers as terms. A pointer's term is its offset from its root, in
 * bytes.
 *
 * A value that a loop advances by a fixed step is its start plus the step times the loop's counter,
 * so the inductions of one loop stay related to each other and to where they began. */
#pragma once

#include "ir/values.h"
#include "passes/footprint/terms.h"

struct kernel_values {
    struct unit *unit;
    struct cfg *cfg;
    block_list blocks; /* in a walk of the dominator tree, which has forward edges go forward */
    struct terms terms;
    struct map by_value, steps, roots;
};

struct kernel_values *describe_values(struct unit *unit);

/* Null for what is neither a pointer nor an integer of up to 64 bits. */
const struct term *term_of(struct kernel_values *values, LLVMValueRef value);

/* What each iteration adds to a header's phi. Null unless that is always the same. */
const struct term *induction_step(const struct kernel_values *values, LLVMValueRef phi);

/* What is true whenever control takes this edge. */
const struct term *edge_condition(struct kernel_values *values, const struct block *from,
                                  const struct block *to);

/* As pointer_roots, remembered. */
const value_list *roots_of(struct kernel_values *values, LLVMValueRef pointer);

/* The loop that this block heads, if it has one way in and one back edge. */
static inline const struct loop *simple_loop_at(const struct block *block) {
    const struct loop *loop = block->loop;
    return loop && loop->header == block && loop->preheader && loop->latch ? loop : NULL;
}
