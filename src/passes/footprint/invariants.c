/* Invariants by guessing and checking. The conditions for going round again suggest where a value
 * stops. The guess is then tested by induction, on the tape: if it holds the first value, and any
 * value in it leads only to values in it, it holds them all. A guess that fails at some launch,
 * say because a step would wrap, becomes the full range there. */
#include "passes/footprint/invariants.h"

enum { MAX_CONDITIONS = 2 * MAX_CONJUNCTS };

struct search {
    struct kernel_values *values;
    struct facts *facts;
    const struct loop *loop;
    const struct term *conditions[MAX_CONDITIONS]; /* true at each back edge, earliest last */
    size_t condition_count;
};

/* A value in the first iteration, in any one, and in the one after that. */
struct recurrence {
    const struct term *start, *value, *next;
    const struct term *step; /* null unless it is fixed */
};

static void add_conditions(struct search *search, const struct block *from,
                           const struct block *to) {
    const struct term *parts[MAX_CONJUNCTS];
    size_t count = split_conjunction(edge_condition(search->values, from, to), parts);
    while (count-- && search->condition_count < MAX_CONDITIONS)
        if (parts[count]->varies)
            search->conditions[search->condition_count++] = parts[count];
}

static void find_conditions(struct search *search) {
    const struct loop *loop = search->loop;
    add_conditions(search, loop->latch, loop->header);
    for (const struct block *block = loop->latch; block != loop->header; block = block->dominator)
        if (block->predecessors.count == 1 && block->dominator->loop == loop)
            add_conditions(search, block->dominator, block);
}

static const struct node *combine(const struct search *search, enum operation operation,
                                  const struct recurrence *recurrence, const struct node *a,
                                  const struct node *b) {
    return record(search->facts->recording, operation, recurrence->value->width, 0, a, b);
}

/* What the back edge carries when the value is in `guess`, or is anything if that is null. */
static const struct node *next_range(const struct search *search,
                                     const struct recurrence *recurrence,
                                     const struct node *guess) {
    struct facts *facts = search->facts;
    struct facts_mark mark = facts_mark(facts);
    if (guess)
        facts_narrow(facts, recurrence->value, guess);
    for (size_t i = search->condition_count; i-- > 0;)
        facts_assume(facts, search->conditions[i]);
    const struct node *next = facts_range_if_reached(facts, recurrence->next);
    facts_restore(facts, mark);
    return next;
}

static void limit_counter(const struct search *search, enum operation operation,
                          const struct node *range, const struct term *step) {
    struct facts *facts = search->facts;
    facts_narrow(
        facts, term_counter(facts->terms, search->loop, 64),
        record(facts->recording, operation, step->width, 0, range, facts_range(facts, step)));
}

/* The guess holds the start. */
static void try_guess(const struct search *search, const struct recurrence *recurrence,
                      const struct node *guess) {
    const struct node *proved =
        combine(search, OP_IF_CLOSED, recurrence, guess, next_range(search, recurrence, guess));
    if (node_is_full(proved, recurrence->value->width))
        return;
    facts_narrow(search->facts, recurrence->value, proved);
    if (recurrence->step)
        limit_counter(search, OP_STEPS_WITHIN, proved, recurrence->step);
}

static void bound_recurrence(const struct search *search, const struct recurrence *recurrence,
                             const struct node *start) {
    const struct term *step = recurrence->step;
    const struct node *later = next_range(search, recurrence, NULL);
    bool has_direction = step && !step->count;
    if (!has_direction || step->constant > 0)
        try_guess(search, recurrence, combine(search, OP_RISE, recurrence, start, later));
    if (!has_direction || step->constant < 0)
        try_guess(search, recurrence, combine(search, OP_FALL, recurrence, start, later));
    if (step)
        return;
    facts_narrow(search->facts, recurrence->value,
                 combine(search, OP_JOIN, recurrence, start, later));
    /* It may go back and forth, as the index of a double buffer does. */
    try_guess(search, recurrence,
              combine(search, OP_JOIN, recurrence, start, next_range(search, recurrence, start)));
}

static LLVMValueRef value_from(const struct block *predecessor, LLVMValueRef phi) {
    return phi_value_from(phi, predecessor->ref);
}

static bool is_header_phi(const struct search *search, LLVMValueRef value) {
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == search->loop->header->ref;
}

/* Two phis that trade places in each iteration only ever hold what they started with. */
static bool bound_swap(const struct search *search, LLVMValueRef phi,
                       const struct recurrence *recurrence, const struct node *start) {
    const struct loop *loop = search->loop;
    LLVMValueRef other = value_from(loop->latch, phi);
    if (!is_header_phi(search, other) || value_from(loop->latch, other) != phi)
        return false;
    const struct term *other_start = term_of(search->values, value_from(loop->preheader, other));
    facts_narrow(
        search->facts, recurrence->value,
        combine(search, OP_JOIN, recurrence, start, facts_range(search->facts, other_start)));
    return true;
}

static struct recurrence recurrence_of(const struct search *search, LLVMValueRef phi) {
    struct kernel_values *values = search->values;
    return (struct recurrence){
        .start = term_of(values, value_from(search->loop->preheader, phi)),
        .value = term_of(values, phi),
        .next = term_of(values, value_from(search->loop->latch, phi)),
        .step = induction_step(values, phi),
    };
}

static void bound_phis(const struct search *search, bool with_fixed_steps) {
    FOR_EACH_PHI (phi, search->loop->header->ref) {
        struct recurrence recurrence = recurrence_of(search, phi);
        if (!recurrence.value || !recurrence.step == with_fixed_steps)
            continue;
        const struct node *start = facts_range(search->facts, recurrence.start);
        if (!bound_swap(search, phi, &recurrence, start))
            bound_recurrence(search, &recurrence, start);
    }
}

/* The distance between the two sides of an exit test bounds a loop whose ends vary together. */
static void bound_distance(const struct search *search, const struct comparison *test) {
    struct terms *terms = search->facts->terms;
    const struct term *distance = term_add(terms, test->b, -1, test->a);
    const struct term *counter = term_counter(terms, search->loop, distance->width);
    int64_t step = factor_of(distance, lone_atom(counter));
    struct recurrence recurrence = {
        .start = term_add(terms, distance, -1, term_scale(terms, counter, step)),
        .value = distance,
        .next = term_offset(terms, distance, step),
        .step = term_constant(terms, distance->width, step),
    };
    if (!step || recurrence.start->scope >= search->loop->header->tree_entry)
        return;
    const struct node *start = facts_range(search->facts, recurrence.start);
    if (test->relation == UNEQUAL)
        limit_counter(search, OP_STEPS_TO_ZERO, start, recurrence.step);
    if (test->a->varies && test->b->varies)
        bound_recurrence(search, &recurrence, start);
}

/* The recurrence of the phi, one with no fixed step, whose next value this is. */
static bool find_recurrence(const struct search *search, const struct term *next,
                            struct recurrence *recurrence) {
    FOR_EACH_PHI (phi, search->loop->header->ref) {
        *recurrence = recurrence_of(search, phi);
        if (recurrence->next == next && !recurrence->step)
            return true;
    }
    return false;
}

/* Both ends are in `range`. Their gap is the first one, or one that the exit test has allowed. */
static void assume_bracket(const struct search *search, const struct recurrence ends[2],
                           unsigned relation, const struct node *range,
                           const struct node *first_gap) {
    struct facts *facts = search->facts;
    facts_narrow(facts, ends[0].value, range);
    facts_narrow(facts, ends[1].value, range);
    const struct node *later_gap =
        record(facts->recording, OP_GAP, ends->value->width, relation, range, range);
    facts_narrow(facts, term_add(facts->terms, ends[1].value, -1, ends[0].value),
                 combine(search, OP_JOIN, ends, first_gap, later_gap));
}

/* Two ends that close in on each other, as a binary search's do, stay between where they began.
 * Neither can be shown to without the other, so one guess is tried for both. */
static void bound_bracket(const struct search *search, const struct comparison *test) {
    struct facts *facts = search->facts;
    struct recurrence ends[2], *low = &ends[0], *high = &ends[1];
    if (!relation_is_ordered(test->relation) || !find_recurrence(search, test->a, low) ||
        !find_recurrence(search, test->b, high))
        return;
    const struct node *starts[] = {facts_range(facts, low->start), facts_range(facts, high->start)};
    const struct node *gap =
        facts_range(facts, term_add(facts->terms, high->start, -1, low->start));
    const struct node *guess = combine(search, OP_JOIN, low, starts[0], starts[1]);
    struct facts_mark mark = facts_mark(facts);
    assume_bracket(search, ends, test->relation, guess, gap);
    const struct node *next = combine(search, OP_JOIN, low, next_range(search, low, NULL),
                                      next_range(search, high, NULL));
    facts_restore(facts, mark);

    assume_bracket(search, ends, test->relation, combine(search, OP_IF_CLOSED, low, guess, next),
                   gap);
    for (size_t i = 0; i < 2; i++)
        facts_narrow(facts, ends[i].value,
                     combine(search, OP_JOIN, low, starts[i], next_range(search, &ends[i], NULL)));
}

void learn_invariants(struct kernel_values *values, struct facts *facts, const struct loop *loop) {
    struct search search = {.values = values, .facts = facts, .loop = loop};
    find_conditions(&search);
    bound_phis(&search, true);
    for (size_t i = 0; i < search.condition_count; i++) {
        struct comparison test;
        if (!as_comparison(search.conditions[i], &test))
            continue;
        bound_distance(&search, &test);
        bound_bracket(&search, &test);
    }
    bound_phis(&search, false);
}
