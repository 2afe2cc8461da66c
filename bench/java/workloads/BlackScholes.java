import java.util.stream.IntStream;

/** The prices of European call options: mostly math functions. */
final class BlackScholes extends Workload {
    final float[] spot, strike, years, price;
    float rate = 0.02f;
    float volatility = 0.3f;

    BlackScholes(Setting setting) {
        int n = setting.size(1 << 14, 1 << 21);
        spot = setting.randomFloats(n, 20, 80);
        strike = setting.randomFloats(n, 20, 80);
        years = setting.randomFloats(n, 0.25f, 10);
        price = new float[n];
        describe(setting.range(n), price, 1e-5);
    }

    float normalCdf(float x) {
        float t = 1 / (1 + 0.2316419f * abs(x));
        float high = 1.781477937f + t * (-1.821255978f + t * 1.330274429f);
        float series = t * (0.31938153f + t * (-0.356563782f + t * high));
        float tail = 0.39894228f * exp(-0.5f * x * x) * series;
        return x > 0 ? 1 - tail : tail;
    }

    float callPrice(int i) {
        float spread = volatility * sqrt(years[i]);
        float d1 = (log(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
        return spot[i] * normalCdf(d1) - strike[i] * exp(-rate * years[i]) * normalCdf(d1 - spread);
    }

    @Override public void run() {
        int i = getGlobalId();
        price[i] = callPrice(i);
    }

    @Override void streams() {
        IntStream.range(0, price.length).parallel().forEach(i -> price[i] = callPrice(i));
    }
}
