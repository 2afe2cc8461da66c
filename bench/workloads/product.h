/* What the matrix products share: c = a b, all n by n. */
#pragma once

#include "../workload.h"

static int n;
static float *a, *b, *c;

static void set_up(int size) {
    n = size;
    a = random_floats(n * n, -1, 1);
    b = random_floats(n * n, -1, 1);
    c = new_float_output(n * n);
}

/* With k outside j, the order in which a C compiler vectorizes it well. */
static void loop(void) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float *row = c + i * n;
        for (int j = 0; j < n; j++)
            row[j] = 0;
        for (int k = 0; k < n; k++) {
            float weight = a[i * n + k];
#pragma omp simd
            for (int j = 0; j < n; j++)
                row[j] += weight * b[k * n + j];
        }
    }
}

static struct cost cost(void) {
    return cost_of(n * n, 12, 2.0 * n);
}
