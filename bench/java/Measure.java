import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Times a Java twin as bench/measure.c times C. Usage: time WORKLOAD small|large EXPECTED_OUTPUT */
final class Measure {
    /** Longer than C's, since the JVM must also compile its side of an execute. */
    private static final double WARM_UP_SECONDS = 0.4;
    private static final double TIMING_SECONDS = 0.15;
    private static final double BATCH_SECONDS = 0.0005;
    private static final int LEAST_BATCHES = 3;
    private static final int MISSING = 127;

    private Measure() { }

    public static void main(String[] args) throws IOException {
        Workload workload = Workload.named(args[1], "large".equals(args[2]));
        if (workload == null) {
            System.exit(MISSING);
        }
        int count = Array.getLength(workload.output);
        Object saved = Array.newInstance(workload.output.getClass().getComponentType(), count);
        System.arraycopy(workload.output, 0, saved, 0, count);
        double seconds = bestTime(() -> workload.execute(workload.range));

        System.arraycopy(saved, 0, workload.output, 0, count);
        workload.execute(workload.range);
        check(workload, ByteBuffer.wrap(Files.readAllBytes(Path.of(args[3]))).order(ByteOrder.nativeOrder()));
        System.out.println("java " + seconds);
    }

    /** In seconds. Short runs are timed in batches, beside which reading the clock costs nothing. */
    static double bestTime(Runnable task) {
        task.run();
        long runs = 0;
        for (double end = now() + WARM_UP_SECONDS; now() < end; runs++) {
            task.run();
        }
        long batch = 1 + (long) (runs * BATCH_SECONDS / WARM_UP_SECONDS);

        double best = Double.MAX_VALUE;
        double end = now() + TIMING_SECONDS;
        for (int batches = 0; batches < LEAST_BATCHES || now() < end; batches++) {
            long start = System.nanoTime();
            for (long i = 0; i < batch; i++) {
                task.run();
            }
            best = Math.min(best, (System.nanoTime() - start) * 1e-9 / batch);
        }
        return best;
    }

    private static double now() {
        return System.nanoTime() * 1e-9;
    }

    private static void check(Workload workload, ByteBuffer file) {
        boolean isFloat = workload.output instanceof float[];
        double[] expected = IntStream.range(0, file.capacity() / 4)
                .mapToDouble(i -> isFloat ? (double) file.getFloat(4 * i) : file.getInt(4 * i)).toArray();
        if (expected.length != Array.getLength(workload.output)) {
            throw new AssertionError("the size is not the C twin's");
        }
        double largest = 0;
        for (double element : expected) {
            largest = Math.max(largest, Math.abs(element));
        }
        for (int i = 0; i < expected.length; i++) {
            double actual = isFloat ? (double) ((float[]) workload.output)[i] : ((int[]) workload.output)[i];
            if (!(Math.abs(actual - expected[i]) <= workload.tolerance * largest)) {
                throw new AssertionError("element " + i + " is " + actual + " instead of " + expected[i]);
            }
        }
    }
}
