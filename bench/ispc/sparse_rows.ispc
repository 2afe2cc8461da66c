#include "part.isph"

export void sparse_rows_part(PART, const uniform int starts[], const uniform int columns[],
                             const uniform float values[], const uniform float vector[],
                             uniform float product[]) {
    foreach (row = first ... end) {
        float sum = 0;
        int row_end = starts[row + 1];
        for (int k = starts[row]; k < row_end; k++)
            sum += values[k] * vector[columns[k]];
        product[row] = sum;
    }
}
