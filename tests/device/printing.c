/* printf in kernels, against the host's own. */
#include "capture.h"
#include "harness.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define assert_prints(expected_status, expected_text, ...)                                         \
    do {                                                                                           \
        struct capture capture = begin_capture(stdout);                                            \
        weft_status launched_ = weft_run(__VA_ARGS__);                                             \
        char *text_ = end_capture(capture);                                                        \
        assert_status(launched_, expected_status);                                                 \
        assert_string_equal(text_, expected_text);                                                 \
        free(text_);                                                                               \
    } while (0)

static void print_everything(int i, double x, const char *name) {
    static const char *const WORDS[] = {"", "one", "longer than eight bytes"};
    const char unended[3] = {'a', 'b', (char)('c' + i)};
    int64_t big = -3 * ((int64_t)i << 40);
    printf("%d|%5i|%-5d|%+05d|% d|%.3d|%u|%#o|%#x|%X|%c|100%%\n", -i, i, i, i, i, i, -i, i, i, -i,
           'a' + i);
    printf("%hhd %hu %ld %lld %zu %td %jx %" PRId64 "\n", 200 + i, -i, (long)big, (long long)big,
           (size_t)i, (ptrdiff_t)-i, (uintmax_t)big, big);
    printf("%f %.2lf %10.3e %g %G %a %#.0f %f %f\n", x, (float)x, x, x * 1e9, x * 1e-9, x, x,
           -INFINITY, -0.0);
    printf("[%*d] [%*d] [%.*f] [%*.*s] [%.*s]\n", i, i, -i, i, i, x, 6, i, "abcdef", -1, "all");
    printf("%s %-12s %.3s %s %s\n", WORDS[i % 3], name + i % 2, unended, i % 2 ? "odd" : "even",
           "%d %n \\ \" caf\xc3\xa9");
    printf("%s", "");
    putchar(putchar(256 + '0' + i));
    puts(" %s");
}

WEFT_KERNEL void everything(const double *x, const char *name) {
    print_everything(weft_global_id(0), x[weft_global_id(0)], name);
}

TEST(formats_are_the_hosts) {
    double x[] = {0, 1.5, -2.25e-3, 1e30, 1.0 / 3, 7, 8, 9.99};
    struct capture host = begin_capture(stdout);
    for (int i = 0; i < COUNT(x); i++)
        print_everything(i, x[i], "weft");
    fflush(stdout);
    char *expected = end_capture(host);
    assert_prints(WEFT_OK, expected, everything, weft_range(COUNT(x)), WHOLE(x), WHOLE("weft"));
    free(expected);
}

WEFT_KERNEL void rows(int *cells) {
    int x = weft_global_id(0), y = weft_global_id(1);
    printf("%d(%d,%d)", weft_pass(), x, y);
    for (int k = 0; k < y; k++)
        printf("%d", cells[y * 2 + x + 1]++);
    printf(" ");
}

TEST(output_is_in_order_of_pass_and_item) {
    int cells[6] = {0};
    assert_prints(WEFT_OK,
                  "0(-1,0) 0(0,0) 0(-1,1)0 0(0,1)0 0(-1,2)01 0(0,2)01 "
                  "1(-1,0) 1(0,0) 1(-1,1)1 1(0,1)1 1(-1,2)23 1(0,2)23 ",
                  rows, weft_passes(weft_origin(weft_range(2, 3), -1), 2), WHOLE(cells));
    assert_prints(WEFT_OK, "", rows, weft_range(0), WHOLE(cells));
}

WEFT_KERNEL void phases(void) {
    WEFT_LOCAL int shared[2];
    shared[weft_local_id(0)] = weft_global_id(0);
    for (int round = 0; round < 2; round++) {
        weft_barrier();
        printf("%c%d", 'a' + round, shared[1 - weft_local_id(0)]);
    }
}

TEST(a_barrier_orders_output) {
    assert_prints(WEFT_OK, "a1a0a3a2b1b0b3b2", phases, weft_groups(weft_range(4), 2));
}

__attribute__((noinline)) static void soil_stack(void) {
    volatile char soil[1 << 16];
    for (size_t i = 0; i < sizeof soil; i++)
        soil[i] = 1;
}

TEST(what_the_stack_held_before_does_not_matter) {
    struct capture capture = begin_capture(stdout);
    soil_stack();
    weft_status status = weft_run(phases, weft_groups(weft_range(4), 2));
    free(end_capture(capture));
    assert_ok(status);
}

WEFT_KERNEL void walk(const char *letters) {
    if (weft_global_id(0) != 700)
        return;
    for (int i = 0; i < 5; i++) {
        printf("%d:", i);
        putchar(letters[i]);
    }
    puts(letters);
}

TEST(output_before_a_fault_is_printed) {
    assert_prints(WEFT_ERROR_FAULT, "0:a1:b2:c3:", walk, weft_range(1000), weft_array("abc", 3));
    assert_error_has("work item 700: index 3 is out of bounds for letters");
    assert_prints(WEFT_ERROR_FAULT, "0:a1:b2:c3:d4:e", walk, weft_range(1000),
                  weft_array("abcde", 5));
    assert_error_has("index 5 is out of bounds for letters");
}

enum { LINE = 4000, LINES = 10000 };

WEFT_KERNEL void flood(const char *line) {
    printf("%s\n", line);
}

TEST(what_does_not_fit_is_counted) {
    static char line[LINE];
    memset(line, '-', LINE - 1);
    struct capture output = begin_capture(stdout), errors = begin_capture(stderr);
    weft_status status = weft_run(flood, weft_range(LINES), WHOLE(line));
    char *notice = end_capture(errors), *text = end_capture(output), expected[64];
    assert_ok(status);
    size_t printed = strlen(text) / LINE;
    assert_in_range(printed, 8000, 8400);
    assert_int_equal(strlen(text) % LINE, 0);
    assert_each(i, (int)printed, strspn(text + (size_t)i * LINE, "-"), LINE - 1);
    snprintf(expected, sizeof expected, "kernel flood: %zu of %d calls", LINES - printed, LINES);
    assert_non_null(strstr(notice, expected));
    free(notice);
    free(text);
    assert_prints(WEFT_OK, "again\n", flood, weft_range(1), WHOLE("again"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_are_the_hosts),
        cmocka_unit_test(output_is_in_order_of_pass_and_item),
        cmocka_unit_test(a_barrier_orders_output),
        cmocka_unit_test(what_the_stack_held_before_does_not_matter),
        cmocka_unit_test(output_before_a_fault_is_printed),
        cmocka_unit_test(what_does_not_fit_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
