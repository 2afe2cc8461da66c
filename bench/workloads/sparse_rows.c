/* A sparse matrix, stored by rows of uneven length, times a vector. */
#include "../workload.h"

enum { LONGEST_ROW = 32 };

HELPER float row_product(int row, const int *starts, const int *columns, const float *values,
                         const float *vector) {
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * vector[columns[k]];
    return sum;
}

WEFT_KERNEL void sparse_rows(const int *starts, const int *columns, const float *values,
                             const float *vector, float *product) {
    int row = weft_global_id(0);
    product[row] = row_product(row, starts, columns, values, vector);
}

static int n, *starts, *columns;
static float *values, *vector, *product;

static void set_up(int size) {
    n = size;
    starts = random_ints(n + 1, LONGEST_ROW + 1);
    starts[0] = 0;
    for (int row = 0; row < n; row++)
        starts[row + 1] += starts[row];
    columns = random_ints(starts[n], n);
    values = random_floats(starts[n], -1, 1);
    vector = random_floats(n, -1, 1);
    product = new_float_output(n);
}

static void launch(void) {
    LAUNCH(sparse_rows, weft_range(n), DATA(starts), DATA(columns), DATA(values), DATA(vector),
           DATA(product));
}

static void loop(void) {
#pragma omp parallel for
    for (int row = 0; row < n; row++)
        product[row] = row_product(row, starts, columns, values, vector);
}

static struct cost cost(void) {
    return cost_of(n, 12 + 8.0 * starts[n] / n, 2.0 * starts[n] / n);
}

WORKLOAD(sparse_rows, .sizes = {1 << 12, 1 << 18, 1 << 21}, .tolerance = 1e-5)
