/* Integers as algebra. A term is a constant plus multiples of atoms, modulo 2^width, so it equals
 * the machine's value whatever wraps. An atom is whatever is not a sum: an input, a loop's count of
 * iterations, an operation on other terms, or a value about which nothing is known.
 *
 * Terms and atoms never change, and equal ones are the same object. */
#pragma once

#include "analysis/cfg.h"
#include "passes/footprint/tape.h"

enum atom_kind {
    ATOM_UNKNOWN,
    ATOM_INPUT,
    ATOM_COUNTER, /* 64 bits: the back edges taken since a loop was entered */
    ATOM_OPERATION,
    ATOM_SELECT,
};

struct atom {
    uint16_t kind, width;
    uint16_t operation;          /* an enum operation, or an enum input */
    uint16_t detail;             /* an operation's, or an input's index */
    uint16_t varies, beyond_ids; /* these and the scope are as for a term */
    uint32_t scope;
    const struct term *operands[3];
    const void *source; /* a counter's loop, or an unknown's value */
};

struct addend {
    const struct atom *atom;
    int64_t factor; /* not 0, and sign-extended from the term's width */
};

enum { MAX_ADDENDS = 8 };

struct term {
    uint32_t width, count;
    uint16_t varies;     /* 0 if it has a single value in each launch, and else 1 */
    uint16_t beyond_ids; /* 1 if it depends on an unknown or a counter */
    /* The last tree_entry of a block that defines part of it. It does not change in a loop whose
     * header comes later. */
    uint32_t scope;
    int64_t constant;        /* sign-extended */
    struct addend addends[]; /* oldest atom first */
};

struct terms {
    struct arena *arena;
    struct intern_table atoms, sums;
};

const struct term *term_constant(struct terms *terms, unsigned width, int64_t value);
const struct term *term_input(struct terms *terms, enum input input, unsigned index,
                              unsigned width);
const struct term *term_unknown(struct terms *terms, unsigned width, LLVMValueRef value,
                                const struct block *block);
const struct term *term_counter(struct terms *terms, const struct loop *loop, unsigned width);
const struct term *term_of_atom(struct terms *terms, const struct atom *atom);

/* a + factor * b */
const struct term *term_add(struct terms *terms, const struct term *a, int64_t factor,
                            const struct term *b);
const struct term *term_offset(struct terms *terms, const struct term *a, int64_t constant);
const struct term *term_scale(struct terms *terms, const struct term *a, int64_t factor);
/* Truncates or extends. */
const struct term *term_resize(struct terms *terms, const struct term *a, unsigned width,
                               bool is_signed);
/* Any arithmetic of range.h, from OP_ABSOLUTE (whose b is null) to OP_MAX. */
const struct term *term_apply(struct terms *terms, enum operation operation, unsigned detail,
                              const struct term *a, const struct term *b);
const struct term *term_compare(struct terms *terms, const struct term *a, unsigned relation,
                                const struct term *b);
const struct term *term_select(struct terms *terms, const struct term *condition,
                               const struct term *a, const struct term *b);

static inline const struct term *term_not(struct terms *terms, const struct term *condition) {
    return term_offset(terms, condition, 1);
}

/* The addends that vary, with no constant. */
const struct term *varying_part(struct terms *terms, const struct term *term);
/* 0 if the term does not have the atom. */
int64_t factor_of(const struct term *term, const struct atom *atom);
/* Null unless the term is one atom and nothing more. */
const struct atom *lone_atom(const struct term *term);

static inline bool atom_is(const struct atom *atom, enum operation operation) {
    return atom && atom->kind == ATOM_OPERATION && atom->operation == operation;
}

static inline bool atom_extends(const struct atom *atom) {
    return atom_is(atom, OP_SIGN_EXTEND) || atom_is(atom, OP_ZERO_EXTEND);
}

struct comparison {
    const struct term *a, *b;
    unsigned relation; /* if it is an order, it excludes GREATER */
};

/* Whether the condition is a comparison, or the negation of one. */
bool as_comparison(const struct term *condition, struct comparison *comparison);

enum { MAX_CONJUNCTS = 16 };

/* Conditions that together say the same as `condition`, and of which none is an `and` if there is
 * room to take it apart. Returns how many. */
size_t split_conjunction(const struct term *condition, const struct term *parts[MAX_CONJUNCTS]);
