/* Sweeps every math function against the host's long double answers, and against the CPU's bits.
 *
 * `math ROUNDS [PATTERN]` sweeps that many times as much, and prints the worst errors. */
#include "harness.h"

#include "math_functions.h"
#include "math_reference.h"

#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 1 << 14, ARGUMENTS = 3 };

static long whole(double x) {
    return x > -1e9 && x < 1e9 ? (long)x : x < 0 ? INT_MIN : INT_MAX;
}

#define WITH_ARGUMENTS(type, first, stride)                                                        \
    __attribute__((unused)) type x = (type)(first)[0], y = (type)(first)[stride],                  \
                                 z = (type)(first)[2 * (stride)]

/* Arguments and results travel as doubles, which hold every float. */
#define DEFINE_FORM(name, type, arguments, answer)                                                 \
    WEFT_KERNEL void name##_kernel(const double *in, double *out) {                                \
        int i = weft_global_id(0);                                                                 \
        WITH_ARGUMENTS(type, in + i, SAMPLES);                                                     \
        out[i] = (type)name arguments;                                                             \
    }                                                                                              \
    static long double name##_answer(const double *in) {                                           \
        WITH_ARGUMENTS(type, in, SAMPLES);                                                         \
        return answer;                                                                             \
    }
#define DEFINE_FORMS(name, arguments, answer, ulps, span)                                          \
    DEFINE_FORM(name##f, float, arguments, answer) DEFINE_FORM(name, double, arguments, answer)
MATH_FUNCTIONS(DEFINE_FORMS)

struct function {
    const char *name;
    bool is_float;
    void (*kernel)(const double *, double *);
    long double (*answer)(const double *);
    double ulps, span;
};

#define LIST_FORMS(name, arguments, answer, ulps, span)                                            \
    {#name "f", true, name##f_kernel, name##f_answer, ulps, span},                                 \
        {#name, false, name##_kernel, name##_answer, ulps, span},
static struct function functions[] = {MATH_FUNCTIONS(LIST_FORMS)};

static double inputs[ARGUMENTS * SAMPLES], results[SAMPLES], cpu_results[SAMPLES];
static long rounds = 1;

static uint64_t random_bits(void) {
    return (uint64_t)mrand48() << 32 | (uint32_t)mrand48();
}

static double random_fraction(void) {
    return (double)(int64_t)random_bits() * 0x1p-63;
}

static double random_argument(const struct function *function) {
    union {
        uint64_t bits;
        double as_double;
        float as_float;
    } any = {random_bits()};
    double small_integer = round(random_fraction() * 16);
    double tiny = ldexp(random_fraction(), -(int)(lrand48() % (function->is_float ? 24 : 53)));
    switch (lrand48() % 8) {
    case 0:
    case 1: return function->is_float ? any.as_float : any.as_double;
    case 2: return random_fraction() * function->span;
    case 3: return ldexp(random_fraction() * function->span, -(int)(lrand48() % 8));
    case 4: return random_fraction() * 2;
    case 5: return ldexp(tiny, (int)(lrand48() % 64));
    case 6: return lrand48() % 2 ? small_integer / 2 : (double)(PI / 2 * round(1 / tiny));
    default: return (lrand48() % 2 ? 1 : small_integer / 2) + tiny;
    }
}

/* The last two lie the closest of all floats and doubles to a multiple of pi / 2. */
static const double SPECIAL[] = {0,
                                 0.5,
                                 1,
                                 1.5,
                                 2,
                                 2.5,
                                 3,
                                 10,
                                 INFINITY,
                                 NAN,
                                 FLT_TRUE_MIN,
                                 FLT_MIN,
                                 FLT_MAX,
                                 DBL_TRUE_MIN,
                                 DBL_MIN,
                                 DBL_MAX,
                                 1e-40,
                                 1e-310,
                                 0x1.fffffep-2,
                                 0x1.fffffffffffffp-2,
                                 0x1.000002p23,
                                 0x1.0000000000001p52,
                                 0x1p31,
                                 0x1p63,
                                 88.72,
                                 89.41,
                                 103.9,
                                 709.78,
                                 710.47,
                                 745.1,
                                 0x1.f37c8ap95,
                                 0x1.6ac5b262ca1ffp849};

static double special(int index) {
    return SPECIAL[index / 2 % COUNT(SPECIAL)] * (index % 2 ? -1 : 1);
}

/* Starts with every pair of special values. */
static void choose_inputs(const struct function *function) {
    for (int i = 0; i < COUNT(inputs); i++)
        inputs[i] = random_argument(function);
    int specials = 2 * COUNT(SPECIAL);
    for (int i = 0; i < specials * specials; i++) {
        inputs[i] = special(i);
        inputs[SAMPLES + i] = special(i / specials);
    }
    /* C leaves signalling NaNs open. */
    for (int i = 0; i < COUNT(inputs); i++)
        inputs[i] = isnan(inputs[i]) ? copysign(NAN, inputs[i]) : inputs[i];
}

static bool same_number(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static double error_in_ulps(const struct function *function, double x, double result,
                            long double answer) {
    double rounded = function->is_float ? (float)answer : (double)answer;
    if (function->ulps == 0 || answer == 0 || !isfinite(rounded))
        return same_number(result, rounded) ? 0 : INFINITY;
    if (isnan(result) || !signbit(result) != !signbit(rounded))
        return INFINITY;
    /* Below zero, lgamma is a difference that cancels. */
    bool cancels = x < 0 && strncmp(function->name, "lgamma", strlen("lgamma")) == 0;
    long double size = cancels ? fmaxl(fabsl(answer), 16) : answer;
    long double ulp = function->is_float ? true_ulp(size, FLT_MIN_EXP, FLT_MANT_DIG)
                                         : true_ulp(size, DBL_MIN_EXP, DBL_MANT_DIG);
    return (double)(fabsl(result - answer) / ulp);
}

static double sweep_once(const struct function *function) {
    choose_inputs(function);
    assert_runs(function->kernel, weft_range(SAMPLES), WHOLE(inputs), WHOLE(results));
    assert_runs(function->kernel, weft_on(weft_range(SAMPLES), "cpu"), WHOLE(inputs),
                WHOLE(cpu_results));
    double worst = 0;
    for (int i = 0; i < SAMPLES; i++) {
        long double answer = function->answer(&inputs[i]);
        double error = error_in_ulps(function, inputs[i], results[i], answer);
        if (error > function->ulps || !same_number(results[i], cpu_results[i]))
            fail_msg("%s of %a, %a, %a is %a, and %a on the CPU: %.2f ulps from %La",
                     function->name, inputs[i], inputs[SAMPLES + i], inputs[2 * SAMPLES + i],
                     results[i], cpu_results[i], error, answer);
        worst = fmax(worst, error);
    }
    return worst;
}

static void sweep(void **state) {
    const struct function *function = *state;
    srand48(1);
    double worst = 0;
    for (long round = 0; round < rounds; round++)
        worst = fmax(worst, sweep_once(function));
    if (rounds > 1)
        printf("%s: %.2f ulps\n", function->name, worst);
}

static const struct function *function_named(const char *name, const char *suffix) {
    char full[32];
    snprintf(full, sizeof full, "%s%s", name, suffix);
    const struct function *function = functions;
    while (strcmp(function->name, full) != 0)
        function++;
    return function;
}

struct exact_case {
    long double x, y, answer;
};

/* Tries both forms, on those cases whose numbers they can hold. */
static void assert_exact(const char *name, const struct exact_case *cases, int count) {
    for (int i = 0; i < count; i++) {
        inputs[i] = (double)cases[i].x;
        inputs[SAMPLES + i] = (double)cases[i].y;
    }
    for (int is_float = 0; is_float < 2; is_float++) {
        const struct function *function = function_named(name, is_float ? "f" : "");
        assert_runs(function->kernel, weft_range(count), WHOLE(inputs), WHOLE(results));
        for (int i = 0; i < count; i++) {
            long double x = cases[i].x, answer = cases[i].answer;
            bool fits = is_float ? (float)x == x && (float)answer == answer
                                 : (double)x == x && (double)answer == answer;
            if (fits && results[i] != answer)
                fail_msg("%s of %Lg, %Lg is %a, not %La", function->name, x, cases[i].y, results[i],
                         answer);
        }
    }
}

#define ASSERT_EXACT(name, count, ...)                                                             \
    do {                                                                                           \
        static struct exact_case cases[count];                                                     \
        for (int i = 0; i < (count); i++)                                                          \
            cases[i] = (struct exact_case){__VA_ARGS__};                                           \
        assert_exact(#name, cases, count);                                                         \
    } while (0)

/* NaN unless it is below 2^64, and so surely exact. */
static long double power(int base, int exponent) {
    long double product = 1;
    while (exponent--)
        product *= base;
    return fabsl(product) < 0x1p64L ? product : NAN;
}

static long double factorial(int n) {
    long double product = 1;
    while (n)
        product *= n--;
    return product;
}

/* Programs cast these to integers, or compare them with ==. */
TEST(whole_answers_are_exact) {
    ASSERT_EXACT(pow, 400 * 40, i % 400 - 100, floor(i / 400.0), power(i % 400 - 100, i / 400));
    ASSERT_EXACT(pow, 2098, 2, i - 1074, ldexpl(1, i - 1074));
    ASSERT_EXACT(pow, 4096, i * i, 0.5, i);
    ASSERT_EXACT(pow, SAMPLES, i * 1021, 1, i * 1021);
    ASSERT_EXACT(exp, 1, 0, 0, 1);
    ASSERT_EXACT(exp2, 2098, i - 1074, 0, ldexpl(1, i - 1074));
    ASSERT_EXACT(log2, 2098, ldexpl(1, i - 1074), 0, i - 1074);
    ASSERT_EXACT(exp10, 23, i, 0, powl(10, i));
    ASSERT_EXACT(log10, 23, powl(10, i), 0, i);
    ASSERT_EXACT(cbrt, 4096, power(i - 2048, 3), 0, i - 2048);
    ASSERT_EXACT(hypot, 800, 3 * i, 4 * i, 5 * i);
    ASSERT_EXACT(tgamma, 23, i + 1, 0, factorial(i));
    ASSERT_EXACT(cos, 1, 0, 0, 1);
    ASSERT_EXACT(cosh, 1, 0, 0, 1);
    ASSERT_EXACT(tanpi, 1, 0.25, 0, 1);
    ASSERT_EXACT(atanpi, 1, 1, 0, 0.25);
}

/* Programs compute pi in these ways. */
TEST(pi_is_correctly_rounded) {
    const long double forms[] = {(float)PI, (double)PI};
    for (int is_double = 0; is_double < 2; is_double++) {
        const struct {
            const char *name;
            double x, y, multiple;
        } ways[] = {{"atan", 1, 0, 4},   {"atan2", 1, 1, 4}, {"atan2", 1, 0, 2},
                    {"atan2", 0, -1, 1}, {"acos", -1, 0, 1}, {"asin", 1, 0, 2}};
        for (int i = 0; i < COUNT(ways); i++) {
            inputs[0] = ways[i].x;
            inputs[SAMPLES] = ways[i].y;
            assert_runs(function_named(ways[i].name, is_double ? "" : "f")->kernel, weft_range(1),
                        WHOLE(inputs), WHOLE(results));
            if (results[0] * ways[i].multiple != forms[is_double])
                fail_msg("%s of %g, %g is %a", ways[i].name, ways[i].x, ways[i].y, results[0]);
        }
    }
}

#define SOME_CALLS(x) sinhf(x), expm1f(x), atanf(x), cosf(x), log2f(x), tanhf(x), powf(x, x)

WEFT_KERNEL void constant_and_variable(float x, float y, float (*out)[2]) {
    float constant[] = {SOME_CALLS(0.7f), SOME_CALLS(1.3f)};
    float variable[] = {SOME_CALLS(x), SOME_CALLS(y)};
    int i = weft_global_id(0);
    out[i][0] = constant[i];
    out[i][1] = variable[i];
}

/* LLVM would fold a call that it recognized with the host's library, whose bits differ. */
TEST(constant_arguments_give_the_same_bits) {
    float out[14][2];
    assert_runs(constant_and_variable, weft_range(COUNT(out)), 0.7f, 1.3f, WHOLE(out));
    assert_each(i, COUNT(out), out[i][0], out[i][1]);
}

int main(int argc, char **argv) {
    if (argc > 1)
        rounds = strtol(argv[1], NULL, 10);
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    struct CMUnitTest tests[COUNT(functions) + 3] = {
        [COUNT(functions)] = cmocka_unit_test(whole_answers_are_exact),
        cmocka_unit_test(pi_is_correctly_rounded),
        cmocka_unit_test(constant_arguments_give_the_same_bits),
    };
    for (int i = 0; i < COUNT(functions); i++)
        tests[i] = (struct CMUnitTest){functions[i].name, sweep, NULL, NULL, &functions[i]};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
