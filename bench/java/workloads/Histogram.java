import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Counts into a few bins, by contended atomics. */
final class Histogram extends Workload {
    static final int BINS = 256;

    final int[] samples;
    final AtomicInteger[] counts = new AtomicInteger[BINS];

    Histogram(Setting setting) {
        int n = setting.size(1 << 16, 1 << 22);
        samples = setting.randomInts(n, BINS);
        Arrays.setAll(counts, bin -> new AtomicInteger());
        describe(setting.range(n), null, 0);
    }

    @Override public void run() {
        atomicInc(counts[samples[getGlobalId()]]);
    }

    /** Each thread has its own bins. */
    @Override void streams() {
        int threads = Runtime.getRuntime().availableProcessors();
        IntStream.range(0, threads).parallel().forEach(thread -> {
            int[] bins = new int[BINS];
            int end = samples.length * (thread + 1) / threads;
            for (int i = samples.length * thread / threads; i < end; i++) {
                bins[samples[i]]++;
            }
            for (int bin = 0; bin < BINS; bin++) {
                counts[bin].addAndGet(bins[bin]);
            }
        });
    }

    @Override Object snapshot() {
        return Arrays.stream(counts).mapToInt(AtomicInteger::get).toArray();
    }

    @Override void restore(Object snapshot) {
        for (int bin = 0; bin < BINS; bin++) {
            counts[bin].set(((int[]) snapshot)[bin]);
        }
    }
}
