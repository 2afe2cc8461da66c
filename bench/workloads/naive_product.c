/* A matrix product, with one dot product for each item. */
#include "product.h"

WEFT_KERNEL void naive_product(int size, const float *left, const float *right, float *product) {
    int column = weft_global_id(0), row = weft_global_id(1);
    float sum = 0;
    for (int k = 0; k < size; k++)
        sum += left[row * size + k] * right[k * size + column];
    product[row * size + column] = sum;
}

static void launch(void) {
    LAUNCH(naive_product, weft_range(n, n), n, DATA(a), DATA(b), DATA(c));
}

WORKLOAD(naive_product, .sizes = {128, 800, 2048}, .tolerance = 1e-5, .is_compute_bound = true)
