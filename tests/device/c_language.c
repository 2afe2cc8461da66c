/* The parts of C that the front end must take apart: structs, copies, tables and built-ins. */
#include "c_language.h"

#include <assert.h>
#include <complex.h>
#include <limits.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* One struct for each way in which the ABI passes them. */
typedef struct {
    float x, y;
} pair;
typedef struct {
    float x, y, z;
} triple;
typedef struct {
    unsigned char r, g, b;
} pixel;
typedef struct {
    double weight;
    int tag;
} tagged;
typedef struct {
    long cells[5];
} large;

static pair turn(pair p) {
    return (pair){-p.y, p.x};
}
static triple cross(triple a, triple b) {
    return (triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static pixel invert(pixel p) {
    return (pixel){255 - p.r, 255 - p.g, 255 - p.b};
}
static tagged heavier(tagged a, tagged b) {
    return a.weight > b.weight ? a : b;
}
static large bump(large copy, int cell) {
    copy.cells[cell] += 1000;
    return copy;
}

SAME_AS_HOST(structs_by_value) {
    pair p = turn((pair){i, in[i]});
    triple t = cross((triple){1, i, 3}, (triple){p.x, p.y, 5});
    pixel c = invert((pixel){i, in[i], 7});
    tagged h = heavier((tagged){in[i], 1}, (tagged){in[i + 1], 2});
    large before = {{1, 2, 3, 4, i}}, after = bump(before, i % 5);
    return t.x + 2 * t.y + 3 * t.z + c.r + c.g * 3 + c.b + h.weight * h.tag + before.cells[i % 5] +
           after.cells[i % 3];
}

/* Enough calls of each helper that the later ones share their variables. */
#define TWICE(name, inner)                                                                         \
    static triple name(triple a, large l) {                                                        \
        return cross(inner(a, bump(l, 1)), inner((triple){a.z, 1, a.x}, l));                       \
    }
static triple nudge(triple a, large l) {
    pair p = turn((pair){a.x, a.y});
    return (triple){p.x / 9, p.y / 7, a.z / 5 + l.cells[1] / 9000.0f};
}
TWICE(two, nudge)
TWICE(four, two)
TWICE(eight, four)

SAME_AS_HOST(many_calls_of_a_helper) {
    large l = {{1, in[i]}};
    triple a = {i, 2, 3};
    return eight(a, l).x + eight(two(a, l), l).y + eight((triple){5, 4, i}, l).z;
}

SAME_AS_HOST(unions_and_bit_fields) {
    union {
        struct {
            char small;
            int wide;
        } padded;
        unsigned char bytes[8];
    } first = {.bytes = {1, 2, i, 4, 5, 6, 7, in[i]}}, second;
    second = first;
    struct __attribute__((packed)) {
        int low : 5;
        unsigned middle : 19;
        char gap;
        long high : 40;
    } fields[3] = {{0}};
    fields[i % 3].low = in[i];
    fields[i % 3].middle = in[i] * 999;
    fields[i % 3].high = in[i] * 100000007L;
    return second.bytes[2] + second.padded.wide + (double)fields[1].low + fields[i % 2].middle +
           (long)fields[i % 3].high;
}

struct stack {
    char depth;
    pair items[4];
    long pushes;
    short counts[2][3];
};

static void push(struct stack *stack, pair item) {
    stack->items[stack->depth++ % 4] = item;
    stack->counts[stack->pushes % 2][stack->pushes % 3]++;
    stack->pushes++;
}

SAME_AS_HOST(arrays_inside_a_variable) {
    double sum = 0;
    for (int round = 0; round < 2; round++) {
        struct stack stack = {0};
        for (int k = round; k < i % 7; k++)
            push(&stack, (pair){k, in[k]});
        struct stack copy = stack;
        sum += copy.items[i % 4].y + stack.items[1].x + copy.counts[1][i % 3] + copy.depth;
    }
    return sum;
}

SAME_AS_HOST(block_operations) {
    int row[100];
    memset(row, i, sizeof row);
    memcpy(row + 3, in + i, (size_t)(i % 9) * sizeof *in);
    memmove(row + i % 5, row + 2, 20 * sizeof *row);
    memmove((char *)row + 1, (char *)row + i % 3, (size_t)i);
    float bits;
    int pattern = 0x40000000 + in[i];
    memcpy(&bits, &pattern, sizeof bits);
    double sum = bits;
    for (int k = 0; k < COUNT(row); k++)
        sum += (double)row[k] * (k + 1);
    return sum;
}

static const short SQUARES[2][3] = {{0, 1, 4}, {9, 16, 25}};
static const tagged WEIGHTS[] = {{0.5, 1}, {1.5, 2}, {2.5, 3}};
static const int MOSTLY_ZERO[200] = {5, 6, 7};
static const char *const NAMES[] = {"zero", "one", "two"};

SAME_AS_HOST(tables) {
    static const unsigned char inside[] = {3, 1, 4, 1, 5};
    int initialized[40] = {8, 9, 10, 11, 12, 13, 14, 15, 16};
    initialized[i] += in[i];
    tagged chosen = WEIGHTS[i % 3];
    return SQUARES[i % 2][i % 3] + chosen.weight * chosen.tag + MOSTLY_ZERO[i] + inside[i % 5] +
           "0123456789abcdef"[i % 16] + NAMES[i % 3][i % 2] + initialized[i % 19] + SQUARES[1][1];
}

SAME_AS_HOST(lengths_from_const_variables) {
    const int rows = 3, columns = 4;
    int grid[rows][columns];
    for (int k = 0; k < rows * columns; k++)
        grid[k / columns][k % columns] = in[k];
    return grid[i % rows][i % columns];
}

SAME_AS_HOST(integer_built_ins) {
    unsigned bits = (unsigned)in[i] | 64;
    int sum;
    long product;
    bool overflows = __builtin_add_overflow(INT_MAX - 20, i, &sum);
    overflows ^= __builtin_mul_overflow(in[i], LONG_MAX / 200, &product);
    unsigned long high = ((unsigned __int128)bits * 0xFEDCBA9876543210u) >> 64;
    return __builtin_popcount(bits) + __builtin_clz(bits) * 3 + __builtin_ctzl(bits) * 5 +
           __builtin_ffs(i) + __builtin_parity(bits) + (double)__builtin_bswap32(bits) +
           abs(in[i]) + labs(in[i] * 3L) + overflows + sum + product % 1000 + high +
           __builtin_expect(i > 3, 0);
}

SAME_AS_HOST(math_with_pointers_and_classes) {
    const double special[] = {0.0, -0.0, INFINITY, -INFINITY, nan(""), 1e-310, -2.5};
    double x = special[i % COUNT(special)], whole;
    int exponent, quotient;
    float part, fraction = frexpf(in[i] * 0.37f, &exponent);
    double sum = fraction + exponent + modf(in[i] / 8.0, &whole) + modff(i / 4.0f, &part);
    sum += remquo(in[i], 7, &quotient);
    sum +=
        whole + part + quotient % 8 + fmod(in[i], 5.5) + ldexp(1, i) + fmax(i, 9) + lrint(i / 4.);
    return sum + fpclassify(x) + 8 * !!isnan(x) + 16 * !!isinf(x) + 32 * !!signbit(x) +
           64 * !!isfinite(x) + 128 * !!isnormal(x) + 256 * isless(x, 0);
}

/* glibc hides these from clang. Kernels must have them all the same. */
#if !defined(CMPLX) && !defined(WEFT_KERNEL_PASS)
#define CMPLX(x, y) ((x) + (y) * (double complex)I)
#define CMPLXF(x, y) ((float complex)CMPLX(x, y))
#endif

SAME_AS_HOST(complex_numbers) {
    float complex z = i + in[i] * I;
    z = z * z + conjf(z) + CMPLXF(2, i) * (float complex)CMPLX(i, 1);
    return crealf(z) - 3 * cimagf(z);
}

#define COMPLEX_RESULTS(f, z, w)                                                                   \
    cabs##f(z), carg##f(z), cexp##f(z), clog##f(w), cpow##f(z, w), csqrt##f(z), csin##f(z),        \
        ccos##f(z)

enum { COMPLEX_FUNCTIONS = 8 };

static void apply_complex_functions(int i, double complex out[2 * COMPLEX_FUNCTIONS]) {
    double complex z = CMPLX(i % 5 - 2, (i - i % 5 - 10) / 4.0), w = CMPLX(1.5, i % 3 - 1);
    const double complex results[] = {COMPLEX_RESULTS(, z, w),
                                      COMPLEX_RESULTS(f, (float complex)z, w)};
    memcpy(out, results, sizeof results);
}

static WEFT_KERNEL void complex_functions_kernel(double complex (*out)[2 * COMPLEX_FUNCTIONS]) {
    apply_complex_functions(weft_global_id(0), out[weft_global_id(0)]);
}

TEST(complex_functions) {
    double complex out[25][2 * COMPLEX_FUNCTIONS], expected[2 * COMPLEX_FUNCTIONS];
    assert_runs(complex_functions_kernel, weft_range(COUNT(out)), WHOLE(out));
    for (int i = 0; i < COUNT(out); i++) {
        apply_complex_functions(i, expected);
        assert_each(k, COUNT(expected),
                    cabs(out[i][k] - expected[k]) <=
                        cabs(expected[k]) * (k < COMPLEX_FUNCTIONS ? 1e-14 : 1e-5),
                    true);
    }
}

/* NOLINTBEGIN(clang-analyzer-*, clang-diagnostic-*): undefined behaviour is under test */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshift-count-overflow"
#pragma GCC diagnostic ignored "-Wshift-count-negative"
#pragma GCC diagnostic ignored "-Wreturn-type"
#pragma GCC diagnostic ignored "-Wdiv-by-zero"
#pragma GCC diagnostic ignored "-Woverflow"
#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))

static WEFT_KERNEL void undefined_on_constants(long *out) {
    int forty = 40, least = INT_MIN, minus_one = -1, zero = 0;
    float huge = 1e30f;
    out[0] = 1 << forty;
    out[1] = least / minus_one;
    out[2] = (int)huge;
    out[3] = (int)1e30f;
    out[4] = (unsigned char)300.7;
    out[5] = __builtin_clz(zero);
    out[6] = abs(least);
    out[7] = (1 << 40) + 1;
    out[8] = 1L << -1;
    out[9] = ROTATE(0x1234u, 0);
    out[10] = 1 + INT_MIN / -1 * 3;
    out[11] = LONG_MIN % -1 + 7;
}

TEST(constants_get_javas_answer) {
    long out[12], expected[] = {256,     INT_MIN, INT_MAX,  INT_MAX, 44,          32,
                                INT_MIN, 257,     LONG_MIN, 0x1234,  INT_MIN + 1, 7};
    assert_runs(undefined_on_constants, weft_range(1), WHOLE(out));
    assert_each(i, COUNT(out), out[i], expected[i]);
}

static int returns_only_if(bool condition) {
    if (condition)
        return 1;
}

static WEFT_KERNEL void give_up(int how, int *out) {
    assert(how != 1);
    returns_only_if(false); /* fine, since the result is not used */
    switch (how) {
    case 2: abort();
    case 3: __builtin_trap();
    case 4: __builtin_unreachable();
    case 5: *out = 1 / 0;
    }
    *out = returns_only_if(how != 6);
}
#pragma GCC diagnostic pop
/* NOLINTEND(clang-analyzer-*, clang-diagnostic-*) */

TEST(giving_up_is_a_fault) {
    const char *reasons[] = {
        "assertion failed: how != 1", "abort", "trap", "unreachable", "division by zero",
        "without returning a value"};
    int out[1] = {0};
    for (int how = 1; how <= COUNT(reasons); how++) {
        assert_faults(give_up, weft_range(1), how, WHOLE(out));
        assert_error_has(reasons[how - 1]);
    }
    assert_runs(give_up, weft_range(1), 0, WHOLE(out));
    assert_int_equal(out[0], 1);
}

static void tally(int value, int *extremes, unsigned long *greatest, float *sum, atomic_int *odd) {
    weft_atomic_min(&extremes[0], value);
    weft_atomic_max(&extremes[1], value);
    weft_atomic_max(greatest, (unsigned long)value);
    weft_atomic_add(sum, (float)value);
    atomic_fetch_add(odd, value & 1);
}

static WEFT_KERNEL void tally_all(const int *in, int *extremes, unsigned long *greatest, float *sum,
                                  atomic_int *odd) {
    tally(in[weft_global_id(0)], extremes, greatest, sum, odd);
}

TEST(atomics_serve_the_host_too) {
    struct {
        int extremes[2];
        unsigned long greatest;
        float sum;
        atomic_int odd;
    } host = {0}, kernel = {0};
    int in[INPUTS];
    fill_inputs(in);
    for (int i = 0; i < INPUTS; i++)
        tally(in[i], host.extremes, &host.greatest, &host.sum, &host.odd);
    assert_runs(tally_all, weft_range(INPUTS), WHOLE(in), WHOLE(kernel.extremes),
                weft_array(&kernel.greatest, 1), weft_array(&kernel.sum, 1),
                weft_array(&kernel.odd, 1));
    assert_true(host.extremes[0] < 0 && host.extremes[1] > 0 && host.greatest > LONG_MAX);
    assert_each(i, 2, kernel.extremes[i], host.extremes[i]);
    assert_true(kernel.greatest == host.greatest && kernel.sum == host.sum);
    assert_int_equal(kernel.odd, host.odd);
}

static WEFT_KERNEL void update_atomic_reals(_Atomic float *sum, _Atomic double *copies) {
    int i = weft_global_id(0);
    for (float seen = *sum; !atomic_compare_exchange_weak(sum, &seen, seen + 0.5F);)
        continue;
    copies[i] = i;
    double old = atomic_exchange(&copies[i], -1);
    copies[i] = old + copies[i] / 4;
}

TEST(atomic_reals_work) {
    _Atomic float sum = 0;
    _Atomic double copies[ITEMS];
    assert_runs(update_atomic_reals, weft_range(ITEMS), weft_array(&sum, 1), WHOLE(copies));
    assert_true(sum == ITEMS / 2.);
    assert_each(i, ITEMS, copies[i], i - 0.25);
}

struct padded {
    long : 64;
    double value;
};

static WEFT_KERNEL void unpad(struct padded padded, double *out) {
    *out = padded.value;
}

TEST(a_struct_may_start_with_padding) {
    struct padded padded = {2.5};
    double out = 0;
    assert_runs(unpad, weft_range(1), padded, weft_array(&out, 1));
    assert_true(out == 2.5);
}

enum mode { SUBTRACT = -1, ADD = 1 };

struct settings {
    bool enabled;
    enum mode mode;
    unsigned shift : 3, mask : 10;
    union {
        float real;
        int whole;
    };
    short taps[2][3];
    struct {
        WEFT_SPAN(const int) values;
    } inputs[2];
    WEFT_SPAN(double) out;
};

static double apply(const struct settings *s, int i) {
    const int *values = s->inputs[i % 2].values.data;
    return s->enabled * s->mode * ((values[i] & s->mask) << s->shift) + s->real +
           s->taps[i % 2][i % 3] + s->inputs[1].values.count;
}

static void put(struct settings s, int i, double value) {
    s.out.data[i] = value;
}

/* By the last few arguments, the ABI has run out of registers for small structs. */
static WEFT_KERNEL void with_structs(pair p, pixel c, tagged t, struct settings s, triple u, long a,
                                     long b, long d, tagged last, bool negate) {
    int i = weft_global_id(0);
    double sum = apply(&s, i) + p.y + c.b + t.weight * t.tag + u.z + a + b + d + last.tag;
    put(s, i, negate ? -sum : sum);
}

TEST(struct_parameters) {
    int in[INPUTS];
    double out[ITEMS];
    fill_inputs(in);
    struct settings s = {true,
                         SUBTRACT,
                         5,
                         0x2F7,
                         {.real = 0.25f},
                         {{1, 2, 3}, {4, 5, 6}},
                         {{weft_span(in, INPUTS)}, {weft_span(in + 9, ITEMS)}},
                         weft_span(out, ITEMS)};
    assert_runs(with_structs, weft_range(ITEMS), ((pair){1, 2}), ((pixel){3, 4, 5}),
                ((tagged){6, 7}), s, ((triple){8, 9, 10}), 11, 12, 13, ((tagged){14, 15}), 256);
    assert_each(i, ITEMS, out[i], -(apply(&s, i) + 2 + 5 + 42 + 10 + 36 + 15));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structs_by_value),
        cmocka_unit_test(many_calls_of_a_helper),
        cmocka_unit_test(unions_and_bit_fields),
        cmocka_unit_test(arrays_inside_a_variable),
        cmocka_unit_test(block_operations),
        cmocka_unit_test(tables),
        cmocka_unit_test(lengths_from_const_variables),
        cmocka_unit_test(integer_built_ins),
        cmocka_unit_test(math_with_pointers_and_classes),
        cmocka_unit_test(complex_numbers),
        cmocka_unit_test(complex_functions),
        cmocka_unit_test(constants_get_javas_answer),
        cmocka_unit_test(giving_up_is_a_fault),
        cmocka_unit_test(atomics_serve_the_host_too),
        cmocka_unit_test(atomic_reals_work),
        cmocka_unit_test(a_struct_may_start_with_padding),
        cmocka_unit_test(struct_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
