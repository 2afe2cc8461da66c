/* What is known at one point of a kernel, and the ranges that terms therefore have there.
 *
 * A fact gives a range to a key: the varying part of a term, with its youngest atom's factor made
 * positive. So `i + 1 < n` is a fact about i, and `j < i` is about j, about i and about their
 * difference. A sum is bounded by its atoms, and also by each key that is part of it, which is how
 * a guard on `x + dx` reaches `y * w + x + dx`.
 *
 * Facts are undone in the reverse of their order. Work is limited for each question and in all, and
 * past a limit the answer is the full range. */
#pragma once

#include "passes/footprint/terms.h"

struct facts_mark {
    size_t change_count;
    const struct node *reached;
};

struct facts {
    struct terms *terms;
    struct recording *recording;
    const struct node *reached; /* empty in a launch that cannot get here */
    struct map knowledge;
    LIST(struct change) changes;
    size_t changes_made, work, work_limit, depth;
};

struct facts facts_begin(struct terms *terms, struct recording *recording);

static inline struct facts_mark facts_mark(const struct facts *facts) {
    return (struct facts_mark){facts->changes.count, facts->reached};
}
void facts_restore(struct facts *facts, struct facts_mark mark);

const struct node *facts_range(struct facts *facts, const struct term *term);
/* The same, but empty in a launch that cannot get here. */
const struct node *facts_range_if_reached(struct facts *facts, const struct term *term);

void facts_narrow(struct facts *facts, const struct term *term, const struct node *range);
void facts_assume(struct facts *facts, const struct term *condition);
