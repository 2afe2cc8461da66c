/* Loops whose checks are made once, for both ends. An index may reach the array's last element, and
 * not one further. */
#include "fault_message.h"
#include "guarded.h"

enum { LENGTH = 200, ITEMS = 40, CULPRIT = 29 };

/* Each item's loop starts at a place that the data gives. */
static void check_ends(weft_kernel kernel, int reach, int rounds) {
    struct guarded memory = guarded_create(LENGTH * sizeof(int), PAGE_AFTER);
    int *numbers = memory.data, starts[ITEMS] = {0}, sums[ITEMS];
    for (int i = 0; i < LENGTH; i++)
        numbers[i] = 1;
    starts[CULPRIT] = LENGTH - 1 - reach;
    assert_runs(kernel, weft_range(ITEMS), 100, WHOLE(starts), weft_array(numbers, LENGTH),
                WHOLE(sums));
    assert_each(i, ITEMS, sums[i], rounds);

    static const int STRAYS[] = {LENGTH, -1};
    for (int s = 0; s < COUNT(STRAYS); s++) {
        starts[CULPRIT] = STRAYS[s] < 0 ? STRAYS[s] : STRAYS[s] - reach;
        assert_faults(kernel, weft_range(ITEMS), 100, WHOLE(starts), weft_array(numbers, LENGTH),
                      WHOLE(sums));
        assert_int_equal(reported_fault().item[0], CULPRIT);
        assert_int_equal(reported_fault().index, STRAYS[s]);
    }
    guarded_free(memory);
}

/* The loop's `k` goes from 0 up to `reach`, and n is 100. */
#define LOOP(name, reach, rounds, ...)                                                             \
    WEFT_KERNEL void name##_kernel(int n, const int *starts, const int *numbers, int *sums) {      \
        int i = weft_global_id(0), sum = 0;                                                        \
        (void)n;                                                                                   \
        for (__VA_ARGS__)                                                                          \
            sum += numbers[starts[i] + k];                                                         \
        sums[i] = sum;                                                                             \
    }                                                                                              \
    TEST(name) {                                                                                   \
        check_ends((weft_kernel)name##_kernel, reach, rounds);                                     \
    }

LOOP(below_a_variable, 99, 100, int k = 0; k < n; k++)
LOOP(up_to_a_variable, 100, 101, int k = 0; k <= n; k++)
LOOP(until_a_variable, 99, 100, int64_t k = 0; k != n; k++)
LOOP(below_a_constant, 99, 100, int k = 0; k < 100; k++)
LOOP(up_to_a_constant_in_steps, 150, 76, int k = 0; k <= 150; k += 2)
LOOP(past_a_constant_in_steps, 189, 64, int k = 0; k < 190; k += 3)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(below_a_variable),          cmocka_unit_test(up_to_a_variable),
        cmocka_unit_test(until_a_variable),          cmocka_unit_test(below_a_constant),
        cmocka_unit_test(up_to_a_constant_in_steps), cmocka_unit_test(past_a_constant_in_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
