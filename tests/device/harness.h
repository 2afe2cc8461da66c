/* What every device test includes: cmocka, Weft, and assertions about launches. */
#pragma once

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <weft.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* A whole C array as a kernel argument. */
#define WHOLE(array) weft_array(array, COUNT(array))

/* Opens a test case, for cmocka_unit_test(name) to list. */
#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_status(call, expected)                                                              \
    do {                                                                                           \
        weft_status status_ = (call);                                                              \
        if (status_ != (expected))                                                                 \
            fail_msg("status %d instead of %s: %s", (int)status_, #expected,                       \
                     status_ == WEFT_OK ? "no error" : weft_last_error());                         \
    } while (0)

#define assert_ok(call) assert_status(call, WEFT_OK)

/* Take the arguments of weft_run. */
#define assert_runs(...) assert_ok(weft_run(__VA_ARGS__))
#define assert_faults(...) assert_status(weft_run(__VA_ARGS__), WEFT_ERROR_FAULT)

#define assert_error_has(text)                                                                     \
    do {                                                                                           \
        if (!strstr(weft_last_error(), text))                                                      \
            fail_msg("no \"%s\" in the error: %s", text, weft_last_error());                       \
    } while (0)

/* Compares two numbers for each `i` below `count`: assert_each(i, n, out[i], 2 * i). A long double
 * holds every number that a kernel can. */
#define assert_each(i, count, actual, expected)                                                    \
    do {                                                                                           \
        for (int i = 0; i < (count); i++) {                                                        \
            long double actual_ = (actual), expected_ = (expected);                                \
            if (actual_ != expected_)                                                              \
                fail_msg("%s is %.20Lg instead of %.20Lg where %s = %d", #actual, actual_,         \
                         expected_, #i, i);                                                        \
        }                                                                                          \
    } while (0)
