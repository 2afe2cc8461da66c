import com.aparapi.Kernel;
import com.aparapi.Range;

/** The twin of a file in bench/workloads, with the same inputs in the same order. */
abstract class Workload extends Kernel {
    /** The state of C's drand48, which is never seeded. */
    private static long random;

    Range range;
    /** An int[] or a float[]. */
    Object output;
    /** Of an output element, as a share of the largest one. */
    double tolerance;

    /** Takes the place of a C file's WORKLOAD line. */
    static Workload named(String name, boolean isLarge) {
        switch (name) {
            case "black_scholes": return new Workloads.BlackScholes(isLarge ? 1 << 21 : 1 << 14);
            case "gather": return new Workloads.Gather(isLarge ? 1 << 23 : 1 << 16);
            case "group_sum": return new Workloads.GroupSum(isLarge ? 1 << 23 : 1 << 16);
            case "histogram": return new Workloads.Histogram(isLarge ? 1 << 22 : 1 << 16);
            case "mandelbrot": return new Workloads.Mandelbrot(isLarge ? 1024 : 256);
            case "naive_product": return new Workloads.NaiveProduct(isLarge ? 800 : 128);
            case "nbody": return new Workloads.NBody(isLarge ? 8192 : 1024);
            case "saxpy": return new Workloads.Saxpy(isLarge ? 1 << 24 : 1 << 16);
            case "sparse_rows": return new Workloads.SparseRows(isLarge ? 1 << 18 : 1 << 12);
            case "stencil": return new Workloads.Stencil(isLarge ? 4096 : 256);
            case "tiled_product": return new Workloads.TiledProduct(isLarge ? 800 : 128);
            case "tiny_launch": return new Workloads.TinyLaunch(isLarge ? 1024 : 256);
            default: return null;
        }
    }

    final void describe(Range newRange, Object newOutput, double newTolerance) {
        range = newRange;
        output = newOutput;
        tolerance = newTolerance;
    }

    static float[] randomFloats(int count, float low, float high) {
        float[] numbers = new float[count];
        for (int i = 0; i < count; i++) {
            numbers[i] = low + (float) (next48() * 0x1p-48) * (high - low);
        }
        return numbers;
    }

    static int[] randomInts(int count, int limit) {
        int[] numbers = new int[count];
        for (int i = 0; i < count; i++) {
            numbers[i] = (int) (next48() >>> 17) % limit;
        }
        return numbers;
    }

    private static long next48() {
        random = random * 0x5DEECE66DL + 11 & (1L << 48) - 1;
        return random;
    }
}
