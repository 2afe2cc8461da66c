/* Accesses that the CPU turns into something other than a gather: fields of records, rows that each
 * item walks, exchanges and small elements. */
#include "like_a_loop.h"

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
CASE(a_field_read_back_by_another_name, unsigned, 6, unsigned j = 5 * i + n, *p = out + j;
     p[0] = in[i]; unsigned between = p[1]; p[2] = i; p[3] = 3 * between + (out + (j - 1))[1];)
CASE(long_records, int, 13, int *p = out + 13 * i;
     for (int k = 0; k < 4; k++) p[3 * k] += p[12 - k] ^ in[13 * i + 5];)
CASE(records_backwards, int, 3, out[3 * (n - 1 - i) + 1] = in[3 * (n - 1 - i) + 2];)

CASE(any_record, int, 3, int j = (unsigned)in[i] % n, k = n - 1 - i * i % n;
     out[i] = (in[3 * j] ^ in[3 * k]) + (in[3 * j + 1] ^ in[3 * k + 1]) + in[3 * j + 2];)
CASE(any_record_with_gaps, int64_t, 7, const int64_t *p = in + 7 * ((uint64_t)in[i] % n);
     out[i] = p[6] ^ p[0] ^ (p[3] >> 2);)
CASE(
    any_record_under_a_mask, uint8_t, 5, for (int k = 0; k < in[i] % 4; k++) {
        int j = 5 * ((in[i] + k) % n);
        out[i] += in[j + 4] * in[j + 1] + in[j];
    })
CASE(any_record_around_a_store, short, 4, short *p = out + 4 * i + (in[i] & 1); short first = p[0];
     out[4 * i + 1] = in[i]; short second = p[1]; out[4 * i + 3] = first * 3 + second;)
CASE(neighbours_in_a_table, uint16_t, 2, int j = in[i] % (2 * n - 1);
     out[i] = in[j] * 3 + in[j + 1];)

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
CASE(running_sums, unsigned, n, unsigned sum = 0;
     for (int k = 0; k < n; k++) out[i * n + k] = sum += in[i * n + k];)
CASE(rows_changed_in_place, uint64_t, n, uint64_t last = 1;
     for (int k = 0; k < n; k++) last = out[i * n + k] += 3 * last + in[i];
     for (int k = i % 5; k < n; k++) out[i * n + k] ^= last;)
CASE(
    rows_of_bytes_that_end_early, uint8_t, 150, for (int k = 0; k < 150; k++) {
        out[150 * i + k] = in[k] + i;
        if (in[150 * i + k] == 7)
            break;
        if (k == i)
            return;
    } out[150 * i] += 1;)
CASE(a_row_that_reads_what_it_wrote, int, 40,
     for (int k = 2; k < 38 + n % 2; k++) out[40 * i + k] = out[40 * i + k - 2] ^ in[k];)
CASE(a_counter_that_wraps, uint8_t, 256,
     for (uint8_t k = 250; k != n % 100; k++) out[256 * i + k] += in[k];)

CASE(a_stretched_index, int, 1, out[i] = in[(int)(i * 0.7f)] + in[i / 3];)
CASE(stretched_bytes, uint8_t, 3, out[i] = in[i / 3 * 3 + 2] + in[(int)(i * 2.9f)];)
CASE(a_table_of_words, int, 1, out[i] = in[(unsigned)in[i] % n];)
CASE(a_table_for_each_byte, unsigned, 257,
     out[i] = in[in[i] >> 24] ^ in[(in[i] & 255) + 1] ^ in[in[i] % 100];)
CASE(a_table_shorter_than_a_byte_allows, int, 1, out[i] = in[(uint8_t)in[i] % (unsigned)n];)
CASE(a_table_that_comes_round, uint8_t, 13, out[i] = in[i % 13] + in[i & 7];)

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
    setenv("WEFT_CPU_WAY", "vector", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_bytes),
        cmocka_unit_test(last_field_alone),
        cmocka_unit_test(fields_in_any_order),
        cmocka_unit_test(fields_under_a_mask),
        cmocka_unit_test(a_field_that_the_data_chooses),
        cmocka_unit_test(a_field_read_back_by_another_name),
        cmocka_unit_test(long_records),
        cmocka_unit_test(records_backwards),
        cmocka_unit_test(any_record),
        cmocka_unit_test(any_record_with_gaps),
        cmocka_unit_test(any_record_under_a_mask),
        cmocka_unit_test(any_record_around_a_store),
        cmocka_unit_test(neighbours_in_a_table),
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
        cmocka_unit_test(running_sums),
        cmocka_unit_test(rows_changed_in_place),
        cmocka_unit_test(rows_of_bytes_that_end_early),
        cmocka_unit_test(a_row_that_reads_what_it_wrote),
        cmocka_unit_test(a_counter_that_wraps),
        cmocka_unit_test(a_stretched_index),
        cmocka_unit_test(stretched_bytes),
        cmocka_unit_test(a_table_of_words),
        cmocka_unit_test(a_table_for_each_byte),
        cmocka_unit_test(a_table_shorter_than_a_byte_allows),
        cmocka_unit_test(a_table_that_comes_round),
        cmocka_unit_test(a_constant_table),
        cmocka_unit_test(a_result_larger_than_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
