#include "part.isph"

export void naive_product_part(PART, uniform int size, const uniform float left[],
                               const uniform float right[], uniform float product[]) {
    for (uniform int row = first; row < end; row++)
        foreach (column = 0 ... size) {
            float sum = 0;
            for (uniform int k = 0; k < size; k++)
                sum += left[row * size + k] * right[k * size + column];
            product[row * size + column] = sum;
        }
}
