import com.aparapi.Kernel;
import com.aparapi.internal.engine.Engine;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** What an execute costs beyond the kernel's own work. Given a label, it times only the JVM's first execute. */
final class Overheads {
    private static final int ITEMS = 16;
    private static final int ATOMICS = 2_000_000;

    private Overheads() { }

    private static final class Tiny extends Kernel {
        final int[] counts = new int[ITEMS];

        @Override public void run() { counts[getGlobalId()]++; }
    }

    /** Its store to a field keeps bytecode from standing in. */
    private static final class TinyCompiled extends Kernel {
        final int[] counts = new int[ITEMS];
        int id;

        @Override public void run() {
            id = getGlobalId();
            counts[id]++;
        }
    }

    private static final class Atomics extends Kernel {
        final AtomicInteger[] cells = new AtomicInteger[ATOMICS];

        Atomics() { Arrays.setAll(cells, i -> new AtomicInteger()); }

        @Override public void run() { atomicInc(cells[getGlobalId()]); }
    }

    private static final class ScratchAtomics extends Kernel {
        @Scratch final AtomicInteger[] cells = new AtomicInteger[ATOMICS];

        @Override public void run() { atomicInc(cells[getGlobalId()]); }
    }

    public static void main(String[] args) {
        long start = System.nanoTime();
        Tiny tiny = new Tiny();
        tiny.execute(ITEMS);
        double first = (System.nanoTime() - start) * 1e-9;
        require(tiny.counts[ITEMS - 1] == 1, "the tiny kernel's result is wrong");
        if (args.length > 0) {
            print(args[0], first);
            return;
        }

        Kernel compiled = new TinyCompiled();
        time("warm execute of " + ITEMS + " items", () -> compiled.execute(ITEMS));
        time("the same where bytecode may stand in", () -> tiny.execute(ITEMS));
        long compilations = Engine.compilations();
        time("new instance, execute and dispose", () -> new Tiny().execute(ITEMS).dispose());
        require(Engine.compilations() == compilations, "a new instance was compiled");

        Kernel scratch = new ScratchAtomics();
        time("2,000,000 AtomicIntegers, @Scratch", () -> scratch.execute(ITEMS));
        Atomics explicit = new Atomics();
        explicit.setExplicit(true);
        time("2,000,000 AtomicIntegers, explicit", () -> explicit.execute(ITEMS));
        explicit.get(explicit.cells, ITEMS);
        require(explicit.cells[ITEMS - 1].get() > 1, "the atomics' result is wrong");
        Kernel implicit = new Atomics();
        time("2,000,000 AtomicIntegers, implicit", () -> implicit.execute(ITEMS));
    }

    private static void time(String what, Runnable task) {
        task.run();
        print(what, Timing.bestTime(task, Peer.JAVA.patience()));
    }

    private static void print(String what, double seconds) {
        boolean isShort = seconds < 1e-3;
        System.out.printf("  %-44s %8.2f %s%n", what, seconds * (isShort ? 1e6 : 1e3), isShort ? "us" : "ms");
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new AssertionError(problem);
        }
    }
}
