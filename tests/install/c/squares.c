#include "squares.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <weft.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { COUNT = 1 << 18 };

WEFT_KERNEL void squares(const double *x, double *y) {
    int i = weft_global_id(0);
    y[i] = SCALE * floor(pow(x[i], 2) + 0.5) + OFFSET;
}

void print_squares(const char *who) {
    static double x[COUNT], y[COUNT];
    for (int i = 0; i < COUNT; i++) {
        x[i] = i % 10;
        y[i] = 0;
    }
    if (weft_run(squares, weft_range(COUNT), weft_array(x, COUNT), weft_array(y, COUNT)) != WEFT_OK)
        errx(1, "%s", weft_last_error());
    printf("%s: %g %g\n", who, y[2], y[COUNT - 1]);
    fflush(stdout);
}
