/* Implicit mode: results are the host's, and a GPU moves only the footprint. */
#include "traffic.h"

#include <sys/mman.h>

enum { N = 100, OUT_START = 1000 };

static int in[N], out[N];

/* The CPU works in place. */
#define assert_gpu_moved(up, down) assert_ints_moved(on_gpu() ? (up) : 0, on_gpu() ? (down) : 0)

static int reset(void **state) {
    (void)state;
    for (int i = 0; i < N; i++) {
        in[i] = i;
        out[i] = OUT_START + i;
    }
    take_traffic();
    return 0;
}

WEFT_KERNEL void move(const int *source, int64_t from, int *target, int64_t to, int stride) {
    int i = weft_global_id(0);
    target[to + stride * i] = source[from + i] + 1;
}

TEST(an_overwritten_array_is_not_uploaded) {
    assert_runs(move, weft_range(N), WHOLE(in), 0, WHOLE(out), 0, 1);
    assert_gpu_moved(N, N);
    assert_each(i, N, out[i], i + 1);
}

TEST(only_the_footprint_moves) {
    assert_runs(move, weft_range(10), WHOLE(in), 30, WHOLE(out), 50, 1);
    assert_gpu_moved(10, 10);
    assert_each(i, N, out[i], i >= 50 && i < 60 ? i - 19 : OUT_START + i);
}

TEST(skipped_elements_keep_their_values) {
    assert_runs(move, weft_range(10), WHOLE(in), 0, WHOLE(out), 0, 2);
    assert_gpu_moved(10 + 19, 19);
    assert_each(i, N, out[i], i < 20 && i % 2 == 0 ? i / 2 + 1 : OUT_START + i);
}

WEFT_KERNEL void clear_where_odd(const int *source, int *target) {
    if (source[weft_global_id(0)] % 2)
        target[weft_global_id(0)] = 0;
}

TEST(a_conditional_store_keeps_the_rest) {
    assert_runs(clear_where_odd, weft_range(N), WHOLE(in), WHOLE(out));
    assert_gpu_moved(2 * N, N);
    assert_each(i, N, out[i], i % 2 ? 0 : OUT_START + i);
}

TEST(one_array_as_two_arguments_moves_once_for_all_passes) {
    assert_runs(move, weft_passes(weft_range(N), 5), WHOLE(in), 0, WHOLE(in), 0, 1);
    assert_gpu_moved(N, N);
    assert_each(i, N, in[i], i + 5);
}

TEST(overlapping_arrays_leave_their_gap_alone) {
    assert_runs(move, weft_range(10), weft_array(in + 20, 80), 60, weft_array(in, 60), 0, 1);
    assert_gpu_moved(10, 10);
    assert_each(i, N, in[i], i < 10 ? i + 81 : i);
}

WEFT_KERNEL void write_then_read(int *first, int *second, int *seen) {
    *first = 1;
    *second = 2;
    *seen = *first;
}

TEST(a_write_through_one_argument_shows_through_another) {
    int seen;
    assert_runs(write_then_read, weft_range(1), WHOLE(in), WHOLE(out), weft_array(&seen, 1));
    assert_int_equal(seen, 1);
    assert_runs(write_then_read, weft_range(1), WHOLE(in), WHOLE(in), weft_array(&seen, 1));
    assert_int_equal(seen, 2);
}

WEFT_KERNEL void set_byte_of_word(unsigned char *bytes, uint64_t *words) {
    bytes[5] = 3;
    words[1] = words[0] + 1;
}

TEST(overlapping_arrays_keep_their_alignment) {
    uint64_t words[] = {0, 0x100, 0};
    assert_runs(set_byte_of_word, weft_range(1), weft_array((unsigned char *)words + 3, 8),
                weft_array(words + 1, 2));
    assert_int_equal(words[2], 0x104);
}

WEFT_KERNEL void stray_barrier(int *target) {
    if (weft_local_id(0) == 0)
        weft_barrier();
    target[weft_global_id(0)] = -1;
}

TEST(a_fault_brings_back_no_garbage) {
    assert_faults(move, weft_range(N), WHOLE(in), 0, WHOLE(out), 1, 1);
    assert_each(i, N, out[i] == OUT_START + i || out[i] == i, true);
    assert_faults(stray_barrier, weft_range(N), WHOLE(in));
    assert_each(i, N, in[i] == i || in[i] == -1, true);
}

/* Untouched pages cost nothing. */
static int *reserve_ints(int64_t count) {
    void *memory = mmap(NULL, count * sizeof(int), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(memory, MAP_FAILED);
    return memory;
}

static const int64_t PAST_4_GIB = (INT64_C(1) << 30) + 1000;

TEST(an_array_over_4_gib_works) {
    int *huge = reserve_ints(PAST_4_GIB + N);
    weft_array array = weft_array(huge, PAST_4_GIB + N);
    assert_runs(move, weft_range(N), WHOLE(in), 0, array, PAST_4_GIB, 1);
    assert_runs(move, weft_range(N), array, PAST_4_GIB, WHOLE(out), 0, 1);
    assert_gpu_moved(2 * N, 2 * N);
    assert_each(i, N, huge[PAST_4_GIB + i], i + 1);
    assert_each(i, N, out[i], i + 2);
    assert_faults(move, weft_range(N), array, PAST_4_GIB + 1, WHOLE(out), 0, 1);
    assert_error_has("index 1073742924");
    munmap(huge, (PAST_4_GIB + N) * sizeof(int));
}

TEST(an_array_too_big_for_a_gpu_is_an_error_there) {
    const int64_t count = INT64_C(1) << 37;
    int *huge = reserve_ints(count);
    weft_status expected = on_gpu() && !on_split() ? WEFT_ERROR_MEMORY : WEFT_OK;
    assert_status(weft_run(move, weft_range(N), WHOLE(in), 0, weft_array(huge, count), 0, 1),
                  expected);
    munmap(huge, count * sizeof(int));
    assert_runs(move, weft_range(N), WHOLE(in), 0, WHOLE(out), 0, 1);
}

#define CASE(name) cmocka_unit_test_setup(name, reset)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(an_overwritten_array_is_not_uploaded),
        CASE(only_the_footprint_moves),
        CASE(skipped_elements_keep_their_values),
        CASE(a_conditional_store_keeps_the_rest),
        CASE(one_array_as_two_arguments_moves_once_for_all_passes),
        CASE(overlapping_arrays_leave_their_gap_alone),
        CASE(a_write_through_one_argument_shows_through_another),
        CASE(overlapping_arrays_keep_their_alignment),
        CASE(a_fault_brings_back_no_garbage),
        CASE(an_array_over_4_gib_works),
        CASE(an_array_too_big_for_a_gpu_is_an_error_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
