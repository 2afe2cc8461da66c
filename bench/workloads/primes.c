/* Each odd number's least factor, by trial division: a divergent loop on 32-bit values. */
#include "../workload.h"

HELPER int least_factor(int odd) {
    for (int divisor = 3; divisor * divisor <= odd; divisor += 2)
        if (odd % divisor == 0)
            return divisor;
    return odd;
}

WEFT_KERNEL void primes(int *factors) {
    int i = weft_global_id(0);
    factors[i] = least_factor(2 * i + 3);
}

static int n, *factors;

static void set_up(int size) {
    n = size;
    factors = new_int_output(n);
}

static void launch(void) {
    LAUNCH(primes, weft_range(n), DATA(factors));
}

static void loop(void) {
    int *out = factors, count = n;
#pragma omp parallel for simd schedule(dynamic, 256)
    for (int i = 0; i < count; i++)
        out[i] = least_factor(2 * i + 3);
}

static struct cost cost(void) {
    double trials = 0;
    for (int i = 0; i < n; i++)
        trials += fmin(factors[i], sqrt(2.0 * i + 3)) / 2;
    return cost_of(n, 4, 5 * trials / n);
}

WORKLOAD(primes, .sizes = {5000, 250000, 2500000}, .is_compute_bound = true, .is_uneven = true)
