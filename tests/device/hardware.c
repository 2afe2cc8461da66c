/* Cases at the edges of what a GPU does by itself: its grid, its registers, its arithmetic and its
 * queues. The answers are the same on every device. */
#include "harness.h"

#include <math.h>
#include <stdlib.h>

WEFT_KERNEL void sample_ids(int dimension, int shift, int64_t *totals) {
    int id = weft_global_id(dimension);
    if ((id & ((1 << shift) - 1)) == 0) {
        weft_atomic_inc(&totals[0]);
        weft_atomic_add(&totals[1], id);
    }
}

static void assert_ids_run_once(int dimension, int64_t origin, int64_t size, int shift) {
    weft_range range = weft_range(1);
    range.size[dimension] = size;
    range.origin[dimension] = origin;
    int64_t totals[2] = {0}, count = 0, sum = 0, step = 1 << shift;
    for (int64_t id = origin + (-origin & (step - 1)); id < origin + size; id += step) {
        count++;
        sum += id;
    }
    assert_runs(sample_ids, range, dimension, shift, WHOLE(totals));
    assert_int_equal(totals[0], count);
    assert_int_equal(totals[1], sum);
}

TEST(each_dimension_may_be_long) {
    for (int dimension = 0; dimension < 3; dimension++) {
        assert_ids_run_once(dimension, INT32_MAX - 17000001, 17000001, 8);
        assert_ids_run_once(dimension, INT32_MIN, 1000, 0);
    }
    assert_ids_run_once(0, 0, INT32_MAX, 16);
}

WEFT_KERNEL void reverse_along_z(int *out) {
    WEFT_LOCAL int ids[1024];
    int z = weft_local_id(2);
    ids[z] = weft_global_id(2);
    weft_barrier();
    out[weft_global_id(2)] = ids[weft_local_size(2) - 1 - z] + weft_group_id(2);
}

TEST(groups_may_be_deep_and_many) {
    static int out[137 * 1024];
    for (int depth = 2; depth <= 1024; depth *= 512) {
        assert_runs(reverse_along_z, weft_groups(weft_range(1, 1, COUNT(out)), 1, 1, depth),
                    WHOLE(out));
        assert_each(i, COUNT(out), out[i], (int)((i ^ (depth - 1)) + i / depth));
    }
}

#define TIMES_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define TIMES_48(X)                                                                                \
    TIMES_8(X, 1) TIMES_8(X, 2) TIMES_8(X, 3) TIMES_8(X, 4) TIMES_8(X, 5) TIMES_8(X, 6)

static uint64_t mix_many_values(uint64_t seed, int rounds) {
#define DECLARE(n) uint64_t value##n = seed + n;
#define STIR(n) seed += value##n = value##n * n + (seed >> 3);
    TIMES_48(DECLARE)
    for (int round = 0; round < rounds; round++) {
        TIMES_48(STIR)
    }
    return seed;
}

WEFT_KERNEL void crowd_registers(int rounds, uint64_t *out) {
    out[weft_global_id(0)] = mix_many_values(weft_local_id(0), rounds);
}

TEST(a_full_group_fits_whatever_its_registers) {
    static uint64_t out[2048];
    assert_runs(crowd_registers, weft_groups(weft_range(COUNT(out)), 1024), 5, WHOLE(out));
    assert_each(i, COUNT(out), out[i], mix_many_values(i % 1024, 5));
}

WEFT_KERNEL void add_pairs(const float *addends, float *sums, float *previous) {
    int i = weft_global_id(0);
    previous[i] = weft_atomic_add(&sums[i], addends[i]);
}

WEFT_KERNEL void add_pairs_blindly(const float *addends, float *sums) {
    weft_atomic_add(&sums[weft_global_id(0)], addends[weft_global_id(0)]);
}

TEST(atomic_addition_keeps_subnormals) {
    static const float SIZES[] = {0,         0x1p-149f,        0x1.fffffcp-127f, 0x1p-126f,
                                  0x1p-102f, 0x1.fffffep-102f, 0x1p-101f,        0x1.000002p-101f,
                                  1,         0x1.8p-126f};
    enum { N = 2 * COUNT(SIZES), PAIRS = N * N };
    float starts[PAIRS], addends[PAIRS], expected[PAIRS], sums[PAIRS], previous[PAIRS];
    for (int i = 0; i < PAIRS; i++) {
        starts[i] = SIZES[i % N / 2] * (i % 2 ? -1.0f : 1.0f);
        addends[i] = SIZES[i / N / 2] * (i / N % 2 ? -1.0f : 1.0f);
        expected[i] = starts[i] + addends[i];
    }
    memcpy(sums, starts, sizeof sums);
    assert_runs(add_pairs, weft_range(PAIRS), WHOLE(addends), WHOLE(sums), WHOLE(previous));
    assert_memory_equal(sums, expected, sizeof sums);
    assert_memory_equal(previous, starts, sizeof sums);
    memcpy(sums, starts, sizeof sums);
    assert_runs(add_pairs_blindly, weft_range(PAIRS), WHOLE(addends), WHOLE(sums));
    assert_memory_equal(sums, expected, sizeof sums);
}

WEFT_KERNEL void count_in_any_memory(int *global, int *out) {
    WEFT_LOCAL int local[64];
    int own = 0, i = weft_global_id(0);
    int *counter = i % 4 == 0 ? &own : i % 4 == 1 ? &local[i] : i % 4 == 2 ? &global[i] : NULL;
    if (counter)
        *counter += 3;
    weft_atomic_inc(i % 8 < 4 ? &local[i] : &global[i]);
    out[i] = own + 10 * local[i] + 100 * global[i] + (counter ? 0 : 7);
}

TEST(a_pointer_may_be_private_local_global_or_null) {
    int global[64] = {0}, out[64];
    const int expected[] = {3, 30, 300, 7};
    assert_runs(count_in_any_memory, weft_groups(weft_range(64), 64), WHOLE(global), WHOLE(out));
    assert_each(i, 64, out[i], expected[i % 4] + (i % 8 < 4 ? 10 : 100));
}

/* A GPU moves all four with one instruction. */
struct quad {
    _Alignas(4) int8_t a;
    int8_t b;
    uint8_t c, d;
};

static struct quad stir_quad(struct quad in, float *total) {
    *total = (float)(in.a + in.b * in.c - in.d) + (float)-(in.a < in.b);
    return (struct quad){(int8_t)(in.b >> 1), -3, (uint8_t)abs(in.a), in.c < in.d ? in.c : 200};
}

WEFT_KERNEL void stir_quads(const struct quad *in, struct quad *out, float *totals) {
    int i = weft_global_id(0);
    out[i] = stir_quad(in[i], &totals[i]);
}

TEST(packed_bytes_keep_their_signs) {
    enum { N = 1024 };
    struct quad in[N], out[N], expected[N];
    float totals[N], expected_totals[N];
    for (int i = 0; i < N; i++) {
        in[i] = (struct quad){(int8_t)i, (int8_t)(i * 7), (uint8_t)(i * 13), (uint8_t)(i / 4)};
        expected[i] = stir_quad(in[i], &expected_totals[i]);
    }
    assert_runs(stir_quads, weft_range(N), WHOLE(in), WHOLE(out), WHOLE(totals));
    assert_memory_equal(out, expected, sizeof out);
    assert_each(i, N, totals[i], expected_totals[i]);
}

/* A GPU loads for several rounds of this loop at once, ahead of their checks. */
WEFT_KERNEL void sum_rows(const int *ends, const int16_t *columns, const double *values,
                          double *sums) {
    int row = weft_global_id(0);
    double sum = 0;
    for (int k = 0; k < ends[row]; k++)
        sum += values[columns[k]];
    sums[row] = sum;
}

TEST(only_the_loads_that_an_item_reaches_count) {
    const int16_t columns[] = {2, 0, 1, 2, 2, 1, -30000, 3};
    const double values[] = {1, 10, 100}, expected[] = {0, 100, 101, 111, 211, 311, 321};
    int ends[] = {0, 1, 2, 3, 4, 5, 6};
    double sums[COUNT(ends)];
    assert_runs(sum_rows, weft_range(COUNT(ends)), WHOLE(ends), WHOLE(columns), WHOLE(values),
                WHOLE(sums));
    assert_each(i, COUNT(ends), sums[i], expected[i]);

    ends[3] = INT32_MAX;
    assert_faults(sum_rows, weft_range(COUNT(ends)), WHOLE(ends), WHOLE(columns), WHOLE(values),
                  WHOLE(sums));
    assert_error_has("index -30000");
    assert_faults(sum_rows, weft_range(COUNT(ends)), WHOLE(ends), weft_array(columns, 6),
                  WHOLE(values), WHOLE(sums));
    assert_error_has("index 6");
}

WEFT_KERNEL void log_passes(int *count, int *log) {
    log[(*count)++] = weft_pass();
}

TEST(thousands_of_passes_run_in_order_up_to_a_fault) {
    static int log[5003];
    int count = 0;
    assert_runs(log_passes, weft_passes(weft_range(1), COUNT(log)), weft_array(&count, 1),
                WHOLE(log));
    assert_each(i, COUNT(log), log[i], i);

    count = 0;
    assert_faults(log_passes, weft_passes(weft_range(1), INT32_MAX), weft_array(&count, 1),
                  weft_array(log, 1000));
    assert_int_equal(count, 1001);
}

WEFT_KERNEL void add_index(uint8_t *bytes) {
    bytes[weft_global_id(0)] += (uint8_t)(weft_global_id(0) % 251);
}

TEST(copies_of_any_length_arrive_whole) {
    static uint8_t bytes[(21 << 20) + 2];
    const int lengths[] = {65536, 65537, (1 << 20) + 1, COUNT(bytes) - 1};
    for (int k = 0; k < COUNT(lengths); k++) {
        for (int i = 0; i < lengths[k]; i++)
            bytes[i + 1] = (uint8_t)(i % 241);
        assert_runs(add_index, weft_range(lengths[k]), weft_array(bytes + 1, lengths[k]));
        assert_each(i, lengths[k], bytes[i + 1], (uint8_t)(i % 241 + i % 251));
    }
}

static bool is_same_float(float a, float b) {
    return a == b ? !signbit(a) == !signbit(b) : a != a && b != b;
}

/* Rounding twice from a double does no harm to these. `one` keeps them from being narrowed. */
WEFT_KERNEL void count_wrong_roots(uint32_t step, double one, int *wrong) {
    union {
        uint32_t bits;
        float value;
    } x = {((uint32_t)weft_global_id(1) << 16 | (uint32_t)weft_global_id(0)) * step};
    float root = sqrtf(x.value);
    if (!is_same_float(root, (float)sqrt(x.value * one)) ||
        !is_same_float(1 / root, (float)(one / root)))
        weft_atomic_inc(wrong);
}

/* A CUDA device, whose roots are Weft's own code, is fast enough to try every float. */
TEST(roots_and_their_reciprocals_round_correctly) {
    int wrong = 0;
    assert_runs(count_wrong_roots, weft_range(1 << 16, 1), 1 << 16, 1.0, weft_array(&wrong, 1));
    int rows = strncmp(weft_last_device(), "cuda", strlen("cuda")) == 0 ? 1 << 16 : 1 << 4;
    assert_runs(count_wrong_roots, weft_range(1 << 16, rows), 4099, 1.0, weft_array(&wrong, 1));
    assert_int_equal(wrong, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_dimension_may_be_long),
        cmocka_unit_test(groups_may_be_deep_and_many),
        cmocka_unit_test(a_full_group_fits_whatever_its_registers),
        cmocka_unit_test(atomic_addition_keeps_subnormals),
        cmocka_unit_test(a_pointer_may_be_private_local_global_or_null),
        cmocka_unit_test(packed_bytes_keep_their_signs),
        cmocka_unit_test(only_the_loads_that_an_item_reaches_count),
        cmocka_unit_test(thousands_of_passes_run_in_order_up_to_a_fault),
        cmocka_unit_test(roots_and_their_reciprocals_round_correctly),
        cmocka_unit_test(copies_of_any_length_arrive_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
