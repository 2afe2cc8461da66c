/* Kernels so long that the CPU back end optimizes them less, to keep its compile time in step. */
#include "harness.h"

enum { COUNT = 77, TABLE = 64 };

#define STEP                                                                                       \
    value = value * 33 + table[value >> 26];                                                       \
    if (value % 3 == 0)                                                                            \
        value += table[(i + value) % TABLE];
#define TIMES_4(code) code code code code
#define TIMES_64(code) TIMES_4(TIMES_4(TIMES_4(code)))

#define TEST_LENGTH(name, code)                                                                    \
    static unsigned name##_of(unsigned i, const unsigned *table) {                                 \
        unsigned value = i;                                                                        \
        code return value;                                                                         \
    }                                                                                              \
    WEFT_KERNEL void name##_kernel(const unsigned *table, unsigned *out) {                         \
        out[weft_global_id(0)] = name##_of(weft_global_id(0), table);                              \
    }                                                                                              \
    TEST(name) {                                                                                   \
        unsigned table[TABLE], out[COUNT];                                                         \
        for (unsigned i = 0; i < TABLE; i++)                                                       \
            table[i] = i * 2654435761u;                                                            \
        assert_runs(name##_kernel, weft_range(COUNT), WHOLE(table), WHOLE(out));                   \
        assert_each(i, COUNT, out[i], name##_of(i, table));                                        \
    }

TEST_LENGTH(thousands_of_instructions, TIMES_4(TIMES_64(STEP)))
TEST_LENGTH(over_ten_thousand_instructions, TIMES_4(TIMES_64(STEP STEP STEP)))

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thousands_of_instructions),
        cmocka_unit_test(over_ten_thousand_instructions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
