/* Arithmetic gives C's answer, and Java's where C has none, whether the operands differ between
 * items, are the same for all, or are known to the compiler. */
#include "harness.h"
#include "short_types.h"

#include <float.h>
#include <math.h>
#include <xmmintrin.h>

/* A case is X(operand type, a, b, result type, expression, right value). */
/* clang-format off */
#define WRAPPING(X)                                                                                \
    X(i8, 127, 1, i8, a + b, -128)                                                                 \
    X(i8, 127, 1, i32, a + b, 128)                                                                 \
    X(u8, 200, 100, u8, a + b, 44)                                                                 \
    X(u8, 3, 5, i32, a - b, -2)                                                                    \
    X(i16, 300, 300, i16, a * b, 24464)                                                            \
    X(u16, 65535, 65535, i32, a * b, -131071)                                                      \
    X(i32, INT32_MAX, 1, i32, a + b, INT32_MIN)                                                    \
    X(i32, INT32_MAX, 1, i32, a + b > a, 0)                                                        \
    X(i32, INT32_MAX, 1, i64, a + b, INT32_MIN)                                                    \
    X(i32, INT32_MIN, 1, i32, a - b, INT32_MAX)                                                    \
    X(i32, INT32_MIN, 0, i32, -a, INT32_MIN)                                                       \
    X(i32, 1 << 30, 0, i32, a * 2 / 2, -(1 << 30))                                                 \
    X(u32, 0, 1, u32, a - b, UINT32_MAX)                                                           \
    X(u32, UINT32_MAX, UINT32_MAX, u64, (u64)a * b, 0xfffffffe00000001)                            \
    X(i64, INT64_MAX, 1, i64, a + b, INT64_MIN)                                                    \
    X(i64, 0x100000001, 0x100000001, i64, a * b, 0x200000001)                                      \
    X(u64, 0, 1, i32, a - b > a, 1)

#define DIVISION(X)                                                                                \
    X(i8, -128, -1, i32, a / b, 128)                                                               \
    X(i8, -128, -1, i8, a / b, -128)                                                               \
    X(u8, 255, 16, u8, a % b, 15)                                                                  \
    X(i16, -32768, -1, i16, a / b, -32768)                                                         \
    X(i32, -7, 2, i32, a / b, -3)                                                                  \
    X(i32, -7, 2, i32, a % b, -1)                                                                  \
    X(i32, 7, -2, i32, a % b, 1)                                                                   \
    X(i32, -7, 0, i32, a / 4, -1)                                                                  \
    X(i32, INT32_MIN, -1, i32, a / b, INT32_MIN)                                                   \
    X(i32, INT32_MIN, -1, i32, a % b, 0)                                                           \
    X(i32, INT32_MIN, 0, i32, a / -1, INT32_MIN)                                                   \
    X(i32, INT32_MAX, INT32_MIN, i32, a / b, 0)                                                    \
    X(i32, INT32_MAX - 1, INT32_MAX, i32, a % b, INT32_MAX - 1)                                    \
    X(i32, 5, 0, i32, b ? a / b : -1, -1)                                                          \
    X(u32, UINT32_MAX, 1, u32, a / b, UINT32_MAX)                                                  \
    X(u32, 0x80000000, UINT32_MAX, u32, a % b, 0x80000000)                                         \
    X(i64, INT64_MIN, -1, i64, a / b, INT64_MIN)                                                   \
    X(i64, INT64_MIN, -1, i64, a % b, 0)                                                           \
    X(i64, INT64_MAX, 3, i64, a / b, 3074457345618258602)                                          \
    X(i64, 1, 0x100000000, i64, a / b, 0)                                                          \
    X(u64, UINT64_MAX, 10, u64, a % b, 5)

#define SHIFTS(X)                                                                                  \
    X(i8, -128, 7, i32, a >> b, -1)                                                                \
    X(u8, 1, 8, u8, a << b, 0)                                                                     \
    X(u8, 1, 33, u8, a << b, 2)                                                                    \
    X(u16, 0x8000, 16, u16, a >> b, 0)                                                             \
    X(i32, 1, 31, i32, a << b, INT32_MIN)                                                          \
    X(i32, 1, 32, i32, a << b, 1)                                                                  \
    X(i32, 1, -1, i32, a << b, INT32_MIN)                                                          \
    X(i32, -1, 4, i32, a << b, -16)                                                                \
    X(i32, -16, 34, i32, a >> b, -4)                                                               \
    X(u32, 0x80000000, 63, u32, a >> b, 1)                                                         \
    X(u32, 0x12345678, 0, u32, a << b | a >> (32 - b), 0x12345678)                                 \
    X(u32, 0x12345678, 8, u32, a << b | a >> (32 - b), 0x34567812)                                 \
    X(i64, 1, 32, i64, a << b, 0x100000000)                                                        \
    X(i64, 1, 65, i64, a << b, 2)                                                                  \
    X(i64, 1, 33, i32, (i32)a << b, 2)                                                             \
    X(i64, INT64_MIN, -1, i64, a >> b, -1)                                                         \
    X(u64, UINT64_MAX, 127, u64, a >> b, 1)

#define CONVERSIONS(X)                                                                             \
    X(i8, -1, 0, u64, a, UINT64_MAX)                                                               \
    X(u8, 255, 0, i64, a, 255)                                                                     \
    X(i32, 256, 0, u8, (bool)a, 1)                                                                 \
    X(i64, 0x1ffff8000, 0, i16, a, -32768)                                                         \
    X(i32, 16777217, 0, f32, a, 16777216)                                                          \
    X(u32, UINT32_MAX, 0, f32, a, 0x1p32)                                                          \
    X(u32, UINT32_MAX, 0, f64, a, 4294967295.0)                                                    \
    X(i64, 0x4000004000000001, 0, f32, a, 0x1.000002p62) /* not rounded twice */                   \
    X(u64, 0x8000008000000001, 0, f32, a, 0x1.000002p63)                                           \
    X(u64, UINT64_MAX, 0, f64, a, 0x1p64)                                                          \
    X(f32, -2.9f, 0, i32, a, -2)                                                                   \
    X(f32, 0x1.fffffep30f, 0, i32, a, 2147483520)                                                  \
    X(f32, 0x1p31f, 0, i32, a, INT32_MAX)                                                          \
    X(f32, -INFINITY, 0, i32, a, INT32_MIN)                                                        \
    X(f32, NAN, 0, i32, a, 0)                                                                      \
    X(f32, 300, 0, i8, a, 44)                                                                      \
    X(f32, 1e20f, 0, i16, a, -1)                                                                   \
    X(f32, -1, 0, u32, a, 0)                                                                       \
    X(f32, 3e9f, 0, u32, a, 3000000000)                                                            \
    X(f32, 0x1p32f, 0, u32, a, UINT32_MAX)                                                         \
    X(f32, INFINITY, 0, i64, a, INT64_MAX)                                                         \
    X(f32, NAN, 0, u8, (bool)a, 1)                                                                 \
    X(f64, 2147483647.9, 0, i32, a, INT32_MAX)                                                     \
    X(f64, -1e10, 0, i32, a, INT32_MIN)                                                            \
    X(f64, NAN, 0, i32, a, 0)                                                                      \
    X(f64, NAN, 0, i64, a, 0)                                                                      \
    X(f64, NAN, 0, u64, a, 0)                                                                      \
    X(f64, 0x1p63, 0, i64, a, INT64_MAX)                                                           \
    X(f64, 0x1p63, 0, u64, a, 0x8000000000000000)                                                  \
    X(f64, 1e300, 0, u64, a, UINT64_MAX)                                                           \
    X(f64, 1e300, 0, f32, a, INFINITY)                                                             \
    X(f64, 0x1p-149, 0, f32, a, 0x1p-149)

#define FLOATING_POINT(X)                                                                          \
    X(f32, 0x1.001p0f, 0x1.002p0f, f32, a * a - b, 0) /* fused, these are 2^-24 and 2^-54 */       \
    X(f64, 0x1.0000002p0, 0x1.0000004p0, f64, a * a - b, 0)                                        \
    X(f32, 1, 1e20f, f32, a + b - b, 0)                                                            \
    X(f32, 5, 3, f32, a / b, 0x1.aaaaaap0)                                                         \
    X(f32, 5, 0, f32, a / 3, 0x1.aaaaaap0)                                                         \
    X(f64, 1, 3, f64, a / b, 0x1.5555555555555p-2)                                                 \
    X(f32, -1, 0, f32, a / b, -INFINITY)                                                           \
    X(f64, 0, 0, f64, a / b, NAN)                                                                  \
    X(f32, INFINITY, 0, f32, a * 0, NAN)                                                           \
    X(f32, FLT_MIN, 4, f32, a / b, 0x1p-128)                                                       \
    X(f32, 0x1p-149f, 0x1p-149f, f32, a + b, 0x1p-148)                                             \
    X(f64, DBL_MIN, 0.25, f64, a * b, 0x1p-1024)                                                   \
    X(f32, 0, 0, f32, -a, -0.0)                                                                    \
    X(f32, -0.0f, 0, f32, a + 0, 0)                                                                \
    X(f32, -0.0f, 0, f32, a < b ? a : b, 0)                                                        \
    X(f32, NAN, 1, f32, a < b ? a : b, 1)                                                          \
    X(f32, 1, NAN, f32, a > b ? a : b, NAN)                                                        \
    X(f32, NAN, 1, i32, a < b || a >= b || a == b, 0)                                              \
    X(f64, NAN, NAN, i32, a != b, 1)
/* clang-format on */

enum { ITEMS = 37 };
enum form { VARYING, UNIFORM, CONSTANT, FORMS };

union number {
    i8 i8;
    u8 u8;
    i16 i16;
    u16 u16;
    i32 i32;
    u32 u32;
    i64 i64;
    u64 u64;
    f32 f32;
    f64 f64;
};

struct row {
    union number a[ITEMS], b[ITEMS], result[FORMS][ITEMS];
};

static void check_result(long double actual, long double expected, int form, const char *text) {
    static const char *const forms[] = {"varying", "uniform", "constant"};
    bool is_right = isnan(expected) ? isnan(actual)
                                    : actual == expected && !signbit(actual) == !signbit(expected);
    if (!is_right)
        fail_msg("%s, all %s, is %.20Lg instead of %.20Lg", text, forms[form], actual, expected);
}

#define COMPUTE_FORM(form, T, first, second, R, expression)                                        \
    {                                                                                              \
        __attribute__((unused)) T a = (first), b = (second);                                       \
        row->result[form][i].R = (R)(expression);                                                  \
    }
#define COMPUTE(T, first, second, R, expression, expected)                                         \
    COMPUTE_FORM(VARYING, T, row->a[i].T, row->b[i].T, R, expression)                              \
    COMPUTE_FORM(UNIFORM, T, row->a[0].T, row->b[0].T, R, expression)                              \
    COMPUTE_FORM(CONSTANT, T, first, second, R, expression)                                        \
    row++;
#define FILL(T, first, second, R, expression, expected)                                            \
    for (int i = 0; i < ITEMS; i++)                                                                \
        row->a[i].T = (first), row->b[i].T = (second);                                             \
    row++;
#define CHECK(T, first, second, R, expression, expected)                                           \
    for (int form = 0; form < FORMS; form++)                                                       \
        for (int i = 0; i < ITEMS; i++)                                                            \
            check_result(row->result[form][i].R, expected, form,                                   \
                         "(" #R ")(" #expression ") of " #T " " #first " and " #second);           \
    row++;
#define BLANK_ROW(...) {.a = {{0}}},

#define TEST_CASES(name, CASES)                                                                    \
    WEFT_KERNEL void name##_kernel(struct row *row) {                                              \
        int i = weft_global_id(0);                                                                 \
        CASES(COMPUTE)                                                                             \
    }                                                                                              \
    TEST(name) {                                                                                   \
        static struct row rows[] = {CASES(BLANK_ROW)};                                             \
        struct row *row = rows;                                                                    \
        CASES(FILL)                                                                                \
        assert_runs(name##_kernel, weft_range(ITEMS), WHOLE(rows));                                \
        row = rows;                                                                                \
        CASES(CHECK)                                                                               \
    }

/* NOLINTBEGIN(bugprone-integer-division, clang-analyzer-core.BitwiseShift): the cases under test */
TEST_CASES(wrapping, WRAPPING)
TEST_CASES(division, DIVISION)
TEST_CASES(shifts, SHIFTS)
TEST_CASES(conversions, CONVERSIONS)
TEST_CASES(floating_point, FLOATING_POINT)
/* NOLINTEND(bugprone-integer-division, clang-analyzer-core.BitwiseShift) */

/* Every integer operator, on arrays of each width, against the same code run on the host. */
enum { PAIRS = 1021, OPERATORS = 12 };

static u64 operand(int n) {
    u64 bits = (u64)n * 0x9e3779b97f4a7c15;
    return n % 3 ? bits : (u64)((i64)bits >> (n % 64));
}

#define TEST_OPERATORS(T)                                                                          \
    static void apply_##T(T a, T b, int i, T out[OPERATORS][PAIRS]) {                              \
        T divisor = b == 0 || b == (T)~0 ? 3 : b;                                                  \
        int count = b & 31;                                                                        \
        T results[] = {a + b, a - b,      a * b,      a / divisor,  a % divisor,                   \
                       a / 7, a << count, a >> count, (a & b) ^ ~a, a<b, a >= b, a> b ? a : b};    \
        for (int k = 0; k < OPERATORS; k++)                                                        \
            out[k][i] = results[k];                                                                \
    }                                                                                              \
    WEFT_KERNEL void apply_all_##T(const T *a, const T *b, T out[OPERATORS][PAIRS]) {              \
        int i = weft_global_id(0);                                                                 \
        apply_##T(a[i], b[i], i, out);                                                             \
    }                                                                                              \
    TEST(operators_##T) {                                                                          \
        static T a[PAIRS], b[PAIRS], out[OPERATORS][PAIRS], expected[OPERATORS][PAIRS];            \
        for (int i = 0; i < PAIRS; i++) {                                                          \
            a[i] = (T)operand(i), b[i] = (T)operand(7 * i + 2);                                    \
            apply_##T(a[i], b[i], i, expected);                                                    \
        }                                                                                          \
        assert_runs(apply_all_##T, weft_range(PAIRS), WHOLE(a), WHOLE(b), WHOLE(out));             \
        for (int k = 0; k < OPERATORS; k++)                                                        \
            assert_each(i, PAIRS, out[k][i], expected[k][i]);                                      \
    }

TEST_OPERATORS(i8)
TEST_OPERATORS(u8)
TEST_OPERATORS(i16)
TEST_OPERATORS(u16)
TEST_OPERATORS(i32)
TEST_OPERATORS(u32)
TEST_OPERATORS(i64)
TEST_OPERATORS(u64)

/* A value that grows with the id stops doing so where it wraps, even within one vector. */
WEFT_KERNEL void widen_wrapped_ids(i32 base, i64 out[4][300]) {
    int i = weft_global_id(0);
    out[0][i] = (i64)(i8)i;
    out[1][i] = (u8)(i + 3);
    out[2][i] = base + i;
    out[3][i] = (u32)(i - 5);
}

TEST(ids_wrap) {
    static i64 out[4][300];
    assert_runs(widen_wrapped_ids, weft_range(300), INT32_MAX - 2, WHOLE(out));
    assert_each(i, 300, out[0][i], (i + 128) % 256 - 128);
    assert_each(i, 300, out[1][i], (i + 3) % 256);
    assert_each(i, 300, out[2][i], i < 3 ? INT32_MAX - 2 + i : INT32_MIN + (i - 3));
    assert_each(i, 300, out[3][i], i < 5 ? 0xfffffffb + i : i - 5u);
}

/* Unsigned where it could overflow, since the host runs it too. */
static u64 stir_128_bits(u64 seed, int rounds) {
    typedef unsigned __int128 u128;
    u128 state = seed;
    for (int round = 0; round < rounds; round++) {
        state = state * ((u128)0x2360ed051fc65da4 << 64 | 0x4385df649fccf645) + ~seed;
        u128 product = (u128)((__int128)(i64)seed * (i64)(state >> 64));
        state ^= product >> 7 ^ state << 70 ^ (u128)((__int128)state >> 99);
        state -= (state << 3 & product) | (u128)((__int128)product >> 20);
        if (state > product)
            state += state >> (seed & 127);
    }
    return (u64)state ^ (u32)(state >> 80) ^ (u64)(state >> 64);
}

WEFT_KERNEL void stir(int rounds, u64 *out) {
    int i = weft_global_id(0);
    out[i] = stir_128_bits(i * 0x9e3779b97f4a7c15, rounds);
}

TEST(integers_of_128_bits) {
    u64 out[300];
    assert_runs(stir, weft_range(COUNT(out)), 5, WHOLE(out));
    assert_each(i, COUNT(out), out[i], stir_128_bits(i * 0x9e3779b97f4a7c15, 5));
}

WEFT_KERNEL void divide_by_three(f32 *values) {
    values[weft_global_id(0)] /= 3;
}

/* A library built with -ffast-math has the whole process flush subnormals to zero. */
TEST(host_floating_point_modes_do_not_matter) {
    enum { DENORMALS_ARE_ZERO = 0x40 };
    static f32 values[1 << 18];
    for (int i = 0; i < COUNT(values); i++)
        values[i] = i % 2 ? 0x3p-149f : 5;
    unsigned usual = _mm_getcsr();
    unsigned modes = _MM_FLUSH_ZERO_ON | DENORMALS_ARE_ZERO | _MM_ROUND_UP;
    _mm_setcsr(usual | modes);
    weft_status status = weft_run(divide_by_three, weft_range(COUNT(values)), WHOLE(values));
    unsigned afterwards = _mm_getcsr();
    _mm_setcsr(usual);
    assert_ok(status);
    assert_int_equal(afterwards & modes, modes);
    assert_each(i, COUNT(values), values[i], i % 2 ? 0x1p-149 : 0x1.aaaaaap0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrapping),
        cmocka_unit_test(division),
        cmocka_unit_test(shifts),
        cmocka_unit_test(conversions),
        cmocka_unit_test(floating_point),
        cmocka_unit_test(operators_i8),
        cmocka_unit_test(operators_u8),
        cmocka_unit_test(operators_i16),
        cmocka_unit_test(operators_u16),
        cmocka_unit_test(operators_i32),
        cmocka_unit_test(operators_u32),
        cmocka_unit_test(operators_i64),
        cmocka_unit_test(operators_u64),
        cmocka_unit_test(ids_wrap),
        cmocka_unit_test(integers_of_128_bits),
        cmocka_unit_test(host_floating_point_modes_do_not_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
