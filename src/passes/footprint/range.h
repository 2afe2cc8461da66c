/* Sets of machine integers, and arithmetic on them that respects wrap-around.
 *
 * A range is an arc on the circle of the numbers modulo 2^width, so it is neither signed nor
 * unsigned. Each operation returns a range that holds every result that its operands' members could
 * give, and gives a single number for single numbers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Holds any sum or product that 64-bit numbers need here. */
typedef __int128 wide;

/* The numbers from `first` to `first + span`. The full range starts at 0. */
struct range {
    uint64_t first, span;
};

#define EMPTY_RANGE ((struct range){1, UINT64_MAX})

/* A relation is the set of outcomes that satisfy it, and how numbers are read. */
enum relation {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNEQUAL = LESS | GREATER,
    OUTCOMES = LESS | EQUAL | GREATER,
    SIGNED = 8,
};

static inline unsigned negate_relation(unsigned relation) {
    return relation ^ OUTCOMES;
}

static inline bool relation_is_ordered(unsigned relation) {
    return !(relation & LESS) != !(relation & GREATER);
}

/* For the same operands the other way round. */
static inline unsigned reverse_relation(unsigned relation) {
    return relation_is_ordered(relation) ? relation ^ UNEQUAL : relation;
}

/* Operands a, b and c have the operation's width, and so has the result, unless it says otherwise.
 * Before OP_JOIN, an empty operand gives an empty result. */
enum operation {
    OP_SIGN_EXTEND, /* these three give `detail` bits */
    OP_ZERO_EXTEND,
    OP_TRUNCATE,
    OP_ABSOLUTE,

    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_SHIFT_LEFT,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_DIVIDE, /* these five are signed if `detail` is SIGNED */
    OP_REMAINDER,
    OP_SHIFT_RIGHT,
    OP_MIN,
    OP_MAX,

    OP_COMPARE, /* one bit, for the relation `detail` */
    OP_WHERE,   /* the members of a that have the relation `detail` to some member of b */
    OP_GAP,     /* b - a, given the relation `detail`, which is an order that excludes GREATER */
    OP_MEET,    /* what both hold */
    OP_IF_ANY,  /* a, unless b, of any width, is empty */
    OP_SIGNED_WRAP, /* empty if the ADD, SUBTRACT or MULTIPLY in `detail` cannot overflow */
    OP_UNSIGNED_WRAP,

    OP_STEPS_WITHIN,  /* 64 bits: how many steps of b can be taken without leaving a */
    OP_STEPS_TO_ZERO, /* 64 bits: how many steps of b can be taken from a until 0 is reached */
    OP_PREIMAGE,      /* the members of a whose product with c is in b, which has `detail` bits */

    OP_JOIN,      /* what either holds */
    OP_RISE,      /* a, stretched up to the end of b */
    OP_FALL,      /* a, stretched down to the start of b */
    OP_IF_CLOSED, /* a if it holds all of b; else full */
    OPERATION_COUNT,
};

static inline uint64_t width_mask(unsigned width) {
    return UINT64_MAX >> (64 - width);
}

static inline int64_t sign_extend(uint64_t bits, unsigned width) {
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}

static inline bool range_is_empty(struct range range) {
    return range.span == UINT64_MAX && range.first;
}

static inline struct range full_range(unsigned width) {
    return (struct range){0, width_mask(width)};
}

/* The whole numbers from `low` to `high`, modulo 2^width. */
static inline struct range range_between(wide low, wide high, unsigned width) {
    if (low > high)
        return EMPTY_RANGE;
    if ((unsigned __int128)high - (unsigned __int128)low >= width_mask(width))
        return full_range(width);
    return (struct range){(uint64_t)low & width_mask(width), (uint64_t)(high - low)};
}

struct range range_meet(struct range a, struct range b, unsigned width);

/* An operation with its particulars. */
struct action {
    uint8_t operation, width, detail;
};

/* An operation with one operand takes it as both a and b. */
struct range range_apply(struct action action, const struct range *a, const struct range *b,
                         const struct range *c);
