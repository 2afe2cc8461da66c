/* Every item of a range runs once, with its own ids, and a partial vector touches no more than its
 * items do. */
#include "guarded.h"

#include <stdlib.h>

struct visit {
    int times, id[3], size[3];
};

WEFT_KERNEL void record_visit(int x0, int y0, int z0, struct visit *visits) {
    int x = weft_global_id(0) - x0, y = weft_global_id(1) - y0, z = weft_global_id(2) - z0;
    struct visit *visit = &visits[(z * weft_global_size(1) + y) * weft_global_size(0) + x];
    visit->times++;
    for (int d = 0; d < 3; d++) {
        visit->id[d] = weft_global_id(d);
        visit->size[d] = weft_global_size(d);
    }
}

static void check_range(weft_range range) {
    int count = (int)(range.size[0] * range.size[1] * range.size[2]);
    struct guarded memory = guarded_create(count * sizeof(struct visit), PAGE_AFTER);
    struct visit *visits = memory.data;
    assert_runs(record_visit, range, range.origin[0], range.origin[1], range.origin[2],
                weft_array(visits, count));
    assert_each(i, count, visits[i].times, 1);
    int64_t stride = 1;
    for (int d = 0; d < 3; stride *= range.size[d++]) {
        assert_each(i, count, visits[i].id[d], range.origin[d] + i / stride % range.size[d]);
        assert_each(i, count, visits[i].size[d], range.size[d]);
    }
    guarded_free(memory);
}

TEST(one_dimension) {
    for (int size = 1; size <= 130; size++)
        check_range(weft_range(size));
    check_range(weft_range(1021));
    check_range(weft_range(100003));
}

TEST(two_dimensions) {
    check_range(weft_range(1, 1));
    check_range(weft_range(64, 4));
    check_range(weft_range(17, 13));
    check_range(weft_range(3, 1009));
    check_range(weft_range(1009, 3));
    check_range(weft_range(1, 70001));
}

TEST(three_dimensions) {
    check_range(weft_range(2, 3, 5));
    check_range(weft_range(67, 7, 11));
    check_range(weft_range(32, 1, 9));
    check_range(weft_range(1, 1, 70001));
}

TEST(empty) {
    check_range(weft_range(0));
    check_range(weft_range(5, 0));
    check_range(weft_range(0, 5));
    check_range(weft_range(5, 5, 0));
}

TEST(origins) {
    check_range(weft_origin(weft_range(100), 3));
    check_range(weft_origin(weft_range(19, 5), 1000, 7));
    check_range(weft_origin(weft_range(33, 2, 3), 1, 20, 300));
    check_range(weft_origin(weft_range(37, 2), INT32_MAX - 37, INT32_MAX - 2));
}

WEFT_KERNEL void ask_beyond_three_dimensions(const int *dimensions, int *ids, int *sizes) {
    int i = weft_global_id(0);
    ids[i] = weft_global_id(dimensions[i]);
    sizes[i] = weft_global_size(dimensions[i]);
}

TEST(dimension_chosen_by_the_item) {
    int dimensions[] = {1, 2, 3, -1, 0}, ids[5], sizes[5];
    assert_runs(ask_beyond_three_dimensions, weft_origin(weft_range(5), 0, 8, 9), WHOLE(dimensions),
                WHOLE(ids), WHOLE(sizes));
    assert_memory_equal(ids, ((int[]){8, 9, 0, 0, 4}), sizeof ids);
    assert_memory_equal(sizes, ((int[]){1, 1, 1, 1, 5}), sizeof sizes);
}

/* Forward, backward, strided, shifted and masked accesses, each right up to the array's ends. */
#define TEST_EDGES(T)                                                                              \
    static T combine_##T(int i, int n, const T *in) {                                              \
        T neighbours = (i > 0 ? in[i - 1] : 0) + (i + 1 < n ? in[n + i + 1] : 0);                  \
        return in[i] + in[2 * n - 1 - i] * 2 + in[2 * i + 1] * 3 + neighbours;                     \
    }                                                                                              \
    WEFT_KERNEL void edges_##T(int n, const T *in, T *out) {                                       \
        int i = weft_global_id(0);                                                                 \
        if (i < n)                                                                                 \
            out[i] = combine_##T(i, n, in);                                                        \
    }                                                                                              \
    TEST(edges_of_##T##_arrays) {                                                                  \
        for (int trial = 0; trial < 280; trial++) {                                                \
            int n = trial / 4 + 1, idle_items = trial & 2 ? 100 : 0;                               \
            struct guarded input = guarded_create(2 * n * sizeof(T), trial & 1);                   \
            struct guarded output = guarded_create(n * sizeof(T), trial & 1);                      \
            T *in = input.data, *out = output.data;                                                \
            for (int i = 0; i < 2 * n; i++)                                                        \
                in[i] = (T)(i * i + 1);                                                            \
            assert_runs(edges_##T, weft_range(n + idle_items), n, weft_array(in, 2 * n),           \
                        weft_array(out, n));                                                       \
            assert_each(i, n, out[i], combine_##T(i, n, in));                                      \
            guarded_free(input);                                                                   \
            guarded_free(output);                                                                  \
        }                                                                                          \
    }

TEST_EDGES(char)
TEST_EDGES(short)
TEST_EDGES(float)
TEST_EDGES(double)

/* Long and free of loops, so that a GPU gives each thread several items of a large range. */
static unsigned scramble(unsigned value) {
#define ROUND(k) value = (value ^ value >> 15) * 2654435761u + (k);
#define ROUNDS(k)                                                                                  \
    ROUND(k) ROUND((k) + 1) ROUND((k) + 2) ROUND((k) + 3) ROUND((k) + 4) ROUND((k) + 5)
    ROUNDS(0) ROUNDS(6) ROUNDS(12) ROUNDS(18) return value;
}

WEFT_KERNEL void add_scrambled(int width, unsigned *out) {
    int i = weft_global_id(1) * width + weft_global_id(0);
    unsigned parts[4] = {0}; /* starts as zeros for each item */
    parts[i & 3] = scramble(i);
    if (i % 7 == 0)
        return;
    out[i] += parts[0] + parts[1] + parts[2] + parts[3];
}

TEST(large_ranges_of_a_long_kernel) {
    enum { COUNT = 3 * 1000003 };
    unsigned *out = calloc(COUNT, sizeof *out);
    assert_runs(add_scrambled, weft_range(COUNT), 0, weft_array(out, COUNT));
    assert_runs(add_scrambled, weft_range(COUNT / 3, 3), COUNT / 3, weft_array(out, COUNT));
    assert_each(i, COUNT, out[i], i % 7 ? 2 * scramble(i) : 0);
    free(out);
}

WEFT_KERNEL void count_visits(int first, int pitch, int *visits) {
    visits[weft_global_id(1) * pitch + weft_global_id(0) - first] += 1;
}

TEST(long_rows_at_every_alignment) {
    enum { WIDTH = 4099, PITCH = 4112, ROWS = 3, ALL = ROWS * PITCH };
    static int memory[ALL + 16];
    for (int skipped = 0; skipped < 16; skipped++) {
        int *visits = memset(memory + skipped, 0, ALL * sizeof(int));
        assert_runs(count_visits, weft_origin(weft_range(WIDTH, ROWS), 5), 5, PITCH,
                    weft_array(visits, ALL));
        assert_each(i, ALL, visits[i], i % PITCH < WIDTH);
    }
}

WEFT_KERNEL void read_at_wrapped_ids(const int *table, int *out) {
    int i = weft_global_id(0);
    out[i] = table[(uint8_t)(i + 250)] + 1000 * table[(i + 5) & 255];
}

TEST(index_wraps_within_a_vector) {
    struct guarded memory = guarded_create(256 * sizeof(int), PAGE_AFTER);
    int *table = memory.data, out[300];
    for (int i = 0; i < 256; i++)
        table[i] = i;
    assert_runs(read_at_wrapped_ids, weft_range(300), weft_array(table, 256), WHOLE(out));
    assert_each(i, 300, out[i], (i + 250) % 256 + 1000 * ((i + 5) % 256));
    guarded_free(memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_dimension),
        cmocka_unit_test(two_dimensions),
        cmocka_unit_test(three_dimensions),
        cmocka_unit_test(empty),
        cmocka_unit_test(origins),
        cmocka_unit_test(dimension_chosen_by_the_item),
        cmocka_unit_test(edges_of_char_arrays),
        cmocka_unit_test(edges_of_short_arrays),
        cmocka_unit_test(edges_of_float_arrays),
        cmocka_unit_test(edges_of_double_arrays),
        cmocka_unit_test(large_ranges_of_a_long_kernel),
        cmocka_unit_test(long_rows_at_every_alignment),
        cmocka_unit_test(index_wraps_within_a_vector),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
