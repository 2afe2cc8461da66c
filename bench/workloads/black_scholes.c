/* The prices of European call options: mostly math functions. */
#include "../workload.h"

#define RATE 0.02f
#define VOLATILITY 0.3f

HELPER float normal_cdf(float x) {
    return 0.5f * erfcf(-x * 0.70710678f);
}

HELPER float call_price(float spot, float strike, float years, float rate, float volatility) {
    float spread = volatility * sqrtf(years);
    float d1 = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
    return spot * normal_cdf(d1) - strike * expf(-rate * years) * normal_cdf(d1 - spread);
}

WEFT_KERNEL void black_scholes(float rate, float volatility, const float *spot, const float *strike,
                               const float *years, float *price) {
    int i = weft_global_id(0);
    price[i] = call_price(spot[i], strike[i], years[i], rate, volatility);
}

static int n;
static float *spot, *strike, *years, *price;

static void set_up(int size) {
    n = size;
    spot = random_floats(n, 20, 80);
    strike = random_floats(n, 20, 80);
    years = random_floats(n, 0.25f, 10);
    price = new_float_output(n);
}

static void launch(void) {
    LAUNCH(black_scholes, weft_range(n), RATE, VOLATILITY, DATA(spot), DATA(strike), DATA(years),
           DATA(price));
}

static void loop(void) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        price[i] = call_price(spot[i], strike[i], years[i], RATE, VOLATILITY);
}

WORKLOAD(black_scholes, "affine", 1 << 14, 1 << 21, 1 << 24, 1e-5, 0)
