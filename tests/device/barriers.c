/* Barriers wherever a whole group reaches them, and the values that items carry across. */
#include "harness.h"

enum { GROUPS = 3, MAX_ITEMS = GROUPS * 1024 };

static int out[MAX_ITEMS];

/* Runs a kernel (int n, int *out) in groups of several sizes, against the right value of an item.
 */
static void check_sizes(weft_kernel kernel, int n, int (*expected)(int group, int id, int size)) {
    static const int sizes[] = {5, 100, 1024};
    for (int k = 0; k < COUNT(sizes); k++) {
        int size = sizes[k];
        memset(out, 0, sizeof out);
        assert_runs(kernel, weft_groups(weft_range(GROUPS * size), size), n, WHOLE(out));
        assert_each(i, GROUPS * size, out[i], expected(i / size, i % size, size));
    }
}

/* `right_value` is an expression of an item's `group`, its local `id` and the group's `size`. */
#define CASE(name, argument, right_value)                                                          \
    static int name##_expected(int group, int id, int size) {                                      \
        return (void)group, (void)id, (void)size, (right_value);                                   \
    }                                                                                              \
    static int name##_item(int n, int id, int *results);                                           \
    WEFT_KERNEL void name##_kernel(int n, int *results) {                                          \
        results[weft_global_id(0)] = name##_item(n, weft_local_id(0), results);                    \
    }                                                                                              \
    TEST(name) {                                                                                   \
        check_sizes((weft_kernel)name##_kernel, argument, name##_expected);                        \
    }                                                                                              \
    static int name##_item(int n, int id, __attribute__((unused)) int *results)

/* Returns what the next item of the group passed. */
static int from_next(int value) {
    WEFT_LOCAL int shared[1024];
    shared[weft_local_id(0)] = value;
    weft_barrier();
    value = shared[(weft_local_id(0) + 1) % weft_local_size(0)];
    weft_barrier();
    return value;
}

CASE(in_a_helper_called_twice, 7, (id + 2) % size * 7) {
    return from_next(from_next(id * n));
}

CASE(in_a_loop, 9, (id + 9) % size + 36) {
    for (int k = 0; k < n; k++)
        id = from_next(id) + k;
    return id;
}

CASE(in_a_loop_that_never_runs, 0, id) {
    while (n--)
        id = from_next(id);
    return id;
}

CASE(in_nested_loops_bounded_by_the_group, 2, (id + 2 * group) % size) {
    for (int outer = 0; outer < weft_group_id(0); outer++)
        for (int inner = 0; inner < n; inner++)
            id = from_next(id);
    return id;
}

CASE(in_both_branches, 1, group == 1 ? (id + 1) % size : -((id + 2) % size)) {
    if (weft_group_id(0) == n)
        return from_next(id);
    return from_next(-from_next(id));
}

CASE(with_break_and_continue, 6, (id + 3) % size) {
    for (int k = 0;; k++) {
        if (k == n)
            break;
        if (k % 2)
            continue;
        id = from_next(id);
    }
    return id;
}

/* The items agree on the condition, though each works it out from a value of its own. */
CASE(under_a_condition_that_only_looks_divergent, 3, (id + 3) % size) {
    for (int left = from_next(n); left > 0; left = from_next(left) - 1)
        id = from_next(id);
    return id;
}

CASE(after_divergent_work, 4, (id + 2) % size + (id + 1) % size % 4 + id % 4) {
    int value = id;
    for (int round = 0; round < 2; round++) {
        value = from_next(value);
        for (int k = 0; k < id % n; k++)
            value = value >= 0 ? value + 1 : value * 3;
    }
    return value;
}

CASE(until_a_shared_flag_says_stop, 4, 4 + group) {
    WEFT_LOCAL int stop;
    int rounds = 0;
    bool is_stopped = false;
    while (!is_stopped) {
        if (++rounds == n + weft_group_id(0) && id == weft_local_size(0) - 1)
            stop = 1;
        weft_barrier();
        is_stopped = stop;
        weft_barrier();
    }
    return rounds;
}

CASE(orders_global_memory, 5, 5 * ((id + 1) % size)) {
    int *of_group = results + weft_group_id(0) * weft_local_size(0);
    of_group[id] = n * id;
    weft_barrier();
    int next = of_group[(id + 1) % weft_local_size(0)];
    weft_barrier();
    return next;
}

CASE(values_of_each_kind_survive, 3, 9 + (id + 3) + id * id % 256 + id + id % 2 + id * 5) {
    int uniform = n * n, linear = from_next(n) + id, array[4] = {0};
    uint8_t narrow = (uint8_t)(id * id);
    double wide = id / 4.0;
    bool is_odd = id % 2;
    int *element = &array[id % 4];
    *element = id * 5;
    weft_barrier();
    return uniform + linear + narrow + (int)(wide * 4) + is_odd + *element;
}

CASE(a_large_private_array_survives, 2, (id + 1) % size * 2 + id) {
    int array[2000];
    for (int k = 0; k < COUNT(array); k++)
        array[k] = k * n + id;
    return array[from_next(id)];
}

CASE(a_whole_group_may_return_first, 1, group == 1 ? -1 : (id + 1) % size) {
    if (weft_group_id(0) == n)
        return -1;
    return from_next(id);
}

WEFT_KERNEL void reverse_block(int *shared, int *results) {
    int size = 1, id = 0, group = 0;
    for (int d = 2; d >= 0; d--) {
        id = id * weft_local_size(d) + weft_local_id(d);
        group = group * weft_group_count(d) + weft_group_id(d);
        size *= weft_local_size(d);
    }
    shared[id] = group * size + id;
    weft_barrier();
    results[group * size + id] = shared[size - 1 - id];
}

static void check_shape(int x, int y, int z) {
    int size = x * y * z;
    assert_runs(reverse_block, weft_groups(weft_range(x, GROUPS * y, z), x, y, z),
                weft_local_per_item(int, 1, 1), WHOLE(out));
    assert_each(i, GROUPS * size, out[i], i - i % size + size - 1 - i % size);
}

TEST(groups_of_every_shape) {
    check_shape(1, 1, 1);
    check_shape(32, 32, 1);
    check_shape(4, 4, 4);
    check_shape(17, 3, 1);
    check_shape(3, 5, 7);
    check_shape(1, 1024, 1);
    check_shape(1, 1, 1024);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_a_helper_called_twice),
        cmocka_unit_test(in_a_loop),
        cmocka_unit_test(in_a_loop_that_never_runs),
        cmocka_unit_test(in_nested_loops_bounded_by_the_group),
        cmocka_unit_test(in_both_branches),
        cmocka_unit_test(with_break_and_continue),
        cmocka_unit_test(under_a_condition_that_only_looks_divergent),
        cmocka_unit_test(after_divergent_work),
        cmocka_unit_test(until_a_shared_flag_says_stop),
        cmocka_unit_test(orders_global_memory),
        cmocka_unit_test(values_of_each_kind_survive),
        cmocka_unit_test(a_large_private_array_survives),
        cmocka_unit_test(a_whole_group_may_return_first),
        cmocka_unit_test(groups_of_every_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
