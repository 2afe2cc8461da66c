#include "part.isph"

static inline float normal_cdf(float x) {
    float t = 1 / (1 + 0.2316419f * abs(x));
    float high = 1.781477937f + t * (-1.821255978f + t * 1.330274429f);
    float series = t * (0.31938153f + t * (-0.356563782f + t * high));
    float tail = 0.39894228f * exp(-0.5f * x * x) * series;
    return x > 0 ? 1 - tail : tail;
}

export void black_scholes_part(PART, uniform float rate, uniform float volatility,
                               const uniform float spot[], const uniform float strike[],
                               const uniform float years[], uniform float price[]) {
    foreach (i = first ... end) {
        float spread = volatility * sqrt(years[i]);
        float drift = (rate + 0.5f * volatility * volatility) * years[i];
        float d1 = (log(spot[i] / strike[i]) + drift) / spread;
        price[i] = spot[i] * normal_cdf(d1) -
                   strike[i] * exp(-rate * years[i]) * normal_cdf(d1 - spread);
    }
}
