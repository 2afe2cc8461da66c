/* Kernels whose range the CPU takes in another shape: folded into rows, several rows at a time or
 * in turn, or along y. Each item still runs once, and a fault names the right one. */
#include "fault_message.h"
#include "guarded.h"

enum { MOST_ITEMS = 3000 };

#define DIVIDES(name, type, divisor)                                                               \
    static int64_t name##_of(int id, int width) {                                                  \
        (void)width;                                                                               \
        return (int64_t)((uint64_t)((type)id / (divisor)) * 65537 + (type)id % (divisor) +         \
                         (uint64_t)((type)id / (divisor) * (divisor)));                            \
    }                                                                                              \
    WEFT_KERNEL void name(int origin, int width, int64_t *out) {                                   \
        int id = weft_global_id(0);                                                                \
        out[weft_global_id(1) * weft_global_size(0) + id - origin] += name##_of(id, width);        \
    }

DIVIDES(by_int, int, width)
DIVIDES(by_unsigned, unsigned, (unsigned)width)
DIVIDES(by_size, size_t, (size_t)width)
DIVIDES(by_expression, int64_t, 2 * (int64_t)width + 3)
DIVIDES(by_constant, int, 100)
DIVIDES(by_power_of_two, unsigned, 128)

static void check_division(weft_kernel kernel, int64_t (*expected)(int, int)) {
    static const int WIDTHS[] = {1, -1, 3, 16, 63, 64, 100, -100, 777, 5000, INT32_MAX, INT32_MIN};
    static const int ORIGINS[] = {0, 37, 4990, -500, INT32_MAX - 1000};
    for (int w = 0; w < COUNT(WIDTHS); w++) {
        for (int o = 0; o < COUNT(ORIGINS); o++) {
            int64_t out[MOST_ITEMS] = {0};
            int count = 1000 - w, height = 1 + o % 2;
            assert_runs(kernel, weft_origin(weft_range(count, height), ORIGINS[o]), ORIGINS[o],
                        WIDTHS[w], WHOLE(out));
            assert_each(i, MOST_ITEMS, out[i],
                        i < count * height ? expected(ORIGINS[o] + i % count, WIDTHS[w]) : 0);
        }
    }
}

TEST(an_id_divided_by_a_width) {
    check_division((weft_kernel)by_int, by_int_of);
    check_division((weft_kernel)by_unsigned, by_unsigned_of);
    check_division((weft_kernel)by_size, by_size_of);
    check_division((weft_kernel)by_expression, by_expression_of);
    check_division((weft_kernel)by_constant, by_constant_of);
    check_division((weft_kernel)by_power_of_two, by_power_of_two_of);
}

TEST(a_width_of_zero_is_a_fault) {
    int64_t out[100];
    assert_faults(by_int, weft_range(100), 0, 0, WHOLE(out));
    assert_error_has("division by zero");
}

enum { DEPTH = 9, MOST_SIDE = 150 };

static int dot(int row, int column, int columns, const int *left, const int *right) {
    int sum = 0;
    for (int k = 0; k < DEPTH + columns % 2; k++)
        sum += left[row * (DEPTH + 1) + k] * right[k * columns + column];
    return sum;
}

WEFT_KERNEL void product(int rows, int columns, const int *left, const int *right, int *out) {
    int column = weft_global_id(0), row = weft_global_id(1);
    if (row < rows && column < columns)
        out[row * columns + column] += dot(row, column, columns, left, right);
}

WEFT_KERNEL void product_along_y(int rows, int columns, const int *left, const int *right,
                                 int *out) {
    int row = weft_global_id(0), column = weft_global_id(1);
    if (row < rows && column < columns)
        out[row * columns + column] += dot(row, column, columns, left, right);
}

WEFT_KERNEL void product_in_line(int rows, int columns, const int *left, const int *right,
                                 int *out) {
    int id = weft_global_id(0);
    if (id < rows * columns)
        out[id] += dot(id / columns, id % columns, columns, left, right);
}

static int left[MOST_SIDE * (DEPTH + 1)], right[(DEPTH + 1) * MOST_SIDE];

static void check_product(weft_kernel kernel, weft_range range, int rows, int columns) {
    for (int i = 0; i < COUNT(left); i++) {
        left[i] = i * i % 101;
        right[i] = i * 7 % 53;
    }
    int count = rows * columns;
    struct guarded memory = guarded_create(count * sizeof(int), PAGE_AFTER);
    int *out = memory.data;
    assert_runs(kernel, range, rows, columns, WHOLE(left), WHOLE(right), weft_array(out, count));
    assert_each(i, count, out[i], dot(i / columns, i % columns, columns, left, right));
    guarded_free(memory);
}

TEST(rows_that_share_loads) {
    static const int SHAPES[][2] = {{1, 1}, {1, 130}, {3, 64}, {6, 65}, {37, 149}, {150, 17}};
    for (int s = 0; s < COUNT(SHAPES); s++) {
        for (int spare = 0; spare <= 5; spare += 5) {
            int rows = SHAPES[s][0], columns = SHAPES[s][1];
            check_product((weft_kernel)product, weft_range(columns + spare, rows + spare), rows,
                          columns);
            check_product((weft_kernel)product_along_y, weft_range(rows + spare, columns + spare),
                          rows, columns);
            check_product((weft_kernel)product_in_line, weft_range(rows * columns + spare), rows,
                          columns);
        }
    }
}

static void check_culprit(weft_kernel kernel, weft_range range, int x, int y) {
    enum { ROWS = 7, COLUMNS = 128 };
    int out[ROWS * COLUMNS - 1] = {0};
    assert_faults(kernel, range, ROWS, COLUMNS, WHOLE(left), WHOLE(right), WHOLE(out));
    struct fault_report report = reported_fault();
    assert_int_equal(report.item[0], x);
    assert_int_equal(report.item[1], y);
    assert_int_equal(report.index, COUNT(out));
}

TEST(a_fault_in_a_later_row_names_its_item) {
    check_culprit((weft_kernel)product, weft_range(128, 7), 127, 6);
    check_culprit((weft_kernel)product_along_y, weft_range(7, 128), 6, 127);
    check_culprit((weft_kernel)product_in_line, weft_range(7 * 128), 7 * 128 - 1, 0);
}

WEFT_KERNEL void transpose(int rows, int columns, const short *in, short *out) {
    int column = weft_global_id(0), row = weft_global_id(1);
    if (row < rows && column < columns)
        out[column * rows + row] = in[row * columns + column];
}

WEFT_KERNEL void transpose_in_line(int rows, int columns, const short *in, short *out) {
    int id = weft_global_id(0);
    if (in[id] % 7)
        out[id % columns * rows + id / columns] = in[id];
}

TEST(rows_in_turn_where_a_kernel_transposes) {
    static const int SHAPES[][2] = {{1, 40}, {33, 16}, {300, 21}, {70, 1}};
    for (int run = 0; run < 2 * COUNT(SHAPES); run++) {
        int rows = SHAPES[run / 2][0], columns = SHAPES[run / 2][1], count = rows * columns;
        struct guarded from = guarded_create(count * sizeof(short), PAGE_AFTER);
        struct guarded to = guarded_create(from.size, PAGE_AFTER);
        short *in = from.data, *out = to.data;
        for (int i = 0; i < count; i++)
            in[i] = (short)(i * 5);
        assert_runs(run % 2 ? transpose : transpose_in_line,
                    run % 2 ? weft_range(columns + 3, rows + 2) : weft_range(count), rows, columns,
                    weft_array(in, count), weft_array(out, count));
        for (int i = 0; i < count; i++)
            assert_int_equal(out[i % columns * rows + i / columns],
                             run % 2 || in[i] % 7 ? in[i] : 0);
        guarded_free(from);
        guarded_free(to);
    }
}

WEFT_KERNEL void number_along_z(int height, int depth, int *out) {
    int x = weft_global_id(0) + 2, y = weft_global_id(1), z = weft_global_id(2) - 5;
    out[(x * height + y) * depth + z] += x * 10000 + y * 100 + z;
}

TEST(lanes_along_z) {
    int out[3 * 5 * 70] = {0};
    assert_runs(number_along_z, weft_origin(weft_range(3, 5, 70), -2, 0, 5), 5, 70, WHOLE(out));
    for (int i = 0; i < COUNT(out); i++)
        assert_int_equal(out[i], i / 350 * 10000 + i / 70 % 5 * 100 + i % 70);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_divided_by_a_width),
        cmocka_unit_test(a_width_of_zero_is_a_fault),
        cmocka_unit_test(rows_that_share_loads),
        cmocka_unit_test(a_fault_in_a_later_row_names_its_item),
        cmocka_unit_test(rows_in_turn_where_a_kernel_transposes),
        cmocka_unit_test(lanes_along_z),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
