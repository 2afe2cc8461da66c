#include "passes/footprint/conditions.h"

enum { MAX_WORK = 256 }; /* for one offset or branch, which bounds the recursion too */

const struct conditions NO_CONDITIONS = {0};

static const struct conditions *prepend(struct linearizer *linearizer,
                                        const struct condition *condition,
                                        const struct conditions *list) {
    if (!list)
        return NULL;
    for (const struct conditions *link = list; link->count; link = link->rest)
        if (link->first == condition)
            return list;
    if (list->count == MAX_ROWS - 1)
        return NULL;
    struct conditions *longer = ARENA_NEW(linearizer->terms->arena, struct conditions, 1);
    *longer = (struct conditions){condition, list, list->count + 1};
    return longer;
}

static const struct conditions *require(struct linearizer *linearizer, enum row_kind kind,
                                        unsigned width, struct condition row,
                                        const struct conditions *list) {
    row.kind = (uint16_t)kind;
    row.width = (uint16_t)width;
    row.earlier = linearizer->earlier;
    return prepend(linearizer,
                   intern(linearizer->terms->arena, &linearizer->conditions, &row, sizeof row),
                   list);
}

const struct conditions *require_both(struct linearizer *linearizer, const struct conditions *a,
                                      const struct conditions *b) {
    for (; a && a != b && a->count; a = a->rest)
        b = prepend(linearizer, a->first, b);
    return a ? b : NULL;
}

/* ---- Terms ---- */

static void add_to(struct terms *terms, struct condition *row, unsigned variable,
                   const struct term *amount) {
    const struct term *old = row->coefficients[variable];
    const struct term *sum = old ? term_add(terms, old, 1, amount) : amount;
    row->coefficients[variable] = sum->count || sum->constant ? sum : NULL;
}

static void add_row(struct terms *terms, struct condition *row, const struct term *factor,
                    const struct condition *other) {
    for (unsigned v = 0; v <= THE_CONSTANT; v++)
        if (other->coefficients[v])
            add_to(terms, row, v,
                   term_apply(terms, OP_MULTIPLY, 0, other->coefficients[v], factor));
}

/* VARIABLE_COUNT if the atom is no variable. */
static unsigned variable_of(struct linearizer *linearizer, const struct atom *atom) {
    if (atom->kind == ATOM_INPUT) {
        switch (atom->operation) {
        case INPUT_GLOBAL_ID: return FIRST_GLOBAL_ID + atom->detail;
        case INPUT_LOCAL_ID: return FIRST_LOCAL_ID + atom->detail;
        case INPUT_GROUP_ID: return FIRST_GROUP_ID + atom->detail;
        default: return THE_PASS;
        }
    }
    for (unsigned i = 0; atom->kind == ATOM_COUNTER && i < MAX_COUNTERS; i++) {
        if (linearizer->adopts_counters && !linearizer->counted[i])
            linearizer->counted[i] = atom->source;
        if (linearizer->counted[i] == atom->source)
            return FIRST_COUNTER + i;
    }
    return VARIABLE_COUNT;
}

static const struct conditions *add_term(struct linearizer *linearizer, struct condition *row,
                                         const struct term *factor, const struct term *term,
                                         const struct conditions *list);

/* Sets the row to the term's value as a signed or an unsigned number. */
static const struct conditions *read_exactly(struct linearizer *linearizer, struct condition *row,
                                             const struct term *term, bool is_signed,
                                             const struct conditions *list) {
    struct terms *terms = linearizer->terms;
    *row = (struct condition){0};
    if (!term->varies && (is_signed || term->width < 64)) {
        add_to(terms, row, THE_CONSTANT, term_resize(terms, term, 64, is_signed));
        return list;
    }
    list = add_term(linearizer, row, term_constant(terms, 64, 1), term, list);
    return require(linearizer, is_signed ? ROW_FITS_SIGNED : ROW_FITS_UNSIGNED, term->width, *row,
                   list);
}

static const struct conditions *add_atom(struct linearizer *linearizer, struct condition *row,
                                         const struct term *factor, const struct atom *atom,
                                         const struct conditions *list) {
    struct terms *terms = linearizer->terms;
    const struct term *const *operands = atom->operands;
    unsigned variable = variable_of(linearizer, atom);
    if (variable < VARIABLE_COUNT) {
        add_to(terms, row, variable, factor);
        return list;
    }
    if (atom_extends(atom)) {
        struct condition inner;
        list = read_exactly(linearizer, &inner, operands[0], atom_is(atom, OP_SIGN_EXTEND), list);
        add_row(terms, row, factor, &inner);
        return list;
    }
    if (atom_is(atom, OP_TRUNCATE))
        return add_term(linearizer, row, factor, operands[0], list);
    if (!atom_is(atom, OP_MULTIPLY) || (operands[0]->varies && operands[1]->varies))
        return NULL;
    const struct term *fixed = term_resize(terms, operands[operands[0]->varies], 64, true);
    return add_term(linearizer, row, term_apply(terms, OP_MULTIPLY, 0, factor, fixed),
                    operands[operands[1]->varies], list);
}

/* Adds a multiple of something that equals the term modulo 2^width. */
static const struct conditions *add_term(struct linearizer *linearizer, struct condition *row,
                                         const struct term *factor, const struct term *term,
                                         const struct conditions *list) {
    struct terms *terms = linearizer->terms;
    if (++linearizer->work > MAX_WORK)
        return NULL;
    const struct term *varying = varying_part(terms, term);
    const struct term *fixed = term_resize(terms, term_add(terms, term, -1, varying), 64, true);
    add_to(terms, row, THE_CONSTANT, term_apply(terms, OP_MULTIPLY, 0, factor, fixed));
    for (unsigned i = 0; list && i < varying->count; i++)
        list = add_atom(linearizer, row, term_scale(terms, factor, varying->addends[i].factor),
                        varying->addends[i].atom, list);
    return list;
}

const struct conditions *linearize_offset(struct linearizer *linearizer, const struct term *offset,
                                          struct condition *row) {
    *row = (struct condition){.kind = ROW_OFFSET};
    linearizer->work = 0;
    linearizer->adopts_counters = true;
    const struct conditions *list =
        add_term(linearizer, row, term_constant(linearizer->terms, 64, 1), offset, &NO_CONDITIONS);
    linearizer->adopts_counters = false;
    return list;
}

/* ---- Comparisons ---- */

static const struct conditions *require_comparison(struct linearizer *linearizer,
                                                   struct comparison test,
                                                   const struct conditions *list) {
    struct terms *terms = linearizer->terms;
    bool is_ordered = relation_is_ordered(test.relation);
    const struct atom *limit = lone_atom(test.b);
    if (is_ordered && test.b->varies && atom_is(limit, OP_MIN) &&
        limit->detail == (test.relation & SIGNED) && ++linearizer->work < MAX_WORK) {
        for (size_t i = 0; i < 2; i++)
            list = require_comparison(
                linearizer, (struct comparison){test.a, limit->operands[i], test.relation}, list);
        return list;
    }

    bool is_signed = !is_ordered || test.relation & SIGNED;
    const struct term *minus_one = term_constant(terms, 64, -1);
    struct condition a, gap, reverse = {0};
    list = read_exactly(linearizer, &a, test.a, is_signed, list);
    list = read_exactly(linearizer, &gap, test.b, is_signed, list);
    add_row(terms, &gap, minus_one, &a);
    if (test.relation == UNEQUAL)
        return require(linearizer, ROW_NOT_ZERO, 64, gap, list);
    if (test.relation == EQUAL) {
        add_row(terms, &reverse, minus_one, &gap);
        list = require(linearizer, ROW_NOT_NEGATIVE, 64, reverse, list);
    }
    if (!(test.relation & EQUAL))
        add_to(terms, &gap, THE_CONSTANT, minus_one);
    return require(linearizer, ROW_NOT_NEGATIVE, 64, gap, list);
}

const struct conditions *require_truth(struct linearizer *linearizer, const struct term *condition,
                                       const struct conditions *list) {
    struct terms *terms = linearizer->terms;
    const struct term *parts[MAX_CONJUNCTS];
    size_t count = split_conjunction(condition, parts);
    linearizer->work = 0;
    for (size_t i = 0; list && i < count; i++) {
        struct comparison test = {term_constant(terms, 1, 0), parts[i], LESS};
        if (parts[i]->varies && !as_comparison(parts[i], &test))
            return NULL;
        list = require_comparison(linearizer, test, list);
    }
    return list;
}
