#include "part.isph"

static inline int least_factor(int odd) {
    for (uniform int divisor = 3; divisor * divisor <= odd; divisor += 2)
        if (odd % divisor == 0)
            return divisor;
    return odd;
}

export void primes_part(PART, uniform int factors[]) {
    foreach (i = first ... end)
        factors[i] = least_factor(2 * i + 3);
}
