/* How barriers, local memory and atomics are vectorized. */
#include "census.h"

WEFT_KERNEL static void shift(const float *in, float *out) {
    WEFT_LOCAL float shared[SIDE + 1];
    int i = weft_global_id(0), local = weft_local_id(0);
    shared[local] = in[i] * 2;
    weft_barrier();
    out[i] = shared[local + 1];
}

static void barriers_keep_vectors_and_save_no_ids(void **target) {
    struct census census = CENSUS(shift);
    assert_int_equal(census.float_lanes, census.target->register_bytes / 4);
    assert_int_equal(census.gathers + census.scatters + census.mask_tests, 0);
    assert_int_equal(census.header.private_bytes, 0);
}

WEFT_KERNEL static void tree_sum(const float *in, float *out) {
    WEFT_LOCAL float partial[SIDE];
    int i = weft_local_id(0);
    partial[i] = in[weft_global_id(0)];
    for (int gap = SIDE / 2; gap; gap /= 2) {
        weft_barrier();
        if (i < gap)
            partial[i] += partial[i + gap];
    }
    if (i == 0)
        out[weft_group_id(0)] = partial[0];
}

static void a_tree_sum_stays_in_registers(void **target) {
    struct census census = CENSUS(tree_sum);
    assert_int_equal(census.loads, parts_in(&census));
    assert_int_equal(census.stores + census.masked_loads + census.masked_stores + census.gathers,
                     0);
}

WEFT_KERNEL static void total(const int *in, int *sum) {
    WEFT_LOCAL int bins[4];
    weft_atomic_inc(&bins[in[weft_global_id(0)] & 3]);
    weft_barrier();
    weft_atomic_add(&sum[0], bins[0]);
}

static void only_global_atomics_are_locked(void **target) {
    assert_int_equal(CENSUS(total).locked_operations, 1);
}

WEFT_KERNEL static void count_up(const int *in, int *bins, int *extremes, int *next) {
    int value = in[weft_global_id(0)];
    weft_atomic_inc(&bins[value]);
    weft_atomic_min(&extremes[0], value);
    weft_atomic_max(&extremes[1], value);
    weft_atomic_inc(&bins[weft_atomic_inc(next)]);
}

static void only_one_blind_operation_makes_a_tally(void **target) {
    struct tallies tallies = CENSUS(count_up).header.tallies;
    assert_int_equal(tallies.count, 1);
    assert_int_equal(tallies.items[0].parameter, 1);
}

WEFT_KERNEL static void locked(int *lock, float *sum) {
    while (weft_atomic_exchange(lock, 1))
        continue;
    *sum += 1;
    weft_atomic_store(lock, 0);
}

static void a_spin_lock_runs_one_item_at_a_time(void **target) {
    assert_int_equal(CENSUS(locked).header.cell[0], 1);
}

WEFT_KERNEL static void sort_group(const int *in, int *out) {
    WEFT_LOCAL int keys[SIDE];
    int i = weft_local_id(0);
    keys[i] = in[weft_global_id(0)];
    for (int run = 2; run <= 32; run *= 2)
        for (int gap = run / 2; gap; gap /= 2) {
            weft_barrier();
            int mine = keys[i], theirs = keys[i ^ gap];
            weft_barrier();
            if ((mine > theirs) == (!(i & run) == !(i & gap)))
                keys[i] = theirs;
        }
    out[weft_global_id(0)] = keys[i];
}

static void a_thorough_sort_stays_in_registers(void **target) {
    struct census census = CENSUS(sort_group, .is_thorough = true);
    assert_int_equal(census.loads, parts_in(&census));
    assert_int_equal(census.masked_loads + census.masked_stores + census.gathers, 0);
    assert_int_equal(census.mask_tests, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOR_EACH_SET(barriers_keep_vectors_and_save_no_ids),
        FOR_EACH_SET(a_tree_sum_stays_in_registers),
        FOR_EACH_SET(only_global_atomics_are_locked),
        FOR_EACH_SET(only_one_blind_operation_makes_a_tally),
        FOR_EACH_SET(a_spin_lock_runs_one_item_at_a_time),
        FOR_EACH_SET(a_thorough_sort_stays_in_registers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
