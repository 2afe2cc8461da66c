#include "passes/footprint/facts.h"

#include "base/numbers.h"

enum {
    MAX_DEPTH = 64,
    MAX_WORK = 1 << 19,
    MAX_WORK_FOR_A_QUESTION = 1 << 11,
    MAX_KEYS_TRIED = 64,
    MAX_KEYS_USED = 4,
};

struct knowledge {
    const struct node *fact;   /* for a key */
    const struct node *answer; /* remembered from `moment` */
    size_t moment;
    /* For a lone atom: the other keys with facts in which it is the youngest. */
    LIST(const struct term *) keys;
};

struct change {
    struct knowledge *key;
    const struct node *previous;
    struct knowledge *listed_under; /* if this change put the key on a list */
    size_t number;
};

static struct knowledge *knowledge_of(struct facts *facts, const struct term *term) {
    struct knowledge *knowledge = map_get(&facts->knowledge, term);
    if (!knowledge) {
        knowledge = ARENA_NEW(facts->terms->arena, struct knowledge, 1);
        map_put(facts->terms->arena, &facts->knowledge, term, knowledge);
    }
    return knowledge;
}

/* Differs whenever the facts do. */
static size_t moment(const struct facts *facts) {
    return facts->changes.count ? facts->changes.items[facts->changes.count - 1].number : 0;
}

static const struct node *number(struct facts *facts, int64_t value, unsigned width) {
    return record_constant(facts->recording, range_between(value, value, width));
}

static const struct node *anything(struct facts *facts, unsigned width) {
    return record_constant(facts->recording, full_range(width));
}

static const struct node *combine(struct facts *facts, enum operation operation, unsigned width,
                                  const struct node *a, const struct node *b) {
    return record(facts->recording, operation, width, 0, a, b);
}

static bool may_work(struct facts *facts) {
    bool may = facts->depth < MAX_DEPTH && facts->work < facts->work_limit;
    facts->work += may;
    return may;
}

static const struct node *range_of(struct facts *facts, const struct term *term);
static void assume(struct facts *facts, const struct term *condition);

/* ---- Ranges ---- */

static const struct node *range_given(struct facts *facts, const struct term *condition,
                                      const struct term *term) {
    struct facts_mark mark = facts_mark(facts);
    facts->reached = anything(facts, 1);
    assume(facts, condition);
    const struct node *range =
        combine(facts, OP_IF_ANY, term->width, range_of(facts, term), facts->reached);
    facts_restore(facts, mark);
    return range;
}

static const struct node *range_of_atom(struct facts *facts, const struct atom *atom) {
    const struct term *const *operands = atom->operands;
    if (atom->kind == ATOM_INPUT)
        return record_input(facts->recording, atom->operation, atom->detail, atom->width);
    if (atom->kind == ATOM_SELECT) {
        const struct node *a = range_given(facts, operands[0], operands[1]);
        const struct node *b = range_given(facts, term_not(facts->terms, operands[0]), operands[2]);
        return combine(facts, OP_JOIN, atom->width, a, b);
    }
    if (atom->kind != ATOM_OPERATION)
        return anything(facts, atom->width);
    const struct node *a = range_of(facts, operands[0]);
    const struct node *b = operands[1] ? range_of(facts, operands[1]) : NULL;
    return record(facts->recording, atom->operation, operands[0]->width, atom->detail, a, b);
}

/* The range of `term` as `factor * part` and the rest. */
static const struct node *range_around(struct facts *facts, const struct term *term, int64_t factor,
                                       const struct term *part, const struct node *part_range) {
    unsigned width = term->width;
    const struct term *rest = term_add(facts->terms, term, (int64_t)-(uint64_t)factor, part);
    if (factor == -1)
        return combine(facts, OP_SUBTRACT, width, range_of(facts, rest), part_range);
    const struct node *scaled =
        combine(facts, OP_MULTIPLY, width, part_range, number(facts, factor, width));
    return combine(facts, OP_ADD, width, scaled, range_of(facts, rest));
}

static const struct addend *youngest(const struct term *term) {
    return &term->addends[term->count - 1];
}

/* The multiple of a key that cancels the term's youngest atom and brings in no other; or 0. */
static int64_t multiple_in(const struct term *term, const struct term *key) {
    for (unsigned i = 0; i < key->count; i++)
        if (!factor_of(term, key->addends[i].atom))
            return 0;
    int64_t wanted = youngest(term)->factor, unit = youngest(key)->factor;
    return unit > 0 && wanted % unit == 0 ? wanted / unit : 0;
}

/* Whether the atom is its first operand divided by 2, rounded either way. */
static bool is_half(const struct atom *atom) {
    bool divides = atom_is(atom, OP_DIVIDE);
    return (divides || atom_is(atom, OP_SHIFT_RIGHT)) && !atom->operands[1]->count &&
           atom->operands[1]->constant == (divides ? 2 : 1);
}

/* Twice `low + (high - low) / 2` is `low + high`, less what the division dropped. */
static const struct node *meet_with_doubled(struct facts *facts, const struct term *term,
                                            const struct node *range) {
    const struct atom *half = youngest(term)->atom;
    const struct term *rest = term_add(facts->terms, term, -1, term_of_atom(facts->terms, half));
    const struct node *dropped = record(
        facts->recording, OP_REMAINDER, term->width, atom_is(half, OP_DIVIDE) ? half->detail : 0,
        range_of(facts, half->operands[0]), number(facts, 2, term->width));
    const struct node *doubled =
        combine(facts, OP_SUBTRACT, term->width,
                range_of(facts, term_add(facts->terms, half->operands[0], 2, rest)), dropped);
    return record_preimage(facts->recording, term->width, range, term->width, doubled, 2);
}

static const struct node *range_of_sum(struct facts *facts, const struct term *term) {
    const struct term *atom = term_of_atom(facts->terms, youngest(term)->atom);
    const struct node *range =
        range_around(facts, term, youngest(term)->factor, atom, range_of(facts, atom));
    const struct knowledge *known = knowledge_of(facts, atom);
    size_t count = known->keys.count, used = 0;
    for (size_t i = 0; i < MIN(count, MAX_KEYS_TRIED) && used < MAX_KEYS_USED; i++) {
        const struct term *key = known->keys.items[count - 1 - i];
        int64_t multiple = multiple_in(term, key);
        if (!multiple)
            continue;
        used++;
        range = combine(facts, OP_MEET, term->width, range,
                        range_around(facts, term, multiple, key, knowledge_of(facts, key)->fact));
    }
    bool is_midpoint =
        term->count > 1 && youngest(term)->factor == 1 && is_half(youngest(term)->atom);
    return is_midpoint ? meet_with_doubled(facts, term, range) : range;
}

static const struct node *work_out_range(struct facts *facts, const struct term *term) {
    const struct atom *atom = lone_atom(term);
    if (atom) {
        const struct node *range = range_of_atom(facts, atom),
                          *fact = knowledge_of(facts, term)->fact;
        return fact ? combine(facts, OP_MEET, term->width, range, fact) : range;
    }
    const struct term *varying = varying_part(facts->terms, term);
    if (varying->count && varying != term)
        return range_around(facts, term, 1, varying, range_of(facts, varying));
    return range_of_sum(facts, term);
}

static const struct node *range_of(struct facts *facts, const struct term *term) {
    if (!term->count)
        return number(facts, term->constant, term->width);
    struct knowledge *known = knowledge_of(facts, term);
    if (known->answer && (known->moment == moment(facts) || !term->varies))
        return known->answer;
    if (!may_work(facts))
        return known->fact ? known->fact : anything(facts, term->width);
    facts->depth++;
    const struct node *range = work_out_range(facts, term);
    facts->depth--;
    if (facts->work < facts->work_limit) {
        known->answer = range;
        known->moment = moment(facts);
    }
    return range;
}

/* ---- Learning ---- */

static void set_fact(struct facts *facts, const struct term *key, const struct node *range) {
    struct arena *arena = facts->terms->arena;
    struct change change = {.key = knowledge_of(facts, key), .number = ++facts->changes_made};
    change.previous = change.key->fact;
    change.key->fact = range;
    if (!change.previous && !lone_atom(key)) {
        change.listed_under = knowledge_of(facts, term_of_atom(facts->terms, youngest(key)->atom));
        LIST_PUSH(arena, change.listed_under->keys, key);
    }
    LIST_PUSH(arena, facts->changes, change);
}

static void narrow(struct facts *facts, const struct term *term, const struct node *range);

/* x is x / d * d + x % d, so a guard on a row or a column bounds the id that they came from. */
static void narrow_dividend(struct facts *facts, const struct atom *division) {
    const struct term *x = division->operands[0], *d = division->operands[1];
    const struct node *quotient =
        range_of(facts, term_apply(facts->terms, OP_DIVIDE, division->detail, x, d));
    const struct node *remainder =
        range_of(facts, term_apply(facts->terms, OP_REMAINDER, division->detail, x, d));
    const struct node *product =
        combine(facts, OP_MULTIPLY, x->width, quotient, range_of(facts, d));
    const struct node *sum = combine(facts, OP_ADD, x->width, product, remainder);
    narrow(facts, x, combine(facts, OP_MEET, x->width, range_of(facts, x), sum));
}

static void narrow_to_preimage(struct facts *facts, const struct term *inner,
                               const struct term *key, const struct node *range) {
    narrow(facts, inner,
           record_preimage(facts->recording, inner->width, range_of(facts, inner), key->width,
                           range, key->addends[0].factor));
}

/* Passes a fact about a key with one addend on to what that is made from. */
static void narrow_inside(struct facts *facts, const struct term *key, const struct node *range) {
    const struct atom *atom = key->addends[0].atom;
    const struct term *operand = atom->operands[0];
    if (!lone_atom(key))
        narrow_to_preimage(facts, term_of_atom(facts->terms, atom), key, range);
    else if (atom_is(atom, OP_TRUNCATE))
        narrow_to_preimage(facts, operand, key, range);
    else if (atom_extends(atom))
        narrow(facts, operand,
               record(facts->recording, OP_TRUNCATE, key->width, operand->width, range, NULL));
    else if (atom_is(atom, OP_DIVIDE) || atom_is(atom, OP_REMAINDER))
        narrow_dividend(facts, atom);
}

/* The range replaces the term's fact, so it should hold all that is known. */
static void narrow(struct facts *facts, const struct term *term, const struct node *range) {
    struct terms *terms = facts->terms;
    unsigned width = term->width;
    if (!term->varies || node_is_full(range, width) || !may_work(facts))
        return;
    const struct term *key = varying_part(terms, term);
    const struct node *rest = range_of(facts, term_add(terms, term, -1, key));
    if (youngest(key)->factor < 0 && width > 1) {
        key = term_scale(terms, key, -1);
        range = combine(facts, OP_SUBTRACT, width, rest, range);
    } else {
        range = combine(facts, OP_SUBTRACT, width, range, rest);
    }
    set_fact(facts, key, range);
    facts->depth++;
    if (key->count == 1)
        narrow_inside(facts, key, range);
    facts->depth--;
}

/* Narrows a term, and notes that no launch gets here which leaves it no value. */
static void require(struct facts *facts, const struct term *term, const struct node *range) {
    const struct range *constant = node_constant(range);
    if (!constant || range_is_empty(*constant))
        facts->reached = combine(facts, OP_IF_ANY, term->width, range, facts->reached);
    narrow(facts, term, range);
}

static void assume_comparison(struct facts *facts, const struct comparison *test) {
    struct recording *recording = facts->recording;
    unsigned width = test->a->width, relation = test->relation;
    const struct node *a = range_of(facts, test->a), *b = range_of(facts, test->b);
    if (test->a->varies || !test->b->varies)
        require(facts, test->a, record(recording, OP_WHERE, width, relation, a, b));
    if (test->b->varies)
        require(facts, test->b,
                record(recording, OP_WHERE, width, reverse_relation(relation), b, a));
    if (!test->a->varies || !test->b->varies)
        return;

    const struct term *difference = term_add(facts->terms, test->b, -1, test->a);
    const struct node *old = range_of(facts, difference);
    require(
        facts, difference,
        relation_is_ordered(relation)
            ? combine(facts, OP_MEET, width, old, record(recording, OP_GAP, width, relation, a, b))
            : record(recording, OP_WHERE, width, relation, old, number(facts, 0, width)));
}

static void assume(struct facts *facts, const struct term *condition) {
    const struct term *parts[MAX_CONJUNCTS];
    size_t count = split_conjunction(condition, parts);
    const struct node *truth = number(facts, true, 1);
    for (size_t i = 0; i < count; i++) {
        struct comparison comparison;
        if (!as_comparison(parts[i], &comparison)) {
            require(facts, parts[i], combine(facts, OP_MEET, 1, range_of(facts, parts[i]), truth));
            continue;
        }
        /* The outcome is a fact too, since no range can say that a number is not in the middle. */
        const struct term *outcome = term_of_atom(facts->terms, parts[i]->addends[0].atom);
        const struct node *earlier = knowledge_of(facts, outcome)->fact;
        const struct node *now = number(facts, outcome == parts[i], 1);
        if (!earlier)
            assume_comparison(facts, &comparison);
        require(facts, outcome, earlier ? combine(facts, OP_MEET, 1, earlier, now) : now);
    }
}

/* ---- Questions ---- */

struct facts facts_begin(struct terms *terms, struct recording *recording) {
    struct facts facts = {.terms = terms, .recording = recording};
    facts.reached = anything(&facts, 1);
    return facts;
}

void facts_restore(struct facts *facts, struct facts_mark mark) {
    while (facts->changes.count > mark.change_count) {
        const struct change *change = &facts->changes.items[--facts->changes.count];
        change->key->fact = change->previous;
        if (change->listed_under)
            change->listed_under->keys.count--;
    }
    facts->reached = mark.reached;
}

static struct facts *begin_question(struct facts *facts) {
    facts->work_limit = MIN(facts->work + MAX_WORK_FOR_A_QUESTION, MAX_WORK);
    return facts;
}

const struct node *facts_range(struct facts *facts, const struct term *term) {
    return range_of(begin_question(facts), term);
}

const struct node *facts_range_if_reached(struct facts *facts, const struct term *term) {
    return combine(facts, OP_IF_ANY, term->width, facts_range(facts, term), facts->reached);
}

void facts_narrow(struct facts *facts, const struct term *term, const struct node *range) {
    if (!node_is_full(range, term->width))
        narrow(facts, term, combine(facts, OP_MEET, term->width, facts_range(facts, term), range));
}

void facts_assume(struct facts *facts, const struct term *condition) {
    assume(begin_question(facts), condition);
}
