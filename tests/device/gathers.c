/* Accesses that the CPU turns into something other than a gather: fields of records, rows that each
 * item walks, exchanges and small elements. Arrays touch a page that may not be read. */
#include "guarded.h"

#include <stdlib.h>

static struct guarded noise(size_t size, enum guarded_end end) {
    struct guarded memory = guarded_create(size, end);
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)memory.data)[i] = (unsigned char)(i * i / 7 + i * 31);
    return memory;
}

/* The statements have `i`, `n`, `in` with n * STEP elements and `out` with as many. The host runs
 * them too, for the expected result. */
#define CASE(name, type, STEP, ...)                                                                \
    static void name##_item(int i, int n, const type *in, type *out) {                             \
        (void)n;                                                                                   \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    WEFT_KERNEL void name##_kernel(int n, const type *in, type *out) {                             \
        name##_item(weft_global_id(0), n, in, out);                                                \
    }                                                                                              \
    TEST(name) {                                                                                   \
        static const int SIZES[] = {1, 15, 64, 203};                                               \
        for (int run = 0; run < 2 * COUNT(SIZES); run++) {                                         \
            int n = SIZES[run / 2], count = n * (STEP);                                            \
            struct guarded in = noise(count * sizeof(type), run % 2);                              \
            struct guarded out = noise(in.size, run % 2), expected = noise(in.size, run % 2);      \
            for (int i = 0; i < n; i++)                                                            \
                name##_item(i, n, in.data, expected.data);                                         \
            assert_runs(name##_kernel, weft_range(n), n, weft_array((type *)in.data, count),       \
                        weft_array((type *)out.data, count));                                      \
            assert_memory_equal(out.data, expected.data, out.size);                                \
            guarded_free(in);                                                                      \
            guarded_free(out);                                                                     \
            guarded_free(expected);                                                                \
        }                                                                                          \
    }

CASE(three_bytes, uint8_t, 3, out[3 * i + 2] = in[3 * i];
     out[3 * i] = in[3 * i + 2] + in[3 * i + 1];)
CASE(last_field_alone, short, 5, out[5 * i + 4] = in[5 * i + 4];)
CASE(fields_in_any_order, int, 7, int *p = out + 7 * i; p[4] += p[6]; p[1] = p[4] ^ in[7 * i + 3];
     p[0] += p[1]; p[4] -= p[2];)
CASE(
    fields_under_a_mask, int64_t, 2, if (in[2 * i] & 4) {
        out[2 * i + 1] = out[2 * i];
        out[2 * i] = in[2 * i + 1];
    })
CASE(a_field_that_the_data_chooses, int, 4, out[4 * i] = 1; out[4 * i + (in[i] & 3)] = 2;
     out[4 * i + 1] += out[4 * i];)
CASE(long_records, int, 13, int *p = out + 13 * i;
     for (int k = 0; k < 4; k++) p[3 * k] += p[12 - k] ^ in[13 * i + 5];)
CASE(records_backwards, int, 3, out[3 * (n - 1 - i) + 1] = in[3 * (n - 1 - i) + 2];)

CASE(even_rows, int, n, for (int k = 0; k < n; k++) out[i] += in[i * n + k] * k;)
CASE(even_rows_of_longs, int64_t, n, for (int k = 0; k < n; k++) out[i] ^= in[i * n + k] + k;)
CASE(uneven_rows, int, 40,
     for (int k = 40 * i + (in[i] & 15); k < 40 * i + 40 - i % 23; k++) out[i] += in[k] ^ k;)
CASE(rows_read_twice, int, 19,
     for (int round = 0; round < n % 4; round++) for (int k = round; k < 19; k++)
         out[i] = 3 * out[i] + in[19 * i + k];)

CASE(exchange_by_a_variable, int, 1, int other = i ^ (n % 23);
     if (other < n) out[other] = in[i] + in[other];)
CASE(exchange_of_longs, int64_t, 1, if ((i ^ 5) < n) out[i ^ 5] = in[i] - in[i ^ 5];)
CASE(exchange_off_centre, short, 2, if ((i ^ 9) < n) out[n + (i ^ 9)] = in[n + (i ^ 9)] + i;)

CASE(any_byte, int8_t, 1, out[i] = in[(uint8_t)in[i] % n] + in[n - 1 - i * i % n];)
CASE(any_short, uint16_t, 1, out[i] = in[in[i] % n] + in[n - 1 - i * i % n];)

CASE(rows_of_bytes, uint8_t, n, for (int k = 0; k < n; k++) out[i] = 31 * out[i] + in[i * n + k];)
CASE(rows_of_shorts, short, 70,
     for (int k = i % 3; k < 70; k++) out[i] = 31 * out[i] + in[70 * i + k];)
CASE(a_stretched_index, int, 1, out[i] = in[(int)(i * 0.7f)] + in[i / 3];)
CASE(stretched_bytes, uint8_t, 3, out[i] = in[i / 3 * 3 + 2] + in[(int)(i * 2.9f)];)
CASE(a_table_of_words, int, 1, out[i] = in[(unsigned)in[i] % n];)

static const short SQUARES[11] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, -100};
CASE(a_constant_table, short, 1, out[i] = SQUARES[(uint16_t)in[i] % 11];)

static int smaller(int a, int b) {
    return a < b ? a : b;
}

CASE(bytes_at_the_limits_of_16_bits, uint8_t, 4, const uint8_t *p = in + 4 * i;
     uint8_t *q = out + 4 * i; q[0] = (77 * p[0] + 150 * p[1] + 30 * p[2]) >> 8;
     q[1] = (p[0] * p[1] + 2 * p[2] + p[3]) / 257;
     q[2] = smaller(abs(128 * p[0] - 128 * p[1] - p[2]) >> 6, 255);
     q[3] = smaller(p[0] * p[1], p[2] - p[3]) >> 3;)
CASE(signed_bytes_in_arithmetic, int8_t, 1,
     out[i] = (int8_t)((abs(in[i] * 256) >> 9) + ((in[i] * out[i] - 16500) >> 7) +
                       (in[i] & 255) / 3);)

enum { GROUP = 128 };

/* Up a tree and down again, with a constant index in every lane. */
WEFT_KERNEL void tree_scan(const int *in, int *out) {
    WEFT_LOCAL int tree[GROUP];
    int i = weft_local_id(0);
    tree[i] = in[weft_global_id(0)];
    for (int gap = 1; gap < GROUP; gap *= 2) {
        weft_barrier();
        if (2 * gap * (i + 1) <= GROUP)
            tree[2 * gap * (i + 1) - 1] += tree[2 * gap * (i + 1) - 1 - gap];
    }
    for (int gap = GROUP / 4; gap; gap /= 2) {
        weft_barrier();
        if (2 * gap * (i + 1) + gap <= GROUP)
            tree[2 * gap * (i + 1) - 1 + gap] += tree[2 * gap * (i + 1) - 1];
    }
    weft_barrier();
    out[weft_global_id(0)] = tree[i];
}

TEST(a_scan_by_a_tree) {
    int in[3 * GROUP], out[3 * GROUP];
    for (int i = 0; i < COUNT(in); i++)
        in[i] = i * i % 97;
    assert_runs(tree_scan, weft_groups(weft_range(COUNT(in)), GROUP), WHOLE(in), WHOLE(out));
    assert_each(i, COUNT(in), out[i], in[i] + (i % GROUP ? out[i - 1] : 0));
}

WEFT_KERNEL void count_up(int *out) {
    out[weft_global_id(0)] = weft_global_id(0);
}

TEST(a_result_larger_than_the_cache) {
    enum { ITEMS = 9000001 };
    struct guarded memory = guarded_create(ITEMS * sizeof(int), PAGE_AFTER);
    int *out = memory.data, wrong = 0;
    assert_runs(count_up, weft_range(ITEMS), weft_array(out, ITEMS));
    for (int i = 0; i < ITEMS; i++)
        wrong += out[i] != i;
    assert_int_equal(wrong, 0);
    munmap(memory.pages, memory.pages_size);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_bytes),
        cmocka_unit_test(last_field_alone),
        cmocka_unit_test(fields_in_any_order),
        cmocka_unit_test(fields_under_a_mask),
        cmocka_unit_test(a_field_that_the_data_chooses),
        cmocka_unit_test(long_records),
        cmocka_unit_test(records_backwards),
        cmocka_unit_test(even_rows),
        cmocka_unit_test(even_rows_of_longs),
        cmocka_unit_test(uneven_rows),
        cmocka_unit_test(rows_read_twice),
        cmocka_unit_test(exchange_by_a_variable),
        cmocka_unit_test(exchange_of_longs),
        cmocka_unit_test(exchange_off_centre),
        cmocka_unit_test(any_byte),
        cmocka_unit_test(any_short),
        cmocka_unit_test(bytes_at_the_limits_of_16_bits),
        cmocka_unit_test(signed_bytes_in_arithmetic),
        cmocka_unit_test(rows_of_bytes),
        cmocka_unit_test(rows_of_shorts),
        cmocka_unit_test(a_stretched_index),
        cmocka_unit_test(stretched_bytes),
        cmocka_unit_test(a_table_of_words),
        cmocka_unit_test(a_constant_table),
        cmocka_unit_test(a_scan_by_a_tree),
        cmocka_unit_test(a_result_larger_than_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
