/* How loads and stores are vectorized. */
#include "census.h"

WEFT_KERNEL static void saxpy(float a, const float *x, float *y) {
    int i = weft_global_id(0);
    y[i] += a * x[i];
}

static void contiguous_accesses_stay_contiguous(void **target) {
    struct census census = CENSUS(saxpy);
    assert_int_equal(census.float_lanes, census.target->register_bytes / 4);
    assert_int_equal(census.loads, 2 * parts_in(&census));
    assert_int_equal(census.stores, parts_in(&census));
    /* Once more under a mask, for the end of a row. */
    assert_int_equal(census.masked_loads, 2);
    assert_int_equal(census.masked_stores, 1);
    assert_int_equal(census.gathers + census.scatters + census.mask_tests, 0);
}

static void huge_buffers_are_still_read_as_vectors(void **target) {
    struct census census = CENSUS(saxpy, .wide_buffers = true);
    assert_int_equal(census.loads, 2 * parts_in(&census));
}

WEFT_KERNEL static void mirror(size_t width, const float *in, float *out) {
    size_t x = weft_global_id(0), row = weft_global_id(1) * width;
    out[row + x] = in[row + width - 1 - x];
}

static void reversed_and_64_bit_indices_are_contiguous(void **target) {
    struct census census = CENSUS(mirror);
    assert_int_equal(census.loads, parts_in(&census));
    assert_int_equal(census.gathers + census.scatters, 0);
}

static void only_what_is_never_read_may_go_around_the_cache(void **target) {
    assert_int_equal(CENSUS(saxpy).streamed_stores, 0);
    struct census census = CENSUS(mirror);
    assert_int_equal(census.streamed_stores > 0, census.header.cell[0] * sizeof(float) >= 64);
}

WEFT_KERNEL static void columnwise(int n, const float *in, float *out) {
    int i = weft_global_id(0) * n + weft_global_id(1);
    out[i] = 2 * in[i];
}

static void lanes_run_as_the_arrays_lie(void **target) {
    struct census census = CENSUS(columnwise);
    assert_int_equal(census.header.lane_axis, 1);
    assert_int_equal(census.gathers + census.scatters, 0);
}

WEFT_KERNEL static void look_up(const int *index, const float *table, float *out) {
    int i = weft_global_id(0);
    out[i] = table[index[i]];
}

static void only_the_data_dependent_load_is_a_gather(void **target) {
    struct census census = CENSUS(look_up);
    assert_int_equal(census.gathers, parts_in(&census) + 1);
    assert_int_equal(census.scatters, 0);
    assert_true(has_way(census.header.ways, WAY_SCALAR));
}

WEFT_KERNEL static void row_sums(int n, const float *matrix, float *sums) {
    int row = weft_global_id(0);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += matrix[row * n + k];
    sums[row] = sum;
}

static void rows_of_their_own_are_transposed(void **target) {
    struct census census = CENSUS(row_sums);
    assert_int_equal(census.own_calls > 0, census.target->set != ISA_SSE2);
}

WEFT_KERNEL static void swap_pairs(const float *in, float *out) {
    int i = weft_global_id(0);
    float first = in[2 * i], second = in[2 * i + 1];
    out[2 * i] = second;
    out[2 * i + 1] = first * 2;
}

static void the_fields_of_a_record_move_together(void **target) {
    struct census census = CENSUS(swap_pairs);
    if (census.target->set == ISA_SSE2) /* which has no masks for the end of a row */
        assert_true(census.scatters > 0);
    else
        assert_int_equal(census.stores, parts_in(&census));
}

WEFT_KERNEL static void clamped(const float *in, float *out) {
    int i = weft_global_id(0);
    out[i] = in[i > 0 ? i - 1 : 0];
}

static void a_clamped_index_is_gathered_only_at_the_edge(void **target) {
    struct census census = CENSUS(clamped);
    unsigned windows = census.target->set == ISA_AVX512; /* which the tail tries first */
    assert_int_equal(census.loads, parts_in(&census) + windows);
    assert_int_equal(census.gathers, 1);
}

WEFT_KERNEL static void scale_rows(int width, const float *factor, const float *in, float *out) {
    int i = weft_global_id(0), row = i / width, column = i % width;
    out[i] = factor[row] * in[column];
}

static void a_row_is_uniform_and_a_column_linear(void **target) {
    struct census census = CENSUS(scale_rows);
    assert_int_equal(census.loads, parts_in(&census));
    assert_true(census.header.is_folded);
    assert_int_equal(census.gathers, 0);
}

WEFT_KERNEL static void rolling(int n, const float *in, float *out) {
    float window[8] = {0};
    int i = weft_global_id(0);
    for (int k = 0; k < n; k++)
        window[k % 8] += in[i + k];
    out[i] = window[n % 8];
}

static void a_private_array_is_interleaved(void **target) {
    struct census census = CENSUS(rolling);
    assert_true(census.header.private_bytes > 0);
    assert_int_equal(census.gathers + census.scatters, 0);
}

WEFT_KERNEL static void swapping(int n, const float *in, float *out) {
    float first[40] = {0}, second[40] = {0}, *from = first, *to = second;
    int i = weft_global_id(0);
    for (int turn = 0; turn < n; turn++) {
        for (int k = 1; k < n; k++)
            to[k] = from[k - 1] + in[i + k];
        float *old = from;
        from = to;
        to = old;
    }
    out[i] = from[n];
}

static void private_arrays_that_swap_are_interleaved(void **target) {
    struct census census = CENSUS(swapping);
    assert_true(census.header.private_bytes > 0);
    assert_int_equal(census.gathers + census.scatters, 0);
}

WEFT_KERNEL static void sum_own_row(int n, const int *in, int *out) {
    int row = weft_global_id(0), sum = 0;
    for (int k = 0; k < n; k++)
        sum += in[row * n + k];
    out[row] = sum;
}

static void a_lone_item_has_its_own_loop_vectorized(void **target) {
    struct census census = CENSUS(sum_own_row);
    assert_true(has_way(census.header.ways, WAY_SCALAR));
    assert_true(census.reductions > 0);
}

WEFT_KERNEL static void nearest(int n, const float *points, const float *centres, float *out) {
    int i = weft_global_id(0);
    float least = 1e30f;
    for (int c = 0; c < n; c++) {
        float distance = 0;
        for (int d = 0; d < 12; d++)
            distance += points[12 * i + d] * centres[12 * c + d];
        least = distance < least ? distance : least;
    }
    out[i] = least;
}

static void loads_that_unrolling_makes_invariant_leave_their_loop(void **target) {
    assert_int_equal(CENSUS(nearest).looped_source_loads, 12);
}

WEFT_KERNEL static void sum_own_row_loosely(int n, const float *in, float *out) {
#ifdef __clang__
#pragma clang fp reassociate(on)
#endif
    int row = weft_global_id(0);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += in[row * n + k];
    out[row] = sum;
}

static void both_ways_add_in_one_order_even_with_fast_math(void **target) {
    assert_int_equal(CENSUS(sum_own_row_loosely).reductions, 0);
}

WEFT_KERNEL static void corner(const int *index, const float *points, float *out) {
    int i = weft_global_id(0), first = 3 * index[i];
    out[i] = points[first] * points[first + 1] + points[first + 2];
}

static void a_gathered_record_is_loaded_whole(void **target) {
    assert_int_equal(CENSUS(corner).gathers, 0);
}

WEFT_KERNEL static void in_blocks(int bits, const float *in, float *out) {
    int i = weft_global_id(0);
    out[i] = in[(i >> bits << (bits + 1)) + (i & ((1 << bits) - 1))];
}

static void a_shift_by_a_variable_is_likely_uniform(void **target) {
    struct census census = CENSUS(in_blocks);
    assert_true(census.loads >= parts_in(&census));
    assert_true(census.gathers <= 1); /* in the tail */
}

WEFT_KERNEL static void by_byte(const unsigned char *in, const int *table, int *out) {
    int i = weft_global_id(0);
    out[i] = table[in[i]];
}

static void a_table_for_each_byte_is_in_registers(void **target) {
    struct census census = CENSUS(by_byte);
    assert_int_equal(census.gathers == 0, census.target->set == ISA_AVX512);
}

WEFT_KERNEL static void transpose(int n, const float *in, float *out) {
    int row = weft_global_id(0) / n, column = weft_global_id(0) % n;
    out[column * n + row] = in[row * n + column];
}

static void a_transposition_stores_tiles(void **target) {
    struct census census = CENSUS(transpose);
    assert_true(census.header.cell[1] > 1);
    assert_int_equal(census.scatters > 0, census.target->set == ISA_SSE2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOR_EACH_SET(contiguous_accesses_stay_contiguous),
        FOR_EACH_SET(huge_buffers_are_still_read_as_vectors),
        FOR_EACH_SET(reversed_and_64_bit_indices_are_contiguous),
        FOR_EACH_SET(only_what_is_never_read_may_go_around_the_cache),
        FOR_EACH_SET(lanes_run_as_the_arrays_lie),
        FOR_EACH_SET(only_the_data_dependent_load_is_a_gather),
        FOR_EACH_SET(rows_of_their_own_are_transposed),
        FOR_EACH_SET(the_fields_of_a_record_move_together),
        FOR_EACH_SET(a_clamped_index_is_gathered_only_at_the_edge),
        FOR_EACH_SET(a_row_is_uniform_and_a_column_linear),
        FOR_EACH_SET(a_private_array_is_interleaved),
        FOR_EACH_SET(private_arrays_that_swap_are_interleaved),
        FOR_EACH_SET(a_lone_item_has_its_own_loop_vectorized),
        FOR_EACH_SET(loads_that_unrolling_makes_invariant_leave_their_loop),
        FOR_EACH_SET(both_ways_add_in_one_order_even_with_fast_math),
        FOR_EACH_SET(a_gathered_record_is_loaded_whole),
        FOR_EACH_SET(a_shift_by_a_variable_is_likely_uniform),
        FOR_EACH_SET(a_table_for_each_byte_is_in_registers),
        FOR_EACH_SET(a_transposition_stores_tiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
