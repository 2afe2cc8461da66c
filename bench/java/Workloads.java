import com.aparapi.Range;

/** The kernels of bench/workloads, line for line. */
final class Workloads {
    private Workloads() { }

    static final class BlackScholes extends Workload {
        final float[] spot, strike, years, price;
        float rate = 0.02f;
        float volatility = 0.3f;

        BlackScholes(int n) {
            spot = randomFloats(n, 20, 80);
            strike = randomFloats(n, 20, 80);
            years = randomFloats(n, 0.25f, 10);
            price = new float[n];
            describe(Range.create(n), price, 1e-5);
        }

        float normalCdf(float x) {
            float t = 1 / (1 + 0.2316419f * abs(x));
            float high = 1.781477937f + t * (-1.821255978f + t * 1.330274429f);
            float series = t * (0.31938153f + t * (-0.356563782f + t * high));
            float tail = 0.39894228f * exp(-0.5f * x * x) * series;
            return x > 0 ? 1 - tail : tail;
        }

        @Override public void run() {
            int i = getGlobalId();
            float spread = volatility * sqrt(years[i]);
            float d1 = (log(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
            price[i] = spot[i] * normalCdf(d1) - strike[i] * exp(-rate * years[i]) * normalCdf(d1 - spread);
        }
    }

    static final class Gather extends Workload {
        final float[] table, found;
        final int[] places;

        Gather(int n) {
            table = randomFloats(n / 16, 0, 1);
            places = randomInts(n, n / 16);
            found = new float[n];
            describe(Range.create(n), found, 0);
        }

        @Override public void run() {
            int i = getGlobalId();
            found[i] = table[places[i]];
        }
    }

    static final class GroupSum extends Workload {
        static final int GROUP = 256;

        final int[] numbers, sums;
        @Local final int[] partial = new int[GROUP];

        GroupSum(int n) {
            numbers = randomInts(n, 1000);
            sums = new int[n / GROUP];
            describe(Range.create(n, GROUP), sums, 0);
        }

        @Override public void run() {
            int i = getLocalId();
            partial[i] = numbers[getGlobalId()];
            for (int stride = GROUP / 2; stride > 0; stride /= 2) {
                localBarrier();
                if (i < stride) {
                    partial[i] += partial[i + stride];
                }
            }
            if (i == 0) {
                sums[getGroupId()] = partial[0];
            }
        }
    }

    static final class Histogram extends Workload {
        final int[] samples;
        final int[] counts = new int[256];

        Histogram(int n) {
            samples = randomInts(n, counts.length);
            describe(Range.create(n), counts, 0);
        }

        @Override public void run() {
            atomicAdd(counts, samples[getGlobalId()], 1);
        }
    }

    static final class Mandelbrot extends Workload {
        final int width;
        final float pixel;
        final int[] image;
        int mostSteps = 256;

        Mandelbrot(int n) {
            width = n;
            pixel = 3.0f / n;
            image = new int[n * n];
            describe(Range.create2D(n, n), image, 0);
        }

        @Override public void run() {
            int x = getGlobalId(0), y = getGlobalId(1);
            float cReal = x * pixel - 2.0f, cImaginary = y * pixel - 1.5f;
            float real = 0, imaginary = 0;
            int steps = 0;
            while (steps < mostSteps && real * real + imaginary * imaginary <= 4.0f) {
                float nextReal = real * real - imaginary * imaginary + cReal;
                imaginary = 2.0f * real * imaginary + cImaginary;
                real = nextReal;
                steps++;
            }
            image[y * width + x] = steps;
        }
    }

    static class NaiveProduct extends Workload {
        final int size;
        final float[] left, right, product;

        NaiveProduct(int n) {
            size = n;
            left = randomFloats(n * n, -1, 1);
            right = randomFloats(n * n, -1, 1);
            product = new float[n * n];
            describe(Range.create2D(n, n), product, 1e-5);
        }

        @Override public void run() {
            int column = getGlobalId(0), row = getGlobalId(1);
            float sum = 0;
            for (int k = 0; k < size; k++) {
                sum += left[row * size + k] * right[k * size + column];
            }
            product[row * size + column] = sum;
        }
    }

    static final class TiledProduct extends NaiveProduct {
        static final int TILE = 16;

        @Local final float[] leftTile = new float[TILE * TILE], rightTile = new float[TILE * TILE];

        TiledProduct(int n) {
            super(n);
            range = Range.create2D(n, n, TILE, TILE);
        }

        @Override public void run() {
            int column = getGlobalId(0), row = getGlobalId(1);
            int x = getLocalId(0), y = getLocalId(1);
            float sum = 0;
            for (int start = 0; start < size; start += TILE) {
                leftTile[y * TILE + x] = left[row * size + start + x];
                rightTile[y * TILE + x] = right[(start + y) * size + column];
                localBarrier();
                for (int k = 0; k < TILE; k++) {
                    sum += leftTile[y * TILE + k] * rightTile[k * TILE + x];
                }
                localBarrier();
            }
            product[row * size + column] = sum;
        }
    }

    static final class NBody extends Workload {
        static final float SOFTENING = 0.01f;

        final int n;
        final float[] x, y, z, mass, acceleration;

        NBody(int size) {
            n = size;
            x = randomFloats(n, -1, 1);
            y = randomFloats(n, -1, 1);
            z = randomFloats(n, -1, 1);
            mass = randomFloats(n, 1, 2);
            acceleration = new float[3 * n];
            describe(Range.create(n), acceleration, 1e-4);
        }

        @Override public void run() {
            int i = getGlobalId();
            float ax = 0, ay = 0, az = 0;
            for (int j = 0; j < n; j++) {
                float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
                float inverse = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
                float pull = mass[j] * inverse * inverse * inverse;
                ax += dx * pull;
                ay += dy * pull;
                az += dz * pull;
            }
            acceleration[i] = ax;
            acceleration[n + i] = ay;
            acceleration[2 * n + i] = az;
        }
    }

    static final class Saxpy extends Workload {
        final float[] x, y;
        float a = 2.5f;

        Saxpy(int n) {
            x = randomFloats(n, -1, 1);
            y = new float[n];
            for (int i = 0; i < n; i++) {
                y[i] = i % 7;
            }
            describe(Range.create(n), y, 1e-6);
        }

        @Override public void run() {
            int i = getGlobalId();
            y[i] += a * x[i];
        }
    }

    static final class SparseRows extends Workload {
        static final int LONGEST_ROW = 32;

        final int[] starts, columns;
        final float[] values, vector, product;

        SparseRows(int n) {
            starts = randomInts(n + 1, LONGEST_ROW + 1);
            starts[0] = 0;
            for (int row = 0; row < n; row++) {
                starts[row + 1] += starts[row];
            }
            columns = randomInts(starts[n], n);
            values = randomFloats(starts[n], -1, 1);
            vector = randomFloats(n, -1, 1);
            product = new float[n];
            describe(Range.create(n), product, 1e-5);
        }

        @Override public void run() {
            int row = getGlobalId();
            float sum = 0;
            for (int k = starts[row]; k < starts[row + 1]; k++) {
                sum += values[k] * vector[columns[k]];
            }
            product[row] = sum;
        }
    }

    static final class Stencil extends Workload {
        final int width, height;
        final float[] in, out;

        Stencil(int n) {
            width = n;
            height = n;
            in = randomFloats(n * n, 0, 1);
            out = new float[n * n];
            describe(Range.create2D(n, n), out, 1e-6);
        }

        @Override public void run() {
            int x = getGlobalId(0), y = getGlobalId(1);
            if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
                return;
            }
            int i = y * width + x;
            out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
        }
    }

    static final class TinyLaunch extends Workload {
        final int[] numbers;

        TinyLaunch(int n) {
            numbers = new int[n];
            describe(Range.create(n), numbers, 0);
        }

        @Override public void run() {
            int i = getGlobalId();
            numbers[i] = i;
        }
    }
}
