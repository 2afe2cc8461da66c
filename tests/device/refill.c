/* Loops that items leave at very different times, in which the CPU moves items between lanes. */
#include "fault_message.h"

enum { ITEMS = 5000, CULPRIT = 3210 };

static int numbers[ITEMS], out[ITEMS], expected[ITEMS];

static void fill(void) {
    for (int i = 0; i < ITEMS; i++) {
        numbers[i] = (int)((unsigned)i * 2654435761U >> 20);
        out[i] = expected[i] = -1;
    }
}

/* The statements have `i`, `in` and `result`. The host runs them too, for ranges that leave a gang
 * and a batch unfilled. */
#define AGREES(name, ...)                                                                          \
    static void name##_item(int i, const int *in, int *result) {                                   \
        (void)in;                                                                                  \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    WEFT_KERNEL static void name##_kernel(const int *in, int *result) {                            \
        name##_item(weft_global_id(0), in, result);                                                \
    }                                                                                              \
    TEST(name) {                                                                                   \
        for (int count = ITEMS; count; count /= 3) {                                               \
            fill();                                                                                \
            for (int i = 0; i < count; i++)                                                        \
                name##_item(i, numbers, expected);                                                 \
            assert_runs(name##_kernel, weft_range(count), WHOLE(numbers), WHOLE(out));             \
            assert_each(i, ITEMS, out[i], expected[i]);                                            \
        }                                                                                          \
    }

AGREES(wide_and_narrow_values_travel_together, {
    int steps = 0;
    double sum = 0;
    for (int64_t value = i + 1; value != 1; steps++) {
        value = value % 2 ? 3 * value + 1 : value / 2;
        sum += (double)value;
    }
    result[i] = steps + (int)(sum / 64);
})

AGREES(each_item_takes_its_own_exit, {
    result[i] = 0;
    for (int divisor = 2; divisor * divisor <= i; divisor++) {
        if (i % divisor == 0) {
            result[i] = divisor;
            return;
        }
        if (in[divisor] == in[i])
            return;
    }
    result[i] = -i;
})

AGREES(items_may_pass_the_loop_by, {
    int value = in[i];
    if (value % 3 == 0)
        return;
    unsigned char small = (unsigned char)i;
    bool is_odd = false;
    while (value > 40 && small != 77) {
        small = (unsigned char)(small * 5 + 1);
        is_odd = !is_odd || small < 9;
        value -= small % 8;
    }
    result[i] = is_odd ? value : small;
})

AGREES(a_store_in_the_loop_finds_its_item, {
    for (int at = in[i], steps = 0; at % 16 && steps < 50; at = in[at] + 1, steps++)
        if (at % 3)
            result[i] += at;
})

AGREES(an_item_reads_what_it_later_overwrites, {
    int value = result[i] + in[i], steps = 0;
    result[i] = 7;
    for (; value % 37; steps++)
        value += 1 + steps % 2;
    if (value % 2)
        result[i] += value;
})

/* The range is cut into rows, and the column is worked out inside the loop. */
static int sum_in_column(int i, int width, const int *in) {
    int sum = in[i];
    for (int turn = 0; turn < 40 && sum % 11; turn++)
        sum += sum % 2 ? in[i % width] + turn : 3;
    return sum;
}

WEFT_KERNEL static void sum_columns(int width, const int *in, int *result) {
    result[weft_global_id(0)] = sum_in_column(weft_global_id(0), width, in);
}

TEST(an_item_keeps_its_id) {
    fill();
    assert_runs(sum_columns, weft_range(ITEMS), 700, WHOLE(numbers), WHOLE(out));
    assert_each(i, ITEMS, out[i], sum_in_column(i, 700, numbers));
}

WEFT_KERNEL static void count_visits(const int *in, int *visits) {
    weft_atomic_inc(&visits[0]);
    for (int value = in [weft_global_id(0)]; value % 29; value++)
        weft_atomic_inc(&visits[1]);
    weft_atomic_inc(&visits[2]);
}

TEST(atomics_happen_once) {
    fill();
    int visits[3] = {0}, turns = 0;
    for (int i = 0; i < ITEMS; i++)
        turns += (29 - numbers[i] % 29) % 29;
    assert_runs(count_visits, weft_range(ITEMS), WHOLE(numbers), WHOLE(visits));
    assert_memory_equal(visits, ((int[]){ITEMS, turns, ITEMS}), sizeof visits);
}

/* The culprit goes astray at the given turn, or before the loop at -1, or after it at -2. */
enum { WALK_LINE = __LINE__ };
WEFT_KERNEL static void walk(int bad_turn, const int *in, int *result) {
    int i = weft_global_id(0), stray = i == CULPRIT ? ITEMS : 0;
    int sum = in[bad_turn == -1 ? stray : 0];
    for (int turn = 0; turn < (stray ? 90 : in[i] % 100); turn++)
        sum += in[turn == bad_turn ? stray : turn];
    result[bad_turn == -2 && stray ? stray : i] = sum;
}

TEST(a_fault_names_its_item_in_every_stage) {
    static const int turns[] = {-1, 0, 30, 89, -2}, lines[] = {3, 5, 5, 5, 6};
    fill();
    for (int k = 0; k < COUNT(turns); k++) {
        assert_faults(walk, weft_range(ITEMS), turns[k], WHOLE(numbers), WHOLE(out));
        struct fault_report right = {WALK_LINE + lines[k], {CULPRIT}, ITEMS, ITEMS};
        if (!is_same_fault(reported_fault(), right))
            fail_msg("at turn %d: %s", turns[k], weft_last_error());
    }
}

int main(void) {
    setenv("WEFT_CPU_WAY", "refill", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_and_narrow_values_travel_together),
        cmocka_unit_test(each_item_takes_its_own_exit),
        cmocka_unit_test(items_may_pass_the_loop_by),
        cmocka_unit_test(a_store_in_the_loop_finds_its_item),
        cmocka_unit_test(an_item_reads_what_it_later_overwrites),
        cmocka_unit_test(an_item_keeps_its_id),
        cmocka_unit_test(atomics_happen_once),
        cmocka_unit_test(a_fault_names_its_item_in_every_stage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
