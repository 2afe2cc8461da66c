#include "passes/footprint/divisions.h"

/* d, if the term is `d == -1 ? 1 : d`. */
static const struct term *unguarded_divisor(struct terms *terms, const struct term *divisor) {
    const struct atom *choice = lone_atom(divisor);
    if (!choice || choice->kind != ATOM_SELECT)
        return NULL;
    const struct term *d = choice->operands[2];
    bool is_guard =
        choice->operands[0] == term_compare(terms, d, EQUAL, term_constant(terms, d->width, -1)) &&
        choice->operands[1] == term_constant(terms, d->width, 1);
    return is_guard ? d : NULL;
}

static const struct term *remove_guard(struct terms *terms, const struct atom *atom) {
    const struct atom *division = atom->kind == ATOM_SELECT ? lone_atom(atom->operands[2]) : atom;
    if (!atom_is(division, division == atom ? OP_REMAINDER : OP_DIVIDE) ||
        division->detail != SIGNED)
        return NULL;
    const struct term *x = division->operands[0], *guarded = division->operands[1];
    const struct term *d = unguarded_divisor(terms, guarded);
    if (!d)
        return NULL;
    if (division != atom && (atom->operands[0] != lone_atom(guarded)->operands[0] ||
                             atom->operands[1] != term_scale(terms, atom->operands[2], -1)))
        return NULL;
    return term_apply(terms, division->operation, SIGNED, x, d);
}

/* x - x % d, if the atom is x / d * d. */
static const struct term *as_difference(struct terms *terms, const struct atom *product) {
    for (size_t i = 0; atom_is(product, OP_MULTIPLY) && i < 2; i++) {
        const struct atom *quotient = lone_atom(product->operands[i]);
        if (!atom_is(quotient, OP_DIVIDE) || quotient->operands[1] != product->operands[1 - i])
            continue;
        const struct term *x = quotient->operands[0], *d = quotient->operands[1];
        return term_add(terms, x, -1, term_apply(terms, OP_REMAINDER, quotient->detail, x, d));
    }
    return NULL;
}

const struct term *simplify_divisions(struct terms *terms, const struct term *term) {
    const struct term *plain = lone_atom(term) ? remove_guard(terms, lone_atom(term)) : NULL;
    if (plain)
        return plain;
    for (unsigned i = 0; i < term->count; i++) {
        const struct addend *addend = &term->addends[i];
        const struct term *difference = as_difference(terms, addend->atom);
        if (!difference)
            continue;
        const struct term *nothing =
            term_add(terms, difference, -1, term_of_atom(terms, addend->atom));
        const struct term *rewritten = term_add(terms, term, addend->factor, nothing);
        if (rewritten->count < term->count)
            return rewritten;
    }
    return term;
}
