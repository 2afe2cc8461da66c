#include "part.isph"

#define TILE 16
#define EACH_ITEM for (uniform int y = 0; y < TILE; y++) foreach (x = 0 ... TILE)

export void tiled_product_part(PART, uniform int size, const uniform float left[],
                               const uniform float right[], uniform float product[]) {
    uniform float left_tile[TILE][TILE], right_tile[TILE][TILE], sums[TILE][TILE];
    for (uniform int top = first; top < end; top += TILE)
        for (uniform int side = 0; side < size; side += TILE) {
            EACH_ITEM
                sums[y][x] = 0;
            for (uniform int start = 0; start < size; start += TILE) {
                EACH_ITEM {
                    left_tile[y][x] = left[(top + y) * size + start + x];
                    right_tile[y][x] = right[(start + y) * size + side + x];
                }
                EACH_ITEM {
                    float sum = sums[y][x];
                    for (uniform int k = 0; k < TILE; k++)
                        sum += left_tile[y][k] * right_tile[k][x];
                    sums[y][x] = sum;
                }
            }
            EACH_ITEM
                product[(top + y) * size + side + x] = sums[y][x];
        }
}
