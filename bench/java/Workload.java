import com.aparapi.Kernel;
import com.aparapi.Range;
import java.lang.reflect.Array;
import java.util.stream.IntStream;

/**
 * The twin of a file in bench/workloads, with the same inputs in the same order: a kernel that both Weft and Aparapi
 * take, and the same computation in parallel streams. A twin's constructor takes its {@link Setting}.
 */
abstract class Workload extends Kernel {
    private static final int BLOCK = 4096;

    Range range;
    /** A flat array, or null in a twin that overrides {@link #snapshot} and {@link #restore}. */
    Object output;
    /** Of an output element, as a share of the largest one. */
    double tolerance;
    /** The share of elements that Aparapi's fused multiply-adds may spoil. */
    double outliers;
    boolean isRefused;

    /** A loop over some of the items. */
    interface Block {
        void run(int start, int end);
    }

    /** Takes a C file's name, and gives null if it has no twin. */
    static Workload named(String name, Setting setting) throws ReflectiveOperationException {
        StringBuilder twin = new StringBuilder();
        for (String word : name.split("_")) {
            twin.append(Character.toUpperCase(word.charAt(0))).append(word.substring(1));
        }
        try {
            return (Workload) Class.forName(twin.toString()).getDeclaredConstructor(Setting.class).newInstance(setting);
        } catch (ClassNotFoundException e) {
            return null;
        }
    }

    final void describe(Range newRange, Object newOutput, double newTolerance) {
        range = newRange;
        output = newOutput;
        tolerance = newTolerance;
    }

    /** Runs the kernel, until its result is on the host. */
    void launch() {
        execute(range);
    }

    abstract void streams();

    /** A copy of the output, for {@link #restore}. */
    Object snapshot() {
        int count = Array.getLength(output);
        Object copy = Array.newInstance(output.getClass().getComponentType(), count);
        System.arraycopy(output, 0, copy, 0, count);
        return copy;
    }

    void restore(Object snapshot) {
        System.arraycopy(snapshot, 0, output, 0, Array.getLength(output));
    }

    /** For light items: the JIT vectorizes a plain loop, but not a stream's. */
    static void inBlocks(int count, Block block) {
        IntStream.range(0, (count + BLOCK - 1) / BLOCK).parallel()
                .forEach(b -> block.run(b * BLOCK, Math.min(count, (b + 1) * BLOCK)));
    }

    @Override public boolean hasFallbackAlgorithm() {
        return true;
    }

    /** Aparapi comes here when its device will not take the kernel. */
    @Override public void executeFallbackAlgorithm(Range refused, int pass) {
        isRefused = true;
    }
}
