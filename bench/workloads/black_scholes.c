/* The prices of European call options: mostly math functions. */
#include "../workload.h"

#define RATE 0.02f
#define VOLATILITY 0.3f

/* Abramowitz and Stegun's 26.2.17, since the Java twin has no erfc. */
HELPER float normal_cdf(float x) {
    float t = 1 / (1 + 0.2316419f * fabsf(x));
    float high = 1.781477937f + t * (-1.821255978f + t * 1.330274429f);
    float series = t * (0.31938153f + t * (-0.356563782f + t * high));
    float tail = 0.39894228f * expf(-0.5f * x * x) * series;
    return x > 0 ? 1 - tail : tail;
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

static struct cost cost(void) {
    return cost_of(n, 16, 51 + 4 * MATH_CALL);
}

WORKLOAD(black_scholes, .sizes = {1 << 14, 1 << 21, 1 << 24}, .tolerance = 1e-5,
         .is_compute_bound = true)
