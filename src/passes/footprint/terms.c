#include "passes/footprint/terms.h"

#include "base/numbers.h"

/* Room for the sum of two terms. */
union draft {
    struct term term;
    char room[sizeof(struct term) + 2 * MAX_ADDENDS * sizeof(struct addend)];
};

static struct term *begin_term(union draft *draft, unsigned width, uint64_t constant) {
    draft->term = (struct term){.width = width, .constant = sign_extend(constant, width)};
    return &draft->term;
}

static void append(struct term *term, const struct atom *atom, uint64_t factor) {
    int64_t wrapped = sign_extend(factor, term->width);
    if (!wrapped)
        return;
    term->addends[term->count++] = (struct addend){atom, wrapped};
    term->varies |= atom->varies;
    term->beyond_ids |= atom->beyond_ids;
    term->scope = MAX(term->scope, atom->scope);
}

static const struct term *finish_term(struct terms *terms, const struct term *term) {
    return intern(terms->arena, &terms->sums, term,
                  sizeof *term + term->count * sizeof(struct addend));
}

const struct term *term_constant(struct terms *terms, unsigned width, int64_t value) {
    union draft draft;
    return finish_term(terms, begin_term(&draft, width, value));
}

const struct term *term_of_atom(struct terms *terms, const struct atom *atom) {
    union draft draft;
    append(begin_term(&draft, atom->width, 0), atom, 1);
    return finish_term(terms, &draft.term);
}

static const struct term *new_atom(struct terms *terms, enum atom_kind kind, unsigned width,
                                   struct atom atom) {
    atom.kind = (uint16_t)kind;
    atom.width = (uint16_t)width;
    for (size_t i = 0; i < COUNT_OF(atom.operands) && atom.operands[i]; i++) {
        atom.varies |= atom.operands[i]->varies;
        atom.beyond_ids |= atom.operands[i]->beyond_ids;
        atom.scope = MAX(atom.scope, atom.operands[i]->scope);
    }
    return term_of_atom(terms, intern(terms->arena, &terms->atoms, &atom, sizeof atom));
}

static const struct term *new_operation(struct terms *terms, enum operation operation,
                                        unsigned width, unsigned detail, const struct term *a,
                                        const struct term *b) {
    struct atom atom = {
        .operation = (uint16_t)operation, .detail = (uint16_t)detail, .operands = {a, b}};
    return new_atom(terms, ATOM_OPERATION, width, atom);
}

const struct term *term_input(struct terms *terms, enum input input, unsigned index,
                              unsigned width) {
    bool varies = input == INPUT_GLOBAL_ID || input == INPUT_LOCAL_ID || input == INPUT_GROUP_ID ||
                  input == INPUT_PASS;
    struct atom atom = {.operation = (uint16_t)input, .detail = (uint16_t)index, .varies = varies};
    return new_atom(terms, ATOM_INPUT, width, atom);
}

const struct term *term_unknown(struct terms *terms, unsigned width, LLVMValueRef value,
                                const struct block *block) {
    struct atom atom = {
        .varies = true, .beyond_ids = true, .scope = (uint32_t)block->tree_entry, .source = value};
    return new_atom(terms, ATOM_UNKNOWN, width, atom);
}

const struct term *term_counter(struct terms *terms, const struct loop *loop, unsigned width) {
    struct atom atom = {.varies = true,
                        .beyond_ids = true,
                        .scope = (uint32_t)loop->header->tree_entry,
                        .source = loop};
    return term_resize(terms, new_atom(terms, ATOM_COUNTER, 64, atom), width, false);
}

/* ---- Sums ---- */

const struct term *term_add(struct terms *terms, const struct term *a, int64_t factor,
                            const struct term *b) {
    union draft draft;
    uint64_t times = (uint64_t)factor;
    struct term *sum = begin_term(&draft, a->width, a->constant + times * b->constant);
    const struct addend *x = a->addends, *x_end = x + a->count;
    const struct addend *y = b->addends, *y_end = y + b->count;
    while (x < x_end || y < y_end) {
        bool x_first =
            y == y_end || (x < x_end && interned_number(x->atom) < interned_number(y->atom));
        const struct atom *atom = x_first ? x->atom : y->atom;
        uint64_t total = 0;
        if (x < x_end && x->atom == atom)
            total += x++->factor;
        if (y < y_end && y->atom == atom)
            total += times * y++->factor;
        append(sum, atom, total);
    }
    if (sum->count > MAX_ADDENDS)
        return new_operation(terms, OP_ADD, a->width, 0, a, term_scale(terms, b, factor));
    return finish_term(terms, sum);
}

const struct term *term_offset(struct terms *terms, const struct term *a, int64_t constant) {
    return term_add(terms, a, 1, term_constant(terms, a->width, constant));
}

const struct term *term_scale(struct terms *terms, const struct term *a, int64_t factor) {
    return term_add(terms, term_constant(terms, a->width, 0), factor, a);
}

const struct term *varying_part(struct terms *terms, const struct term *term) {
    union draft draft;
    struct term *part = begin_term(&draft, term->width, 0);
    for (unsigned i = 0; i < term->count; i++)
        if (term->addends[i].atom->varies)
            append(part, term->addends[i].atom, term->addends[i].factor);
    return finish_term(terms, part);
}

int64_t factor_of(const struct term *term, const struct atom *atom) {
    for (unsigned i = 0; i < term->count; i++)
        if (term->addends[i].atom == atom)
            return term->addends[i].factor;
    return 0;
}

const struct atom *lone_atom(const struct term *term) {
    bool is_lone = term->count == 1 && !term->constant &&
                   (term->addends[0].factor & width_mask(term->width)) == 1;
    return is_lone ? term->addends[0].atom : NULL;
}

/* ---- Other operations ---- */

const struct term *term_resize(struct terms *terms, const struct term *a, unsigned width,
                               bool is_signed) {
    if (width == a->width)
        return a;
    if (!a->count)
        return term_constant(
            terms, width, is_signed ? a->constant : (int64_t)(a->constant & width_mask(a->width)));
    const struct atom *atom = lone_atom(a);
    if (atom_is(atom, OP_ZERO_EXTEND))
        return term_resize(terms, atom->operands[0], width, false);
    if (atom_is(atom, OP_SIGN_EXTEND) && (is_signed || width < a->width))
        return term_resize(terms, atom->operands[0], width, true);
    enum operation operation = width < a->width ? OP_TRUNCATE
                               : is_signed      ? OP_SIGN_EXTEND
                                                : OP_ZERO_EXTEND;
    return new_operation(terms, operation, width, width, a, NULL);
}

static bool commutes(enum operation operation) {
    return operation == OP_MULTIPLY || operation == OP_AND || operation == OP_OR ||
           operation == OP_XOR || operation == OP_MIN || operation == OP_MAX;
}

const struct term *term_apply(struct terms *terms, enum operation operation, unsigned detail,
                              const struct term *a, const struct term *b) {
    /* A constant goes on the right, and otherwise the younger term. */
    if (commutes(operation) && b->count && (!a->count || interned_number(a) > interned_number(b)))
        return term_apply(terms, operation, detail, b, a);
    if (operation == OP_ADD || (operation == OP_XOR && a->width == 1))
        return term_add(terms, a, 1, b);
    if (operation == OP_SUBTRACT)
        return term_add(terms, a, -1, b);
    if (operation == OP_OR && a->width == 1)
        return term_not(terms,
                        term_apply(terms, OP_AND, 0, term_not(terms, a), term_not(terms, b)));
    if (b && !b->count) {
        if (operation == OP_MULTIPLY || (operation == OP_AND && a->width == 1))
            return term_scale(terms, a, b->constant);
        if (operation == OP_SHIFT_LEFT && (uint64_t)b->constant < a->width)
            return term_scale(terms, a, (int64_t)(UINT64_C(1) << b->constant));
        if (operation == OP_XOR && b->constant == -1)
            return term_add(terms, b, -1, a);
    }
    return new_operation(terms, operation, a->width, detail, a, b);
}

static bool is_zero(const struct term *term) {
    return !term->count && !term->constant;
}

/* Every comparison becomes EQUAL or LESS, perhaps negated, on the narrowest operands. */
const struct term *term_compare(struct terms *terms, const struct term *a, unsigned relation,
                                const struct term *b) {
    unsigned outcomes = relation & OUTCOMES;
    if (outcomes != EQUAL && (outcomes == UNEQUAL || outcomes & EQUAL))
        return term_not(terms, term_compare(terms, a, negate_relation(relation), b));
    if (outcomes == GREATER || (outcomes == EQUAL && !a->count && b->count))
        return term_compare(terms, b, reverse_relation(relation), a);
    if (relation == LESS && is_zero(a))
        return term_compare(terms, b, UNEQUAL, a);

    const struct atom *x = lone_atom(a), *y = lone_atom(b);
    if (outcomes == EQUAL && is_zero(b) && a->width == 1)
        return term_not(terms, a);
    if (outcomes == EQUAL && is_zero(b) && atom_extends(x))
        return term_compare(terms, x->operands[0], EQUAL,
                            term_constant(terms, x->operands[0]->width, 0));
    if (atom_extends(x) && atom_is(y, x->operation) &&
        x->operands[0]->width == y->operands[0]->width)
        return term_compare(terms, x->operands[0], atom_is(x, OP_ZERO_EXTEND) ? outcomes : relation,
                            y->operands[0]);
    return new_operation(terms, OP_COMPARE, 1, outcomes == EQUAL ? EQUAL : relation, a, b);
}

const struct term *term_select(struct terms *terms, const struct term *condition,
                               const struct term *a, const struct term *b) {
    if (a == b || !condition->count)
        return condition->constant ? a : b;
    if (a->width == 1 && !b->count)
        return b->constant ? term_apply(terms, OP_OR, 0, term_not(terms, condition), a)
                           : term_apply(terms, OP_AND, 0, condition, a);
    if (a->width == 1 && !a->count)
        return term_select(terms, term_not(terms, condition), b, a);
    return new_atom(terms, ATOM_SELECT, a->width, (struct atom){.operands = {condition, a, b}});
}

/* ---- Conditions ---- */

bool as_comparison(const struct term *condition, struct comparison *comparison) {
    if (condition->count != 1 || !atom_is(condition->addends[0].atom, OP_COMPARE))
        return false;
    const struct atom *atom = condition->addends[0].atom;
    const struct term *a = atom->operands[0], *b = atom->operands[1];
    unsigned relation = condition->constant ? negate_relation(atom->detail) : atom->detail;
    *comparison = relation & LESS ? (struct comparison){a, b, relation}
                                  : (struct comparison){b, a, reverse_relation(relation)};
    return true;
}

size_t split_conjunction(const struct term *condition, const struct term *parts[MAX_CONJUNCTS]) {
    size_t count = 1;
    parts[0] = condition;
    for (size_t i = 0; i < count && count < MAX_CONJUNCTS;) {
        const struct atom *atom = lone_atom(parts[i]);
        if (atom_is(atom, OP_AND)) {
            parts[i] = atom->operands[0];
            parts[count++] = atom->operands[1];
        } else {
            i++;
        }
    }
    return count;
}
