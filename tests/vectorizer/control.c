/* How branches, loops and arithmetic are vectorized. */
#include "backend/cpu/refill/refill.h"

#include "census.h"

#include <math.h>

WEFT_KERNEL static void route(int mode, const float *in, float *left, float *right) {
    int i = weft_global_id(0);
    if (mode > 3)
        left[i] = in[i] * in[i + 1];
    else
        right[i] = in[i + 2] + 1;
}

static void a_uniform_branch_survives(void **target) {
    struct census census = CENSUS(route);
    assert_int_equal(census.mask_tests, 0);
    assert_int_equal(census.loads, 3 * parts_in(&census));
    assert_int_equal(census.masked_loads, 3);
}

WEFT_KERNEL static void product(int n, const float *a, const float *b, float *c) {
    int column = weft_global_id(0), row = weft_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

static void a_uniform_loop_needs_no_masks(void **target) {
    struct census census = CENSUS(product);
    assert_true(parts_in(&census) > 1);
    assert_int_equal(census.mask_tests + census.gathers, 0);
    assert_true(census.broadcast_loads >= 1);
    assert_true(census.header.traversal.columns_first);
    assert_true(census.header.cell[1] > 1);
    assert_int_equal(census.loads, parts_in(&census)); /* each serves all the rows */
}

WEFT_KERNEL static void halvings(const float *in, int *out) {
    int i = weft_global_id(0), steps = 0;
    float value = in[i];
    for (; value > 1; steps++)
        value *= 0.5f;
    out[i] = steps;
}

static void lanes_rejoin_after_a_divergent_loop(void **target) {
    struct census census = CENSUS(halvings);
    assert_int_equal(census.float_lanes, census.target->register_bytes / 4);
    assert_true(census.mask_tests > 0);
    assert_int_equal(census.stores, parts_in(&census));
    assert_int_equal(census.lane_moves + census.scatters, 0);
}

WEFT_KERNEL static void first_above(int n, const float *table, const float *in, int *out) {
    int i = weft_global_id(0), k = 0;
    float value = in[i];
    while (k < n && table[k] <= value)
        k++;
    out[i] = k;
}

static void refilling_keeps_a_loop_uniform_and_a_store_contiguous(void **target) {
    struct census census = CENSUS(first_above);
    assert_int_equal(has_way(census.header.ways, WAY_REFILL), census.target->set != ISA_SSE2);
    if (census.target->set == ISA_SSE2)
        return;
    census = CENSUS(first_above, .counted = BATCH_FUNCTION_NAME);
    assert_true(census.packings > 0);
    assert_true(census.broadcast_loads > 0);
    assert_int_equal(census.gathers + census.scatters, 0);
}

WEFT_KERNEL static void sum_before(const float *in, float *out) {
    int i = weft_global_id(0);
    float sum = 0;
    for (int k = 0; k < i; k++)
        sum += in[k];
    out[i] = sum;
}

static void lanes_that_leave_nearly_together_are_not_refilled(void **target) {
    assert_false(has_way(CENSUS(sum_before).header.ways, WAY_REFILL));
}

WEFT_KERNEL static void guarded(int n, const float *in, float *out) {
    int i = weft_global_id(0);
    if (i > 0 && i < n)
        out[i] = in[i - 1];
}

static void a_bounds_test_masks_only_the_tail(void **target) {
    struct census census = CENSUS(guarded);
    assert_int_equal(census.stores, parts_in(&census));
    assert_int_equal(census.masked_stores, 1);
    assert_int_equal(census.gathers + census.scatters, 0);
}

WEFT_KERNEL static void keep_positive(const float *in, float *out) {
    int i = weft_global_id(0);
    if (in[i] > 0)
        out[i] = in[i];
}

static void a_varying_branch_masks_its_accesses(void **target) {
    struct census census = CENSUS(keep_positive);
    assert_int_equal(census.masked_stores, parts_in(&census) + 1);
    assert_int_equal(census.stores + census.gathers + census.scatters, 0);
}

WEFT_KERNEL static void convert(int divisor, const float *in, int *out) {
    int i = weft_global_id(0);
    out[i] = (int)expf(in[i]) / divisor;
}

static void math_casts_and_division_stay_in_vectors(void **target) {
    struct census census = CENSUS(convert);
    assert_int_equal(census.vector_divisions + census.gathers + census.lane_moves, 0);
    assert_int_equal(census.stores, parts_in(&census));
}

WEFT_KERNEL static void multiply_modulo(const long *in, long *out) {
    int i = weft_global_id(0);
    out[i] = in[i] * in[i + 1] % 1000000007 / in[i + 2];
}

static void long_division_needs_avx2_to_stay_in_vectors(void **target) {
    struct census census = CENSUS(multiply_modulo);
    assert_int_equal(census.vector_divisions > 0, census.target->set == ISA_SSE2);
}

WEFT_KERNEL static void from_a_start(const int *starts, const float *in, float *out) {
    int i = weft_global_id(0);
    for (int k = 0; k < 500; k++)
        out[i] += in[starts[i] + k];
}

static void a_loop_gets_a_copy_without_its_check(void **target) {
    assert_int_equal(CENSUS(from_a_start).source_loops, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOR_EACH_SET(a_uniform_branch_survives),
        FOR_EACH_SET(a_uniform_loop_needs_no_masks),
        FOR_EACH_SET(lanes_rejoin_after_a_divergent_loop),
        FOR_EACH_SET(refilling_keeps_a_loop_uniform_and_a_store_contiguous),
        FOR_EACH_SET(lanes_that_leave_nearly_together_are_not_refilled),
        FOR_EACH_SET(a_bounds_test_masks_only_the_tail),
        FOR_EACH_SET(a_varying_branch_masks_its_accesses),
        FOR_EACH_SET(math_casts_and_division_stay_in_vectors),
        FOR_EACH_SET(long_division_needs_avx2_to_stay_in_vectors),
        FOR_EACH_SET(a_loop_gets_a_copy_without_its_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
