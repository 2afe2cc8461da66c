/* The smallest whole program: y = a * x + y. Run it with `weft run examples/saxpy.c`. */
#include <err.h>
#include <stdio.h>
#include <weft.h>

enum { N = 1000000 };

WEFT_KERNEL void saxpy(float a, const float *x, float *y) {
    int i = weft_global_id(0);
    y[i] += a * x[i];
}

int main(void) {
    static float x[N], y[N];
    for (int i = 0; i < N; i++) {
        x[i] = i;
        y[i] = 1;
    }

    if (weft_run(saxpy, weft_range(N), 2.0f, weft_array(x, N), weft_array(y, N)) != WEFT_OK)
        errx(1, "%s", weft_last_error());

    for (int i = 0; i < N; i++)
        if (y[i] != 2 * i + 1)
            errx(1, "y[%d] is wrong", i);
    printf("y[%d] = %.0f\n", N - 1, y[N - 1]);
    return 0;
}
