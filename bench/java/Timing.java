/** Finds a task's best time. The JIT's warm-up is no fixed time: the runs go on until they have stopped improving. */
final class Timing {
    private static final double BATCH_SECONDS = 0.0005;
    private static final double IMPROVEMENT = 0.97;
    /** In units of the patience. */
    private static final int LONGEST = 5;

    private Timing() { }

    /**
     * In seconds, after a first run that the caller has made. Ends when the best time has stood for {@code patience}
     * seconds. Short runs are timed in batches, beside which reading the clock costs nothing.
     */
    static double bestTime(Runnable task, double patience) {
        double best = Double.MAX_VALUE, standing = Double.MAX_VALUE;
        double end = now() + patience, latestEnd = now() + LONGEST * patience;
        for (long batch = 1; now() < Math.min(end, latestEnd) || best == Double.MAX_VALUE;) {
            long start = System.nanoTime();
            for (long i = 0; i < batch; i++) {
                task.run();
            }
            double seconds = (System.nanoTime() - start) * 1e-9;
            if (seconds < BATCH_SECONDS) {
                batch *= 2;
                continue;
            }
            best = Math.min(best, seconds / batch);
            if (best < standing * IMPROVEMENT) {
                standing = best;
                end = now() + patience;
            }
        }
        return best;
    }

    private static double now() {
        return System.nanoTime() * 1e-9;
    }
}
