/* A matrix product through tiles in local memory, between barriers. */
#include "product.h"

enum { TILE = 16 };

WEFT_KERNEL void tiled_product(int size, const float *left, const float *right, float *product) {
    WEFT_LOCAL float left_tile[TILE][TILE], right_tile[TILE][TILE];
    int column = weft_global_id(0), row = weft_global_id(1);
    int x = weft_local_id(0), y = weft_local_id(1);
    float sum = 0;
    for (int start = 0; start < size; start += TILE) {
        left_tile[y][x] = left[row * size + start + x];
        right_tile[y][x] = right[(start + y) * size + column];
        weft_barrier();
        for (int k = 0; k < TILE; k++)
            sum += left_tile[y][k] * right_tile[k][x];
        weft_barrier();
    }
    product[row * size + column] = sum;
}

static void launch(void) {
    LAUNCH(tiled_product, weft_groups(weft_range(n, n), TILE, TILE), n, DATA(a), DATA(b), DATA(c));
}

WORKLOAD(tiled_product, .sizes = {128, 800, 2048}, .tolerance = 1e-5, .is_compute_bound = true)
