import java.util.stream.IntStream;

/** Each odd number's least factor, by trial division: a divergent loop on 32-bit values. */
final class Primes extends Workload {
    final int[] factors;

    Primes(Setting setting) {
        factors = new int[setting.size(5000, 250000)];
        describe(setting.range(factors.length), factors, 0);
    }

    static int leastFactor(int odd) {
        for (int divisor = 3; divisor * divisor <= odd; divisor += 2) {
            if (odd % divisor == 0) {
                return divisor;
            }
        }
        return odd;
    }

    @Override public void run() {
        int i = getGlobalId();
        factors[i] = leastFactor(2 * i + 3);
    }

    @Override void streams() {
        IntStream.range(0, factors.length).parallel().forEach(i -> factors[i] = leastFactor(2 * i + 3));
    }
}
