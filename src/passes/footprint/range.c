#include "passes/footprint/range.h"

#include "base/numbers.h"

/* A range read as signed or as unsigned numbers. */
struct bounds {
    wide low, high;
};

static struct bounds type_bounds(unsigned width, bool is_signed) {
    wide low = is_signed ? -(wide)(width_mask(width) / 2) - 1 : 0;
    return (struct bounds){low, low + width_mask(width)};
}

static inline struct bounds read_as(struct range range, unsigned width, bool is_signed) {
    wide low = is_signed ? (wide)sign_extend(range.first, width) : (wide)range.first;
    struct bounds type = type_bounds(width, is_signed);
    return low + range.span > type.high ? type : (struct bounds){low, low + range.span};
}

static struct range range_of(struct bounds bounds, unsigned width) {
    return range_between(bounds.low, bounds.high, width);
}

static struct range single(uint64_t value, unsigned width) {
    return (struct range){value & width_mask(width), 0};
}

static struct bounds hull(wide a, wide b, wide c, wide d) {
    return (struct bounds){MIN(MIN(a, b), MIN(c, d)), MAX(MAX(a, b), MAX(c, d))};
}

static wide largest_magnitude(struct bounds bounds) {
    return MAX(-bounds.low, bounds.high);
}

/* 0 if the bounds hold 0. */
static wide smallest_magnitude(struct bounds bounds) {
    return bounds.low > 0 ? bounds.low : bounds.high < 0 ? -bounds.high : 0;
}

/* ---- Sets ---- */

/* Where b ends, counting from the start of a and not wrapping. */
static wide reach(struct range a, struct range b, unsigned width) {
    return (wide)((b.first - a.first) & width_mask(width)) + b.span;
}

static bool holds(struct range a, struct range b, unsigned width) {
    return range_is_empty(b) ||
           (!range_is_empty(a) && (a.span == width_mask(width) || reach(a, b, width) <= a.span));
}

inline struct range range_meet(struct range a, struct range b, unsigned width) {
    if (range_is_empty(a) || range_is_empty(b))
        return EMPTY_RANGE;
    uint64_t mask = width_mask(width);
    uint64_t b_from_a = (b.first - a.first) & mask, a_from_b = (a.first - b.first) & mask;
    bool b_starts_in_a = b_from_a <= a.span, a_starts_in_b = a_from_b <= b.span;
    if (b_starts_in_a && a_starts_in_b) /* they start together, or overlap at both ends */
        return a.span <= b.span ? a : b;
    if (b_starts_in_a)
        return (struct range){b.first, MIN(b.span, a.span - b_from_a)};
    if (a_starts_in_b)
        return (struct range){a.first, MIN(a.span, b.span - a_from_b)};
    return EMPTY_RANGE;
}

static struct range join(struct range a, struct range b, unsigned width) {
    if (range_is_empty(a) || range_is_empty(b))
        return range_is_empty(a) ? b : a;
    wide from_a = MAX(reach(a, b, width), a.span), from_b = MAX(reach(b, a, width), b.span);
    return from_a <= from_b ? range_between(a.first, a.first + from_a, width)
                            : range_between(b.first, b.first + from_b, width);
}

/* ---- Arithmetic ---- */

static struct range sum(uint64_t first, uint64_t span, uint64_t other_span, unsigned width) {
    uint64_t mask = width_mask(width);
    return span >= mask - other_span ? full_range(width)
                                     : (struct range){first & mask, span + other_span};
}

static struct range scale(struct range a, int64_t factor, unsigned width) {
    uint64_t span, first = (factor < 0 ? a.first + a.span : a.first) * (uint64_t)factor;
    if (__builtin_mul_overflow(a.span, factor < 0 ? -(uint64_t)factor : (uint64_t)factor, &span) ||
        span > width_mask(width))
        return full_range(width);
    return sum(first, span, 0, width);
}

static struct bounds product(struct bounds a, struct bounds b) {
    return hull(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
}

static struct range multiply(struct range a, struct range b, unsigned width) {
    if (!b.span)
        return scale(a, sign_extend(b.first, width), width);
    if (!a.span)
        return scale(b, sign_extend(a.first, width), width);
    return range_of(product(read_as(a, width, true), read_as(b, width, true)), width);
}

/* A division by zero never gives a result, so a divisor may leave it out. */
static struct bounds without_zero_end(struct bounds divisor) {
    return (struct bounds){divisor.low ? divisor.low : 1, divisor.high ? divisor.high : -1};
}

static struct range divide(struct bounds a, struct bounds divisor, unsigned width) {
    struct bounds b = without_zero_end(divisor);
    if (b.low > b.high || !smallest_magnitude(b))
        return range_between(-largest_magnitude(a), largest_magnitude(a), width);
    return range_of(hull(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high), width);
}

static struct range remainder_of(struct bounds a, struct bounds divisor, unsigned width) {
    struct bounds b = without_zero_end(divisor);
    if (b.low > b.high)
        return full_range(width);
    if (largest_magnitude(a) < smallest_magnitude(b))
        return range_of(a, width);
    if (b.low == b.high && a.high - a.low < largest_magnitude(b) && a.low / b.low == a.high / b.low)
        return range_between(a.low % b.low, a.high % b.low, width);
    wide limit = largest_magnitude(b) - 1;
    return range_between(a.low < 0 ? MAX(a.low, -limit) : 0, a.high > 0 ? MIN(a.high, limit) : 0,
                         width);
}

static struct range shift(enum operation operation, struct range value, struct range by,
                          unsigned width, bool is_signed) {
    struct bounds count = read_as(by, width, false), a = read_as(value, width, is_signed);
    if (count.high >= width)
        return full_range(width);
    int least = (int)count.low, most = (int)count.high;
    if (operation == OP_SHIFT_LEFT)
        return multiply(value, range_between((wide)1 << least, (wide)1 << most, width), width);
    return range_of(hull(a.low >> least, a.low >> most, a.high >> least, a.high >> most), width);
}

/* The highest set bit and all below it. */
static uint64_t smear(wide bits) {
    return bits ? UINT64_MAX >> __builtin_clzll((uint64_t)bits) : 0;
}

static struct range bitwise_and(struct bounds a, struct bounds b, unsigned width) {
    /* A mask such as ~7 keeps the high bits, and with them the order. */
    uint64_t mask = width_mask(width);
    if (a.low > b.low)
        return bitwise_and(b, a, width);
    uint64_t kept = mask & ~smear(mask - b.low), possible = (uint64_t)b.low | smear(b.low ^ b.high);
    wide high = MIN(MIN(a.high, b.high), (a.high & kept) | (possible & ~kept));
    return range_between(a.low & kept, high, width);
}

static struct range bitwise(enum operation operation, struct range left, struct range right,
                            unsigned width) {
    if (!left.span && !right.span)
        return single(operation == OP_AND  ? left.first & right.first
                      : operation == OP_OR ? left.first | right.first
                                           : left.first ^ right.first,
                      width);
    struct bounds a = read_as(left, width, false), b = read_as(right, width, false);
    if (operation == OP_AND)
        return bitwise_and(a, b, width);
    /* The smaller operand changes only the low bits of the larger. */
    struct bounds larger = a.high > b.high ? a : b;
    uint64_t changed = smear(MIN(a.high, b.high));
    wide low = operation == OP_OR ? MAX(a.low, b.low) : larger.low & ~changed;
    return range_between(low, MIN(larger.high | changed, a.high + b.high), width);
}

static struct range ordered_arithmetic(enum operation operation, struct bounds a, struct bounds b,
                                       unsigned width) {
    switch (operation) {
    case OP_DIVIDE: return divide(a, b, width);
    case OP_REMAINDER: return remainder_of(a, b, width);
    case OP_MIN: return range_between(MIN(a.low, b.low), MIN(a.high, b.high), width);
    default: return range_between(MAX(a.low, b.low), MAX(a.high, b.high), width);
    }
}

static struct range overflow(enum operation operation, struct range left, struct range right,
                             unsigned width, bool is_signed) {
    struct bounds a = read_as(left, width, is_signed), b = read_as(right, width, is_signed);
    if (a.high > INT64_MAX || b.high > INT64_MAX)
        return full_range(width);
    struct bounds exact = operation == OP_ADD ? (struct bounds){a.low + b.low, a.high + b.high}
                          : operation == OP_SUBTRACT
                              ? (struct bounds){a.low - b.high, a.high - b.low}
                              : product(a, b);
    struct bounds type = type_bounds(width, is_signed);
    return exact.low >= type.low && exact.high <= type.high ? EMPTY_RANGE : full_range(width);
}

/* ---- Comparisons ---- */

static struct range where(struct range a, unsigned relation, struct range b, unsigned width) {
    uint64_t mask = width_mask(width);
    if ((relation & OUTCOMES) == EQUAL)
        return range_meet(a, b, width);
    if ((relation & OUTCOMES) == UNEQUAL)
        return b.span ? a : range_meet(a, (struct range){(b.first + 1) & mask, mask - 1}, width);

    /* Counting from the type's least number makes both orders unsigned. */
    uint64_t least = relation & SIGNED ? mask / 2 + 1 : 0, low = (b.first - least) & mask;
    bool crosses = b.span > mask - low, is_strict = !(relation & EQUAL);
    uint64_t span = crosses ? mask : relation & LESS ? low + b.span : mask - low;
    if (span < is_strict)
        return EMPTY_RANGE;
    span -= is_strict;
    return range_meet(a, sum(relation & LESS ? least : least + mask - span, span, 0, width), width);
}

static struct range compare(struct range a, unsigned relation, struct range b, unsigned width) {
    return range_between(range_is_empty(where(a, negate_relation(relation), b, width)),
                         !range_is_empty(where(a, relation, b, width)), 1);
}

static struct range gap(struct range left, unsigned relation, struct range right, unsigned width) {
    struct bounds a = read_as(left, width, relation & SIGNED);
    struct bounds b = read_as(right, width, relation & SIGNED);
    return range_between(MAX(b.low - a.high, !(relation & EQUAL)), b.high - a.low, width);
}

static struct range preimage(struct range a, struct range allowed, int64_t factor, unsigned width,
                             unsigned image_width) {
    struct range image = scale(a, factor, image_width);
    if (factor <= 0 || image.span == width_mask(image_width))
        return a;
    struct range kept = range_meet(image, allowed, image_width);
    if (range_is_empty(kept) || !holds(image, kept, image_width))
        return range_is_empty(kept) ? kept : a;
    uint64_t offset = (kept.first - image.first) & width_mask(image_width);
    return range_between((wide)a.first + divide_rounding_up(offset, factor),
                         (wide)a.first + (offset + kept.span) / factor, width);
}

/* ---- Loops ---- */

static struct range stretch(enum operation operation, struct range start, struct range later,
                            unsigned width) {
    if (range_is_empty(start) || range_is_empty(later))
        return start;
    struct bounds a = read_as(start, width, true);
    if (operation == OP_RISE)
        return range_between(a.low, MAX(a.high, sign_extend(later.first + later.span, width)),
                             width);
    return range_between(MIN(a.low, sign_extend(later.first, width)), a.high, width);
}

static struct range steps_within(struct range a, struct range steps, unsigned width) {
    struct bounds step = read_as(steps, width, true);
    /* A long step could cross the rest of the circle and come in again. */
    if (!smallest_magnitude(step) || a.span + largest_magnitude(step) > width_mask(width))
        return full_range(64);
    return (struct range){0, a.span / (uint64_t)smallest_magnitude(step)};
}

static struct range steps_to_zero(struct range a, struct range steps, unsigned width) {
    struct bounds step = read_as(steps, width, true);
    struct bounds distance = read_as(step.low > 0 ? scale(a, -1, width) : a, width, false);
    uint64_t stride = (uint64_t)largest_magnitude(step), farthest = (uint64_t)distance.high;
    if (steps.span || !stride || (stride > 1 && (a.span || farthest % stride)))
        return full_range(64);
    return (struct range){0, farthest / stride};
}

/* Kept out of line, so that the common operations need few registers. */
__attribute__((noinline)) static struct range apply_rare(struct action action, struct range a,
                                                         struct range b, const struct range *c) {
    enum operation operation = action.operation;
    unsigned width = action.width, detail = action.detail;
    switch (operation) {
    case OP_ZERO_EXTEND: return range_of(read_as(a, width, false), detail);
    case OP_TRUNCATE: return range_between(a.first, (wide)a.first + a.span, detail);
    case OP_ABSOLUTE:
        return range_between(smallest_magnitude(read_as(a, width, true)),
                             largest_magnitude(read_as(a, width, true)), width);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT: return shift(operation, a, b, width, detail);
    case OP_AND:
    case OP_OR:
    case OP_XOR: return bitwise(operation, a, b, width);
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_MIN:
    case OP_MAX:
        return ordered_arithmetic(operation, read_as(a, width, detail), read_as(b, width, detail),
                                  width);
    case OP_COMPARE: return compare(a, detail, b, width);
    case OP_GAP: return gap(a, detail, b, width);
    case OP_JOIN: return join(a, b, width);
    case OP_SIGNED_WRAP: return overflow(detail, a, b, width, true);
    case OP_UNSIGNED_WRAP: return overflow(detail, a, b, width, false);
    case OP_RISE:
    case OP_FALL: return stretch(operation, a, b, width);
    case OP_IF_CLOSED: return holds(a, b, width) ? a : full_range(width);
    case OP_STEPS_WITHIN: return steps_within(a, b, width);
    case OP_STEPS_TO_ZERO: return steps_to_zero(a, b, width);
    default: return preimage(a, b, (int64_t)c->first, width, detail);
    }
}

struct range range_apply(struct action action, const struct range *a, const struct range *b,
                         const struct range *c) {
    if ((range_is_empty(*a) || range_is_empty(*b)) && action.operation < OP_JOIN)
        return EMPTY_RANGE;
    unsigned width = action.width;
    switch (action.operation) {
    case OP_SIGN_EXTEND: return range_of(read_as(*a, width, true), action.detail);
    case OP_ADD: return sum(a->first + b->first, a->span, b->span, width);
    case OP_SUBTRACT: return sum(a->first - b->first - b->span, a->span, b->span, width);
    case OP_MULTIPLY: return multiply(*a, *b, width);
    case OP_WHERE: return where(*a, action.detail, *b, width);
    case OP_MEET: return range_meet(*a, *b, width);
    case OP_IF_ANY: return *a;
    default: return apply_rare(action, *a, *b, c);
    }
}
