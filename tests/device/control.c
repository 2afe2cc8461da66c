/* Branches and loops on which items disagree. Each case is a function that a kernel calls for each
 * item and that the host calls for the right value. In all of them `i` is the item's id, `x` is its
 * own number below 1000, and `n` is the same for all items. */
#include "harness.h"

enum { ITEMS = 331 };

static void check_against_host(weft_kernel kernel, int (*function)(int, int, int)) {
    static const int uniform_values[] = {0, 1, 6, 19};
    int in[ITEMS], out[ITEMS];
    /* The stretch of equal numbers has whole vectors take one side of a branch. */
    for (int i = 0; i < ITEMS; i++)
        in[i] = i >= 128 && i < 256 ? 12 : i * 7919 % 1000;
    for (int k = 0; k < COUNT(uniform_values); k++) {
        int n = uniform_values[k];
        assert_runs(kernel, weft_range(ITEMS), n, WHOLE(in), WHOLE(out));
        assert_each(i, ITEMS, out[i], function(i, in[i], n));
    }
}

#define UNUSED __attribute__((unused))
#define CASE(name)                                                                                 \
    static int name##_item(int i, int x, int n);                                                   \
    WEFT_KERNEL void name##_kernel(int n, const int *in, int *out) {                               \
        int i = weft_global_id(0);                                                                 \
        out[i] = name##_item(i, in[i], n);                                                         \
    }                                                                                              \
    TEST(name) {                                                                                   \
        check_against_host((weft_kernel)name##_kernel, name##_item);                               \
    }                                                                                              \
    static int name##_item(UNUSED int i, UNUSED int x, UNUSED int n)

CASE(nested_branches) {
    if (x & 1) {
        if (n > 3)
            return x / n;
        x += i < 40 ? 1000 / x : 7;
    } else if (n && x % n == 0) {
        x = -x;
    }
    return x + i;
}

CASE(uniform_values_meet_after_divergent_branch) {
    int step = n + 1;
    if (x % 3 == 0)
        step = 1000 / (n + 2);
    return step > 10 ? step * i : step - n;
}

static bool counted(int *calls, int weight, bool condition) {
    *calls += weight;
    return condition;
}

CASE(short_circuits) {
    int calls = 0;
    if (counted(&calls, 1, x > 500) || (counted(&calls, 10, n) && counted(&calls, 100, i % n == 0)))
        calls += 1000;
    return calls;
}

CASE(divergent_loop) {
    int steps = 0;
    for (x++; x != 1; steps++)
        x = x & 1 ? 3 * x + 1 : x / 2;
    return steps;
}

CASE(loop_that_few_items_enter) {
    for (int k = 0; k < (i % 61 == 60 ? n : 0); k++)
        x = x * 31 + k;
    return x;
}

CASE(uniform_values_leave_loop_at_different_times) {
    int k = 0, power = 1, linear = i;
    do {
        power = power * 3 + n;
        linear += power;
        k++;
    } while (k * k < x);
    return k + power + linear;
}

CASE(break_and_continue) {
    int sum = 0, k;
    for (k = 0; k < 3 * n; k++) {
        if ((x + k) % 3 == 0)
            continue;
        if (sum > x)
            break;
        if (k == n)
            continue;
        sum = sum * 2 + k;
    }
    return sum * 100 + k;
}

CASE(uniform_break_under_divergent_branch) {
    int k;
    for (k = 0; k < 30; k++) {
        if (x >> (k % 10) & 1) {
            if (k > n)
                break;
            x += 1000 / (k + 1);
        }
    }
    return x * 100 + k;
}

CASE(uniform_loop_in_divergent_loop) {
    int sum = 0;
    for (int outer = x % 5; outer < 4; outer++)
        for (int inner = 0; inner < n; inner++)
            sum = sum * 5 + inner + outer;
    return sum;
}

CASE(return_from_nested_loops) {
    for (int a = 1; a <= n; a++)
        for (int b = a; b < 40; b++) {
            if (a * b == x)
                return a * 100 + b;
            if (a * b > x + i)
                break;
        }
    return -1;
}

CASE(switch_with_fallthrough) {
    switch (x % 9) {
    case 0: x += 5; /* fall through */
    case 1: x *= 3; break;
    case 2:
    case 7: return i;
    default: x -= n; /* fall through */
    case 5: x ^= 0x55;
    }
    return x;
}

CASE(switches_in_a_loop) {
    for (int k = 0; k < n; k++) {
        switch (k % 3) {
        case 0: x += i; break;
        case 1: continue;
        }
        switch (x & 7) {
        case 0: continue;
        case 3: return -x;
        case 6: k++; break;
        }
        x = x * 5 + k;
    }
    return x;
}

CASE(goto_out_of_loops) {
    int a, b = -1;
    for (a = 0; a < n; a++)
        for (b = 0; b < a; b++) {
            if (a * b == x % 50)
                goto found;
            if (a + b == i)
                goto reached;
        }
    a = -a;
found:
    b *= 7;
reached:
    return a * 1000 + b;
}

CASE(loop_with_two_entries) {
    int steps = 0;
    if (i % 3 == 0)
        goto halve;
add:
    x += n + steps;
halve:
    x = x * 2 / 3;
    if (++steps < 20 && x > 15)
        goto add;
    return x * 100 + steps;
}

CASE(switch_into_a_loop) {
    int rounds = x % 7 + 1;
    switch ((i + n) % 3) {
    case 0: do { x = x * 3 + 1; /* fall through */
        case 1: x ^= rounds;    /* fall through */
        case 2: x += n;
        } while (--rounds > 0);
    }
    return x;
}

CASE(state_machine) {
    int fuel = n + i % 4;
    if (x & 1)
        goto odd;
    if (x & 2)
        goto mix;
even:
    x = x / 2 + 7;
    if (fuel-- <= 0)
        return x;
    if (x % 3 == 0)
        goto mix;
odd:
    x = x * 3 + 1;
    if (x & 4)
        goto even;
mix:
    x ^= fuel;
    if (fuel-- <= 0)
        return -x;
    if (x & 8)
        goto odd;
    goto even;
}

/* Were an item to run on after it leaves, the inner loop would never end. */
CASE(inner_loop_ends_only_for_items_still_running) {
    int steps = 0;
    for (unsigned left = x % 8; left != 0; left--)
        for (unsigned bit = 1; !(left & bit); bit <<= 1)
            steps = steps * 3 + n;
    return steps;
}

WEFT_KERNEL void store_until_return(const int *last, int out[8][ITEMS]) {
    int i = weft_global_id(0);
    for (int k = 0; k < 8; k++) {
        if (k > last[i])
            return;
        out[k][i] = k + 1;
    }
}

TEST(early_return_stops_stores) {
    static int last[ITEMS], out[8][ITEMS];
    for (int i = 0; i < ITEMS; i++)
        last[i] = i % 11 - 1;
    assert_runs(store_until_return, weft_range(ITEMS), WHOLE(last), WHOLE(out));
    for (int k = 0; k < 8; k++)
        assert_each(i, ITEMS, out[k][i], k > last[i] ? 0 : k + 1);
}

WEFT_KERNEL void one_item_stores(int chosen, const int *in, int *out) {
    if (weft_global_id(0) == chosen) {
        out[0] = in[weft_global_id(0)];
        out[1] = in[chosen] + 1;
    }
}

TEST(one_item_stores_at_a_uniform_address) {
    int in[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        in[i] = 1000 + i;
    for (int chosen = -1; chosen <= ITEMS; chosen++) {
        int out[2] = {0};
        assert_runs(one_item_stores, weft_range(ITEMS), chosen, WHOLE(in), WHOLE(out));
        assert_each(k, 2, out[k], chosen >= 0 && chosen < ITEMS ? 1000 + chosen + k : 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_branches),
        cmocka_unit_test(uniform_values_meet_after_divergent_branch),
        cmocka_unit_test(short_circuits),
        cmocka_unit_test(divergent_loop),
        cmocka_unit_test(loop_that_few_items_enter),
        cmocka_unit_test(uniform_values_leave_loop_at_different_times),
        cmocka_unit_test(break_and_continue),
        cmocka_unit_test(uniform_break_under_divergent_branch),
        cmocka_unit_test(uniform_loop_in_divergent_loop),
        cmocka_unit_test(return_from_nested_loops),
        cmocka_unit_test(switch_with_fallthrough),
        cmocka_unit_test(switches_in_a_loop),
        cmocka_unit_test(goto_out_of_loops),
        cmocka_unit_test(loop_with_two_entries),
        cmocka_unit_test(switch_into_a_loop),
        cmocka_unit_test(state_machine),
        cmocka_unit_test(inner_loop_ends_only_for_items_still_running),
        cmocka_unit_test(early_return_stops_stores),
        cmocka_unit_test(one_item_stores_at_a_uniform_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
