/* Each item has its own arrays, which read as zero until written. */
#include "harness.h"

enum { ITEMS = 203 };

static int out[ITEMS];

WEFT_KERNEL void index_each_way(int n, int *results) {
    int i = weft_global_id(0), values[13];
    for (int k = 0; k < 13; k++)
        values[k] = i * 100 + k;
    values[i % 13] = -1;
    results[i] = values[n] + values[i % 5];
}

TEST(uniform_and_varying_indices) {
    assert_runs(index_each_way, weft_range(ITEMS), 7, WHOLE(out));
    assert_each(i, ITEMS, out[i],
                (i % 13 == 7 ? -1 : i * 100 + 7) + (i % 13 == i % 5 ? -1 : i * 100 + i % 5));
}

WEFT_KERNEL void store_uniform_under_branch(int n, int *results) {
    int i = weft_global_id(0), values[8] = {0};
    if (i % 3 == 0)
        values[n] = 5;
    results[i] = values[n * n - 2];
}

TEST(uniform_store_by_some_items) {
    assert_runs(store_uniform_under_branch, weft_range(ITEMS), 2, WHOLE(out));
    assert_each(i, ITEMS, out[i], i % 3 == 0 ? 5 : 0);
}

WEFT_KERNEL void read_then_dirty(int *results) {
    int i = weft_global_id(0), values[40];
    values[i % 40] = i + 1;
    int sum = 0;
    for (int k = 0; k < 40; k++)
        sum += values[k]; /* NOLINT(clang-analyzer-core.uninitialized.Assign): the case in hand */
    results[i] = sum;
}

TEST(zero_until_written) {
    for (int launch = 0; launch < 2; launch++) {
        assert_runs(read_then_dirty, weft_range(ITEMS), WHOLE(out));
        assert_each(i, ITEMS, out[i], i + 1);
    }
}

WEFT_KERNEL void initialize_in_loop(int n, int *results) {
    int i = weft_global_id(0), sum = 0;
    for (int round = 0; round < n + i % 3; round++) {
        int counts[20] = {0};
        counts[(i + round) % 20]++;
        sum += counts[i % 20];
    }
    results[i] = sum;
}

TEST(initializer_runs_each_time) {
    assert_runs(initialize_in_loop, weft_range(ITEMS), 19, WHOLE(out));
    assert_each(i, ITEMS, out[i], i % 3 == 2 ? 2 : 1);
}

static int sorted_digits(int seed) {
    char digits[9];
    int count = 1 + seed % 9, number = 0;
    for (int k = 0; k < count; k++) {
        char digit = (char)((seed * 7 + k * k * 3) % 10);
        int place = k;
        for (; place > 0 && digits[place - 1] < digit; place--)
            digits[place] = digits[place - 1];
        digits[place] = digit;
    }
    for (int k = 0; k < count; k++)
        number = number * 10 + digits[k];
    return number;
}

/* Fields of several widths, and one of them read as another type. */
static int mixed_widths(int seed) {
    struct {
        uint8_t tag;
        union {
            uint32_t word;
            uint8_t bytes[4];
        };
        double weight;
        int16_t grid[2][3];
    } cells[3] = {{0}};
    for (int k = 0; k < 7; k++) {
        int at = (seed + k * k) % 3;
        cells[at].tag += 100;
        cells[at].word += 0x01020304u * seed;
        cells[at].weight += cells[at].bytes[(seed + k) % 4] / 4.0;
        cells[at].grid[k % 2][seed % 3] -= k;
    }
    int at = seed / 3 % 3;
    return cells[at].tag + (int)(cells[at].weight * 1000) + cells[at].grid[seed % 2][seed % 3];
}

static int chosen_array(int seed) {
    int evens[4] = {2, 4, 6, 8}, odds[6] = {1, 3, 5, 7, 9, 11};
    int *chosen = seed % 3 ? evens : odds + 2;
    chosen[seed % 4] = seed;
    return evens[seed / 4 % 4] * 1000 + odds[seed % 6];
}

/* Two rows that swap, and a pointer that walks by less than the widest element. */
static int swapped_rows(int seed) {
    int64_t first[5] = {1, 2, 3, 4, 5}, second[6] = {0};
    int64_t *from = first, *to = second + 1;
    for (int turn = 0; turn < seed % 7; turn++) {
        for (int k = 0; k < 5; k++)
            to[k] = from[k] + from[(k + seed) % 5];
        int64_t *old = from;
        from = to;
        to = old;
    }
    const uint8_t *byte = (const uint8_t *)from;
    int sum = 0;
    for (int left = seed % 30; left; left--, byte++)
        sum = sum % 1000 * 3 + *byte;
    return sum + (int)(from[4] + to[0]);
}

/* 60,000 bytes, close to the limit. */
static int large_array(int seed) {
    int values[15000];
    for (int k = 0; k < COUNT(values); k++)
        values[k] = k ^ seed;
    return values[seed * 71] + values[COUNT(values) - 1 - seed];
}

#define TEST_AGAINST_HOST(name, function)                                                          \
    WEFT_KERNEL void function##_kernel(int *results) {                                             \
        results[weft_global_id(0)] = function(weft_global_id(0));                                  \
    }                                                                                              \
    TEST(name) {                                                                                   \
        assert_runs(function##_kernel, weft_range(ITEMS), WHOLE(out));                             \
        assert_each(i, ITEMS, out[i], function(i));                                                \
    }

TEST_AGAINST_HOST(insertion_sort, sorted_digits)
TEST_AGAINST_HOST(structs_of_mixed_widths, mixed_widths)
TEST_AGAINST_HOST(pointer_to_either_array, chosen_array)
TEST_AGAINST_HOST(arrays_that_swap, swapped_rows)
TEST_AGAINST_HOST(nearly_64_kilobytes, large_array)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uniform_and_varying_indices),
        cmocka_unit_test(uniform_store_by_some_items),
        cmocka_unit_test(zero_until_written),
        cmocka_unit_test(initializer_runs_each_time),
        cmocka_unit_test(insertion_sort),
        cmocka_unit_test(structs_of_mixed_widths),
        cmocka_unit_test(pointer_to_either_array),
        cmocka_unit_test(arrays_that_swap),
        cmocka_unit_test(nearly_64_kilobytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
