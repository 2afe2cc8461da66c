/* Each operation on ranges holds whatever it gives for their members, at narrow and wide widths. */
#include "../random/random.h"
#include "passes/footprint/range.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { TRIALS = 1000000 };

/* Two ranges, with a member of each. */
struct operands {
    unsigned width;
    struct range a, b;
    uint64_t x, y;
};

static uint64_t awkward_bits(struct random *random, unsigned width) {
    uint64_t edge = random_chance(random, 40) ? 0 : UINT64_C(1) << random_below(random, (int)width);
    return (random_chance(random, 20) ? random_bits(random) : edge + random_below(random, 7) - 3) &
           width_mask(width);
}

static uint64_t choose_range(struct random *random, unsigned width, struct range *range) {
    wide first = awkward_bits(random, width);
    *range = range_between(first, first + awkward_bits(random, width), width);
    uint64_t offset = random_chance(random, 30)
                          ? range->span
                          : (uint64_t)(awkward_bits(random, width) % ((wide)range->span + 1));
    return (range->first + offset) & width_mask(width);
}

static wide value_of(uint64_t bits, unsigned width, bool is_signed) {
    return is_signed ? (wide)sign_extend(bits, width) : (wide)bits;
}

static bool is_related(const struct operands *o, unsigned relation) {
    wide x = value_of(o->x, o->width, relation & SIGNED),
         y = value_of(o->y, o->width, relation & SIGNED);
    return relation & (x < y ? LESS : x == y ? EQUAL : GREATER);
}

static void expect(const struct operands *o, enum operation operation, unsigned detail,
                   unsigned width, wide result) {
    struct range factor = {3, 0};
    struct range range =
        range_apply((struct action){operation, o->width, detail}, &o->a, &o->b, &factor);
    if (range_is_empty(range) ||
        (((uint64_t)result - range.first) & width_mask(width)) > range.span)
        fail_msg("operation %d (%u) at width %u misses %" PRIx64 " in %" PRIx64 "+%" PRIx64
                 " with %" PRIx64 " in %" PRIx64 "+%" PRIx64,
                 operation, detail, o->width, o->x, o->a.first, o->a.span, o->y, o->b.first,
                 o->b.span);
    if (operation <= OP_COMPARE && !o->a.span && !o->b.span)
        assert_int_equal(range.span, 0);
}

static void check_arithmetic(const struct operands *o, unsigned sign) {
    unsigned width = o->width;
    wide x = value_of(o->x, width, sign), y = value_of(o->y, width, sign);
    expect(o, sign ? OP_SIGN_EXTEND : OP_ZERO_EXTEND, 64, 64, x);
    expect(o, OP_TRUNCATE, (width + 1) / 2, (width + 1) / 2, x);
    expect(o, OP_ADD, 0, width, x + y);
    expect(o, OP_SUBTRACT, 0, width, x - y);
    expect(o, OP_MULTIPLY, 0, width, o->x * o->y);
    expect(o, OP_AND, 0, width, x & y);
    expect(o, OP_OR, 0, width, x | y);
    expect(o, OP_XOR, 0, width, x ^ y);
    expect(o, OP_MIN, sign, width, x < y ? x : y);
    expect(o, OP_MAX, sign, width, x > y ? x : y);
    if (sign)
        expect(o, OP_ABSOLUTE, 0, width, x < 0 ? -x : x);
    if (y) {
        expect(o, OP_DIVIDE, sign, width, x / y);
        expect(o, OP_REMAINDER, sign, width, x % y);
    }
    if (o->y < width) {
        expect(o, OP_SHIFT_LEFT, 0, width, o->x << o->y);
        expect(o, OP_SHIFT_RIGHT, sign, width, x >> o->y);
    }
}

static void check_sets(const struct operands *o, unsigned relation) {
    unsigned width = o->width;
    expect(o, OP_JOIN, 0, width, o->x);
    expect(o, OP_JOIN, 0, width, o->y);
    expect(o, OP_COMPARE, relation, 1, is_related(o, relation));
    if (is_related(o, relation))
        expect(o, OP_WHERE, relation, width, o->x);
    if (is_related(o, relation) && relation_is_ordered(relation) && relation & LESS)
        expect(o, OP_GAP, relation, width, o->y - o->x);
    if (((o->x - o->b.first) & width_mask(width)) <= o->b.span)
        expect(o, OP_MEET, 0, width, o->x);
    if (((3 * o->x - o->b.first) & width_mask(width)) <= o->b.span)
        expect(o, OP_PREIMAGE, width, width, o->x);
}

static void results_hold_their_members(void **state) {
    (void)state;
    static const unsigned WIDTHS[] = {1, 3, 4, 8, 32, 63, 64, 64};
    struct random random = {1};
    for (int i = 0; i < TRIALS; i++) {
        struct operands o = {.width = RANDOM_ELEMENT(&random, WIDTHS)};
        o.x = choose_range(&random, o.width, &o.a);
        o.y = choose_range(&random, o.width, &o.b);
        unsigned sign = i % 2 ? SIGNED : 0;
        check_arithmetic(&o, sign);
        check_sets(&o, sign | (1 + random_below(&random, OUTCOMES - 1)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_hold_their_members)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
