/* Integer division is exact, though vectors do it in floating point. The operands come in runs of
 * one size, since the way that a gang takes depends on its largest. */
#include "../random/random.h"
#include "harness.h"
#include "short_types.h"

enum { RUN = 256, ITEMS = 64 * RUN, ROUNDS = 3 };

static struct random source = {1};

/* Of at most so many bits, and often at the edge of them. */
static u64 random_number(int bits) {
    u64 greatest = UINT64_MAX >> (64 - bits);
    switch (random_bits(&source) % 8) {
    case 0: return greatest;
    case 1: return (greatest - random_bits(&source) % 4) & greatest;
    case 2: return (greatest / 2 + random_bits(&source) % 4) & greatest;
    default: return random_bits(&source) & greatest;
    }
}

/* Rounding would show first beside a multiple of the divisor. */
static u64 random_dividend(int bits, u64 divisor) {
    u64 number = random_number(bits), multiple = number - number % divisor;
    return multiple && random_bits(&source) % 2 ? multiple - random_bits(&source) % 2 : number;
}

static u64 random_divisor(int most_bits) {
    u64 divisor = random_number(1 + (int)(random_bits(&source) % (u64)most_bits));
    return divisor ? divisor : 1;
}

static u64 maybe_negated(u64 number, bool is_signed) {
    return is_signed && random_bits(&source) % 4 == 0 ? -number : number;
}

#define IS_SIGNED(T) ((T) - 1 < 1)

/* The host would trap on the least number over -1. */
#define QUOTIENT(T, a, b) (IS_SIGNED(T) && (b) == (T) - 1 ? (T)(0 - (u64)(a)) : (T)((a) / (b)))
#define REMAINDER(T, a, b) (IS_SIGNED(T) && (b) == (T) - 1 ? (T)0 : (T)((a) % (b)))

/* With a `divisor` of 0, each item gets its own. */
#define OPERANDS(T)                                                                                \
    static T dividends_##T[ITEMS], divisors_##T[ITEMS], quotients_##T[ITEMS],                      \
        remainders_##T[ITEMS];                                                                     \
    static void deal_##T(u64 divisor) {                                                            \
        for (int i = 0; i < ITEMS; i++) {                                                          \
            int width = 8 * (int)sizeof(T), bits = 1 + i / RUN % width;                            \
            u64 own = divisor ? divisor : random_divisor(i / RUN % 3 ? width : bits);              \
            dividends_##T[i] = (T)maybe_negated(random_dividend(bits, own), IS_SIGNED(T));         \
            divisors_##T[i] = (T)(divisor ? own : maybe_negated(own, IS_SIGNED(T)));               \
        }                                                                                          \
    }                                                                                              \
    static void check_##T(void) {                                                                  \
        assert_each(i, ITEMS, quotients_##T[i], QUOTIENT(T, dividends_##T[i], divisors_##T[i]));   \
        assert_each(i, ITEMS, remainders_##T[i], REMAINDER(T, dividends_##T[i], divisors_##T[i])); \
    }

#define BY_VARYING(T)                                                                              \
    WEFT_KERNEL static void by_varying_##T(const T a[], const T b[], T quotient[], T rest[]) {     \
        int i = weft_global_id(0);                                                                 \
        T dividend = a[i], divisor = b[i];                                                         \
        quotient[i] = dividend / divisor;                                                          \
        rest[i] = dividend % divisor;                                                              \
    }                                                                                              \
    TEST(T##_by_varying) {                                                                         \
        for (int round = 0; round < 8; round++) {                                                  \
            deal_##T(0);                                                                           \
            assert_runs(by_varying_##T, weft_range(ITEMS), WHOLE(dividends_##T),                   \
                        WHOLE(divisors_##T), WHOLE(quotients_##T), WHOLE(remainders_##T));         \
            check_##T();                                                                           \
        }                                                                                          \
    }

/* The remainder's dividend stays the same through a loop, as in trial division. */
#define BY_UNIFORM(T)                                                                              \
    WEFT_KERNEL static void by_uniform_##T(int rounds, const T a[], const T b[], T quotient[],     \
                                           T rest[]) {                                             \
        int i = weft_global_id(0);                                                                 \
        T dividend = a[i], common = (T) - 1;                                                       \
        for (int round = 0; round < rounds; round++)                                               \
            common &= dividend % b[round];                                                         \
        quotient[i] = dividend / b[0];                                                             \
        rest[i] = common;                                                                          \
    }                                                                                              \
    TEST(T##_by_uniform) {                                                                         \
        for (int round = 0; round < 64; round++) {                                                 \
            deal_##T(maybe_negated(random_divisor(8 * (int)sizeof(T)), IS_SIGNED(T)));             \
            assert_runs(by_uniform_##T, weft_range(ITEMS), ROUNDS, WHOLE(dividends_##T),           \
                        WHOLE(divisors_##T), WHOLE(quotients_##T), WHOLE(remainders_##T));         \
            check_##T();                                                                           \
        }                                                                                          \
    }

/* The divisor changes with each round of a loop, for which a GPU has a way of its own. */
#define IN_LOOP(T)                                                                                 \
    WEFT_KERNEL static void in_loop_##T(const T a[], const T b[], T quotient[], T rest[]) {        \
        for (int i = weft_global_id(0); i < ITEMS; i += weft_global_size(0))                       \
            quotient[i] = a[i] / b[i];                                                             \
        for (int i = weft_global_id(0); i < ITEMS; i += weft_global_size(0))                       \
            rest[i] = a[i] % b[i];                                                                 \
    }                                                                                              \
    TEST(T##_in_loop) {                                                                            \
        for (int round = 0; round < 32; round++) {                                                 \
            deal_##T(round % 2 ? 0 : 1 + (u64)round / 2);                                          \
            assert_runs(in_loop_##T, weft_range(RUN), WHOLE(dividends_##T), WHOLE(divisors_##T),   \
                        WHOLE(quotients_##T), WHOLE(remainders_##T));                              \
            check_##T();                                                                           \
        }                                                                                          \
    }

#define BY_CONSTANT(T, name, divisor)                                                              \
    WEFT_KERNEL static void by_##name##_##T(const T a[], T quotient[], T rest[]) {                 \
        int i = weft_global_id(0);                                                                 \
        rest[i] = a[i] % (T)(divisor);                                                             \
        quotient[i] = a[i] / (T)(divisor);                                                         \
    }                                                                                              \
    TEST(T##_by_##name) {                                                                          \
        deal_##T((u64)(divisor));                                                                  \
        assert_runs(by_##name##_##T, weft_range(ITEMS), WHOLE(dividends_##T),                      \
                    WHOLE(quotients_##T), WHOLE(remainders_##T));                                  \
        check_##T();                                                                               \
    }

#define TYPES(X) X(u16) X(i32) X(u32) X(i64) X(u64)
#define CONSTANTS(X)                                                                               \
    X(i64, ten, 10)                                                                                \
    X(i64, negative, -1000000007)                                                                  \
    X(u64, three, 3)                                                                               \
    X(u64, least_with_one_digit, 65537)                                                            \
    X(u64, nearly_all_ones, UINT64_MAX - 58)

TYPES(OPERANDS)
TYPES(BY_VARYING)
TYPES(BY_UNIFORM)
IN_LOOP(i32)
IN_LOOP(u32)
CONSTANTS(BY_CONSTANT)

/* A quotient and a remainder, unsigned and then signed. */
static void divide_wide(const __uint128_t operands[2], __uint128_t results[4]) {
    results[0] = operands[0] / operands[1];
    results[1] = operands[0] % operands[1];
    results[2] = (__int128_t)operands[0] / (__int128_t)operands[1];
    results[3] = (__int128_t)operands[0] % (__int128_t)operands[1];
}

WEFT_KERNEL void divide_wide_pairs(__uint128_t (*operands)[2], __uint128_t (*results)[4]) {
    divide_wide(operands[weft_global_id(0)], results[weft_global_id(0)]);
}

static __uint128_t random_wide_number(void) {
    __uint128_t number = 0;
    for (int digit = 0; digit < 4; digit++)
        number = number << 32 | random_number(32);
    number >>=
        random_bits(&source) % 2 ? random_bits(&source) % 128 : random_bits(&source) % 3 * 32;
    return random_bits(&source) % 4 ? number : -number;
}

TEST(integers_of_128_bits) {
    static __uint128_t operands[ITEMS][2], results[ITEMS][4];
    for (int i = 0; i < ITEMS; i++) {
        __uint128_t dividend = random_wide_number(), divisor = random_wide_number();
        operands[i][1] = divisor + !divisor;
        operands[i][0] = i % 2 ? dividend : dividend - dividend % operands[i][1] - i / 2 % 2;
    }
    assert_runs(divide_wide_pairs, weft_range(ITEMS), WHOLE(operands), WHOLE(results));
    for (int i = 0; i < ITEMS; i++) {
        __uint128_t expected[4];
        divide_wide(operands[i], expected);
        assert_memory_equal(results[i], expected, sizeof expected);
    }
    operands[5][1] = 0;
    assert_faults(divide_wide_pairs, weft_range(ITEMS), WHOLE(operands), WHOLE(results));
    assert_error_has("division.c:");
    assert_error_has("work item 5: integer division by zero");
}

#define LIST_TYPE(T) cmocka_unit_test(T##_by_varying), cmocka_unit_test(T##_by_uniform),
#define LIST_CONSTANT(T, name, divisor) cmocka_unit_test(T##_by_##name),

int main(void) {
    const struct CMUnitTest tests[] = {
        TYPES(LIST_TYPE) CONSTANTS(LIST_CONSTANT) cmocka_unit_test(i32_in_loop),
        cmocka_unit_test(u32_in_loop), cmocka_unit_test(integers_of_128_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
