import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.stream.IntStream;

/**
 * A sum of squares. One entry point maps into a scratch array, which never leaves the device. A second reduces it in
 * passes, each of which starts when the one before has finished.
 */
public final class MapReduce extends Kernel {
    private static final int N = 100_000;
    private static final int PASSES = 17; // N <= 2^PASSES

    private final int[] numbers = IntStream.rangeClosed(1, N).toArray();
    @Scratch private final long[] terms = new long[N];
    private final long[] sum = new long[1];

    @Override
    public void run() {
        int i = getGlobalId();
        terms[i] = (long) numbers[i] * numbers[i];
    }

    /** Each pass adds the upper half of what is left to the lower half. */
    public void addHalves() {
        int i = getGlobalId();
        int half = 1 << (PASSES - 1 - getPassId());
        if (i < half && i + half < N) {
            terms[i] += terms[i + half];
        }
        if (i == 0) {
            sum[0] = terms[0];
        }
    }

    public static void main(String[] args) {
        MapReduce kernel = new MapReduce();
        kernel.execute(N).execute("addHalves", Range.create(N / 2), PASSES);
        kernel.dispose();
        if (kernel.sum[0] != (long) N * (N + 1) * (2 * N + 1) / 6) {
            throw new AssertionError("the sum is wrong");
        }
        System.out.println("The first " + N + " squares add up to " + kernel.sum[0]);
    }
}
