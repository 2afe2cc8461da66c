/* A matrix product in which each group copies tiles of both matrices to its local memory, so that
 * a number is fetched once for a whole row or column of the group. */
#include <err.h>
#include <stdio.h>
#include <weft.h>

enum { N = 200, TILE = 16 };

WEFT_KERNEL void multiply(int n, const float a[n][n], const float b[n][n], float product[n][n]) {
    WEFT_LOCAL float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int column = weft_global_id(0), row = weft_global_id(1);
    int x = weft_local_id(0), y = weft_local_id(1);

    /* Items beyond the matrix's edge stay, since the whole group must reach each barrier. */
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = row < n && start + x < n ? a[row][start + x] : 0;
        b_tile[y][x] = start + y < n && column < n ? b[start + y][column] : 0;
        weft_barrier();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        weft_barrier();
    }
    if (row < n && column < n)
        product[row][column] = sum;
}

int main(void) {
    static float a[N][N], b[N][N], product[N][N];
    for (int row = 0; row < N; row++)
        for (int column = 0; column < N; column++) {
            a[row][column] = 1.0f / (1 + row + 2 * column);
            b[row][column] = row * column % 7 - 3;
        }

    int padded = (N + TILE - 1) / TILE * TILE;
    if (weft_run(multiply, weft_groups(weft_range(padded, padded), TILE, TILE), N, weft_array(a, N),
                 weft_array(b, N), weft_array(product, N)) != WEFT_OK)
        errx(1, "%s", weft_last_error());

    /* Weft keeps C's order of operations, so the check needs no tolerance. */
    for (int row = 0; row < N; row++)
        for (int column = 0; column < N; column++) {
            float sum = 0;
            for (int k = 0; k < N; k++)
                sum += a[row][k] * b[k][column];
            if (product[row][column] != sum)
                errx(1, "element (%d, %d) is wrong", row, column);
        }
    printf("The product of two %d by %d matrices is exact to the bit\n", N, N);
    return 0;
}
