import com.aparapi.Kernel;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * A Spark job that counts the points nearest to each of some centres, as a round of k-means does. Each partition
 * gathers its records into one flat array and runs a kernel on it. The driver checks the counts against plain Java.
 */
public final class NearestCentres {
    private static final int DIMENSIONS = 8;
    private static final int CENTRES = 64;
    private static final int POINTS = 400_000;
    private static final int PARTITIONS = 8;

    private NearestCentres() { }

    private static float[] randomNumbers(long seed, int count) {
        SplittableRandom random = new SplittableRandom(seed);
        float[] numbers = new float[count];
        for (int i = 0; i < count; i++) {
            numbers[i] = (float) random.nextDouble();
        }
        return numbers;
    }

    private static float[] point(int number) {
        return randomNumbers(number, DIMENSIONS);
    }

    /** Coordinate d of point i is at d * count + i, so that neighbouring work items read neighbouring numbers. */
    private static int nearest(float[] centres, float[] points, int count, int i) {
        int best = 0;
        float least = Float.MAX_VALUE;
        for (int centre = 0; centre < CENTRES; centre++) {
            float distance = 0;
            for (int d = 0; d < DIMENSIONS; d++) {
                float gap = points[d * count + i] - centres[centre * DIMENSIONS + d];
                distance += gap * gap;
            }
            if (distance < least) {
                least = distance;
                best = centre;
            }
        }
        return best;
    }

    /** What a partition found, and where it ran. */
    private static final class Tally implements Serializable {
        private static final long serialVersionUID = 1;
        private final long[] counts = new long[CENTRES];
        private final long process = ProcessHandle.current().pid();
        private boolean wasCompiled;
    }

    /** Runs on an executor. The kernel is made there, so it need not be serializable. */
    private static Iterator<Tally> tally(float[] centres, Iterator<float[]> partition) {
        List<float[]> records = new ArrayList<>();
        partition.forEachRemaining(records::add);
        int count = records.size();
        float[] points = new float[DIMENSIONS * count];
        for (int i = 0; i < count; i++) {
            for (int d = 0; d < DIMENSIONS; d++) {
                points[d * count + i] = records.get(i)[d];
            }
        }

        int[] choices = new int[count];
        Kernel kernel = new Kernel() {
            @Override
            public void run() {
                choices[getGlobalId()] = nearest(centres, points, count, getGlobalId());
            }
        };
        Tally tally = new Tally();
        tally.wasCompiled = kernel.execute(count).isRunningCL();
        kernel.dispose();
        for (int choice : choices) {
            tally.counts[choice]++;
        }
        return List.of(tally).iterator();
    }

    private static void check(float[] centres, List<Tally> tallies) {
        long[] expected = new long[CENTRES];
        for (int number = 0; number < POINTS; number++) {
            expected[nearest(centres, point(number), 1, 0)]++;
        }
        long[] counts = new long[CENTRES];
        Set<Long> executors = new TreeSet<>();
        for (Tally tally : tallies) {
            if (!tally.wasCompiled || tally.process == ProcessHandle.current().pid()) {
                throw new AssertionError("a partition ran on Java threads, or in the driver's JVM");
            }
            Arrays.setAll(counts, centre -> counts[centre] + tally.counts[centre]);
            executors.add(tally.process);
        }
        if (!Arrays.equals(counts, expected)) {
            throw new AssertionError("the counts differ from plain Java's");
        }
        System.out.printf("%d partitions in %d executor JVMs give plain Java's counts%n", tallies.size(),
                executors.size());
    }

    public static void main(String[] args) {
        float[] centres = randomNumbers(-1, CENTRES * DIMENSIONS);
        List<Integer> numbers = IntStream.range(0, POINTS).boxed().collect(Collectors.toList());
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("Nearest centres"))) {
            check(centres, spark.parallelize(numbers, PARTITIONS)
                    .map(NearestCentres::point)
                    .mapPartitions(partition -> tally(centres, partition))
                    .collect());
        }
    }
}
