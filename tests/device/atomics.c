/* Every atomic operation and type on global and local memory, and the locks built from them. */
#include "harness.h"

enum { GROUP = 100, GROUPS = 30, ITEMS = GROUP * GROUPS };

static weft_range all_groups(void) {
    return weft_groups(weft_range(ITEMS), GROUP);
}

/* X(atomic call on `p` with the operand `v`, what it leaves in place of `old`) */
#define COMMUTING_OPERATIONS(X)                                                                    \
    X(weft_atomic_add(p, v), old + v)                                                              \
    X(weft_atomic_sub(p, v), old - v)                                                              \
    X(weft_atomic_inc(p), old + 1)                                                                 \
    X(weft_atomic_dec(p), old - 1)                                                                 \
    X(weft_atomic_min(p, v), v < old ? v : old)                                                    \
    X(weft_atomic_max(p, v), v > old ? v : old)                                                    \
    X(weft_atomic_and(p, v | ~MASK), old &(v | ~MASK))                                             \
    X(weft_atomic_or(p, (v & MASK)), old | (v & MASK))                                             \
    X(weft_atomic_xor(p, v), old ^ v)
#define OPERATIONS(X)                                                                              \
    COMMUTING_OPERATIONS(X)                                                                        \
    X(weft_atomic_load(p), old)                                                                    \
    X((weft_atomic_store(p, v), old), v)                                                           \
    X(weft_atomic_exchange(p, v), v)                                                               \
    X(weft_atomic_compare_exchange(p, old, v), v)                                                  \
    X(weft_atomic_compare_exchange(p, ~old, v), old)

enum { COMMUTING_COUNT = 9, OPERATION_COUNT = 14, MASK = 0x10204 };

/* Of both signs, and with bits in both halves. */
static uint64_t operand(int n) {
    return (n + 1) * 0x9e3779b97f4a7c15;
}

#define APPLY_ALONE(call, result)                                                                  \
    *p = old;                                                                                      \
    *out++ = (call);                                                                               \
    *out++ = *p;
#define CHECK_ALONE(call, result)                                                                  \
    if (seen[0] != old || seen[1] != (__typeof__(old))(result))                                    \
        fail_msg("item %d: %s is wrong", i, #call);                                                \
    seen += 2;

/* With a cell for each item, both the returned and the stored value are known. */
#define TEST_ALONE(T)                                                                              \
    static void apply_alone_##T(T *p, T *out) {                                                    \
        T old = (T)operand(weft_global_id(0)), v = (T)operand(weft_global_id(0) * 7 + 3);          \
        OPERATIONS(APPLY_ALONE)                                                                    \
    }                                                                                              \
    WEFT_KERNEL void alone_##T(T *global, T *local, T out[][2][2 * OPERATION_COUNT]) {             \
        int i = weft_global_id(0);                                                                 \
        apply_alone_##T(&global[i], out[i][0]);                                                    \
        apply_alone_##T(&local[weft_local_id(0)], out[i][1]);                                      \
    }                                                                                              \
    TEST(results_for_##T) {                                                                        \
        static T global[ITEMS], out[ITEMS][2][2 * OPERATION_COUNT];                                \
        assert_runs(alone_##T, all_groups(), WHOLE(global), weft_local(T, GROUP),                  \
                    weft_array(&out[0][0][0], ITEMS * 4 * OPERATION_COUNT));                       \
        for (int k = 0; k < 2 * ITEMS; k++) {                                                      \
            int i = k / 2;                                                                         \
            T old = (T)operand(i), v = (T)operand(i * 7 + 3), *seen = out[i][k % 2];               \
            OPERATIONS(CHECK_ALONE)                                                                \
        }                                                                                          \
    }

#define APPLY_TOGETHER(call, result) (call), p++;
#define APPLY_ON_HOST(call, result) old = *p, *p++ = (result);
#define START 0x55555555

/* Two items in three work on the same cells. */
#define TEST_TOGETHER(T)                                                                           \
    static void apply_together_##T(T *p, T v) {                                                    \
        COMMUTING_OPERATIONS(APPLY_TOGETHER)                                                       \
    }                                                                                              \
    static void check_together_##T(const T *cells, int first, int count) {                         \
        T expected[COMMUTING_COUNT];                                                               \
        for (int k = 0; k < COMMUTING_COUNT; k++)                                                  \
            expected[k] = START;                                                                   \
        for (int i = first; i < first + count; i++) {                                              \
            T old, v = (T)operand(i), *p = expected;                                               \
            if (i % 3) {                                                                           \
                COMMUTING_OPERATIONS(APPLY_ON_HOST)                                                \
            }                                                                                      \
        }                                                                                          \
        assert_each(k, COMMUTING_COUNT, cells[k], expected[k]);                                    \
    }                                                                                              \
    WEFT_KERNEL void together_##T(T *global, T *local, T of_groups[][COMMUTING_COUNT]) {           \
        int i = weft_global_id(0), id = weft_local_id(0);                                          \
        if (id < COMMUTING_COUNT)                                                                  \
            local[id] = START;                                                                     \
        weft_barrier();                                                                            \
        if (i % 3) {                                                                               \
            apply_together_##T(global, (T)operand(i));                                             \
            apply_together_##T(local, (T)operand(i));                                              \
        }                                                                                          \
        weft_barrier();                                                                            \
        if (id < COMMUTING_COUNT)                                                                  \
            of_groups[weft_group_id(0)][id] = local[id];                                           \
    }                                                                                              \
    TEST(contention_for_##T) {                                                                     \
        T global[COMMUTING_COUNT], of_groups[GROUPS][COMMUTING_COUNT];                             \
        for (int k = 0; k < COMMUTING_COUNT; k++)                                                  \
            global[k] = START;                                                                     \
        assert_runs(together_##T, all_groups(), WHOLE(global), weft_local(T, COMMUTING_COUNT),     \
                    WHOLE(of_groups));                                                             \
        check_together_##T(global, 0, ITEMS);                                                      \
        for (int group = 0; group < GROUPS; group++)                                               \
            check_together_##T(of_groups[group], group *GROUP, GROUP);                             \
    }

TEST_ALONE(int32_t)
TEST_ALONE(uint32_t)
TEST_ALONE(int64_t)
TEST_ALONE(uint64_t)
TEST_TOGETHER(int32_t)
TEST_TOGETHER(uint32_t)
TEST_TOGETHER(int64_t)
TEST_TOGETHER(uint64_t)

/* Every partial sum is exact, so the order does not matter. The smallest step is subnormal. */
#define TEST_ADDITION(T, smallest)                                                                 \
    WEFT_KERNEL void add_##T(T step, T *total, T *own) {                                           \
        WEFT_LOCAL T of_group;                                                                     \
        int i = weft_global_id(0);                                                                 \
        weft_atomic_add(&total[i % 2], step);                                                      \
        weft_atomic_add(&of_group, step);                                                          \
        weft_barrier();                                                                            \
        weft_atomic_add(&own[i], of_group);                                                        \
        own[i] = weft_atomic_add(&own[i], step);                                                   \
    }                                                                                              \
    TEST(addition_of_##T) {                                                                        \
        const T steps[] = {0.25, smallest};                                                        \
        for (int k = 0; k < COUNT(steps); k++) {                                                   \
            T total[2] = {0}, own[ITEMS] = {0};                                                    \
            assert_runs(add_##T, all_groups(), steps[k], WHOLE(total), WHOLE(own));                \
            assert_each(i, 2, total[i], steps[k] * ITEMS / 2);                                     \
            assert_each(i, ITEMS, own[i], steps[k] * GROUP);                                       \
        }                                                                                          \
    }

TEST_ADDITION(float, 0x1p-149f)
TEST_ADDITION(double, 0x1p-1074)

WEFT_KERNEL void reserve_places(int *used, int *places) {
    int i = weft_global_id(0), count = i % 4;
    int first = weft_atomic_add(used, count);
    for (int k = 0; k < count; k++)
        places[first + k] += i;
}

WEFT_KERNEL void keep_some(int64_t *used, int *kept) {
    int i = weft_global_id(0);
    if (i * i % 7 < 2)
        kept[weft_atomic_inc(used)] = i;
}

TEST(only_some_items_take_a_place) {
    static int kept[ITEMS], times_seen[ITEMS];
    int64_t used = 0;
    assert_runs(keep_some, weft_range(ITEMS - 3), weft_array(&used, 1), WHOLE(kept));
    assert_in_range(used, 0, ITEMS);
    for (int k = 0; k < used; k++)
        times_seen[kept[k]]++;
    assert_each(i, ITEMS, times_seen[i], i < ITEMS - 3 && i * i % 7 < 2);
}

TEST(additions_return_distinct_values) {
    enum { PLACES = ITEMS / 4 * 6 };
    static int places[PLACES], times_seen[ITEMS];
    int used = 0;
    assert_runs(reserve_places, weft_range(ITEMS), weft_array(&used, 1), WHOLE(places));
    assert_int_equal(used, PLACES);
    for (int k = 0; k < PLACES; k++) {
        assert_in_range(places[k], 0, ITEMS - 1);
        times_seen[places[k]]++;
    }
    assert_each(i, ITEMS, times_seen[i], i % 4);
}

WEFT_KERNEL void multiply_by_retrying(uint64_t *product) {
    uint64_t factor = 2 * weft_global_id(0) + 1, seen = weft_atomic_load(product), expected;
    do {
        expected = seen;
        seen = weft_atomic_compare_exchange(product, expected, expected * factor);
    } while (seen != expected);
}

TEST(compare_exchange_loop) {
    uint64_t product = 1, expected = 1;
    for (int i = 0; i < ITEMS; i++)
        expected *= 2 * i + 1;
    assert_runs(multiply_by_retrying, weft_range(ITEMS), weft_array(&product, 1));
    assert_int_equal(product, expected);
}

struct account {
    int lock, visits, sum;
};

static void deposit(struct account *account, int amount) {
    while (weft_atomic_exchange(&account->lock, 1))
        continue;
    account->visits++;
    account->sum += amount;
    weft_atomic_store(&account->lock, 0);
}

WEFT_KERNEL void deposit_globally(struct account *accounts) {
    deposit(&accounts[weft_global_id(0) % 2], weft_global_id(0) / 2);
}

TEST(spin_lock_in_global_memory) {
    enum { EACH = 500 };
    struct account accounts[2] = {{0}};
    assert_runs(deposit_globally, weft_range(2 * EACH), WHOLE(accounts));
    assert_each(k, 2, accounts[k].visits, EACH);
    assert_each(k, 2, accounts[k].sum, (int)(EACH * (EACH - 1) / 2));
}

WEFT_KERNEL void deposit_locally(int rounds, int *sums) {
    WEFT_LOCAL struct account account;
    for (int round = 0; round < rounds; round++) {
        deposit(&account, weft_local_id(0));
        weft_barrier();
    }
    sums[weft_global_id(0)] = account.sum + account.visits;
}

TEST(spin_lock_between_barriers) {
    static int sums[ITEMS];
    assert_runs(deposit_locally, all_groups(), 2, WHOLE(sums));
    assert_each(i, ITEMS, sums[i], GROUP * (GROUP + 1));
}

WEFT_KERNEL void deposit_as_a_group(int *lock, int *cells, const int *places) {
    if (weft_local_id(0) == 7)
        while (weft_atomic_compare_exchange(lock, 0, 1) != 0)
            continue;
    weft_barrier();
    cells[places[weft_global_id(0)]]++;
    weft_barrier();
    if (weft_local_id(0) == 7)
        weft_atomic_store(lock, 0);
}

TEST(a_group_holds_a_lock_across_barriers) {
    static int places[ITEMS];
    int lock = 0, cells[GROUP] = {0};
    for (int i = 0; i < ITEMS; i++)
        places[i] = (i + i / GROUP) % GROUP;
    assert_runs(deposit_as_a_group, all_groups(), weft_array(&lock, 1), WHOLE(cells),
                WHOLE(places));
    assert_each(k, GROUP, cells[k], GROUPS);

    places[ITEMS / 2] = GROUP;
    assert_faults(deposit_as_a_group, all_groups(), weft_array(&lock, 1), WHOLE(cells),
                  WHOLE(places));
}

WEFT_KERNEL void count_when_lock_is_free(int *lock, int *count) {
    for (bool is_done = false; !is_done;) {
        if (weft_atomic_load(lock) == 0 && weft_atomic_compare_exchange(lock, 0, 1) == 0) {
            ++*count;
            weft_atomic_exchange(lock, 0);
            is_done = true;
        }
    }
}

TEST(critical_section_inside_the_retry_loop) {
    int lock = 0, count = 0;
    assert_runs(count_when_lock_is_free, weft_range(1000), weft_array(&lock, 1),
                weft_array(&count, 1));
    assert_int_equal(count, 1000);
}

WEFT_KERNEL void queue_with_tickets(int *next, int *serving, int *order) {
    int ticket = weft_atomic_inc(next);
    while (weft_atomic_load(serving) != ticket)
        continue;
    order[ticket] = ticket ? order[ticket - 1] + 1 : 1;
    weft_atomic_inc(serving);
}

TEST(ticket_lock) {
    int next = 0, serving = 0, order[300] = {0};
    assert_runs(queue_with_tickets, weft_range(COUNT(order)), weft_array(&next, 1),
                weft_array(&serving, 1), WHOLE(order));
    assert_each(i, COUNT(order), order[i], i + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_for_int32_t),
        cmocka_unit_test(results_for_uint32_t),
        cmocka_unit_test(results_for_int64_t),
        cmocka_unit_test(results_for_uint64_t),
        cmocka_unit_test(contention_for_int32_t),
        cmocka_unit_test(contention_for_uint32_t),
        cmocka_unit_test(contention_for_int64_t),
        cmocka_unit_test(contention_for_uint64_t),
        cmocka_unit_test(addition_of_float),
        cmocka_unit_test(addition_of_double),
        cmocka_unit_test(additions_return_distinct_values),
        cmocka_unit_test(only_some_items_take_a_place),
        cmocka_unit_test(compare_exchange_loop),
        cmocka_unit_test(spin_lock_in_global_memory),
        cmocka_unit_test(spin_lock_between_barriers),
        cmocka_unit_test(critical_section_inside_the_retry_loop),
        cmocka_unit_test(a_group_holds_a_lock_across_barriers),
        cmocka_unit_test(ticket_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
