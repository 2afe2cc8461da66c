/* Items that each work through a row or a block of their own. On the CPU they run one at a time
 * here, with their own loops vectorized. */
#include "like_a_loop.h"

CASE(a_sum_of_bytes, uint8_t, n, int sum = 0; for (int k = 0; k < n; k++) sum += in[i * n + k];
     out[i] = sum ^ sum >> 8;)
CASE(a_conditional_copy, short, n,
     for (int k = i * n; k < (i + 1) * n; k++) if (in[k] > 0) out[k] = in[k] >> 2;)
CASE(every_third_element, int, 3 * n,
     for (int k = 0; k < n; k++) out[3 * (i * n + k) + 2] = in[3 * (i * n + k)] ^ k;)
CASE(each_from_an_earlier_one, unsigned, n,
     for (int k = 3; k < n; k++) out[i * n + k] += out[i * n + k - 3] * in[i * n + k];)
CASE(floats_added_in_order, unsigned, n, float sum = 0;
     for (int k = 0; k < n; k++) sum += (float)(in[i * n + k] >> k % 32);
     out[i] = (unsigned)(uint64_t)sum;)
CASE(a_block_in_straight_code, unsigned, 16,
     for (int k = 0; k < 15; k++) out[16 * i + k] = in[16 * i + k] * in[16 * i + k + 1];)

WEFT_KERNEL void double_rows(int width, const int *in, int *out) {
    int row = weft_global_id(0);
    for (int k = 0; k < width; k++)
        out[row * width + k] = 2 * in[row * width + k];
}

TEST(a_row_that_passes_the_end_is_a_fault) {
    enum { WIDTH = 100, ROWS = 40, LENGTH = WIDTH * ROWS - 30 };
    struct guarded in = guarded_create(LENGTH * sizeof(int), PAGE_AFTER);
    static int out[WIDTH * ROWS];
    assert_faults(double_rows, weft_range(ROWS), WIDTH, weft_array((int *)in.data, LENGTH),
                  WHOLE(out));
    assert_error_has("index 3970");
    guarded_free(in);
}

int main(void) {
    setenv("WEFT_CPU_WAY", "scalar", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sum_of_bytes),
        cmocka_unit_test(a_conditional_copy),
        cmocka_unit_test(every_third_element),
        cmocka_unit_test(each_from_an_earlier_one),
        cmocka_unit_test(floats_added_in_order),
        cmocka_unit_test(a_block_in_straight_code),
        cmocka_unit_test(a_row_that_passes_the_end_is_a_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
