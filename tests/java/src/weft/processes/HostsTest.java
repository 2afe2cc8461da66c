package weft.processes;

import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;
import static weft.support.Checks.assertContains;

import com.aparapi.Kernel;
import com.aparapi.exception.AparapiJNIException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Kernels run on every collector and in awkward processes, and say so clearly when memory runs out. */
public class HostsTest {
    @Rule public final TemporaryFolder folder = new TemporaryFolder();

    /** Counts in rows, through a lambda, while another thread has the collector move them. */
    static final class Program {
        public static void main(String[] args) {
            int[][] rows = new int[50][100];
            IntUnaryOperator next = x -> x + 1;
            Kernel kernel = new Kernel() {
                @Override public void run() {
                    int[] row = rows[getGlobalId() / 100];
                    row[getGlobalId() % 100] = next.applyAsInt(row[getGlobalId() % 100]);
                }
            };
            kernel.execute(5000);
            Thread collector = new Thread(() -> {
                for (int i = 0; i < 3; i++) {
                    System.gc();
                }
            });
            collector.start();
            int passes = 1;
            for (; collector.isAlive(); passes += 1000) {
                kernel.execute(5000, 1000);
            }
            System.out.print(Arrays.stream(rows).flatMapToInt(Arrays::stream).distinct().sum() == passes);
        }
    }

    /** Its rows are all one array, so only the engine needs the 8 GiB. */
    static final class Greedy extends Kernel {
        @Scratch long[][] scratch = new long[1 << 15][];
        final int[] out = new int[1];

        @Override public void run() {
            out[0] = (int) ++scratch[0][0];
        }

        public static void main(String[] args) throws IOException, InterruptedException {
            Greedy kernel = new Greedy();
            long pages = Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[0]);
            new ProcessBuilder("prlimit", "--pid=" + ProcessHandle.current().pid(),
                    "--as=" + (4096 * pages + (4L << 30))).inheritIO().start().waitFor();
            Arrays.fill(kernel.scratch, new long[1 << 15]);
            try {
                kernel.execute(1);
            } catch (AparapiJNIException e) {
                System.out.println(e.getMessage());
            }
            kernel.scratch = new long[1][1];
            kernel.execute(1);
            System.out.println("then " + kernel.out[0]);
        }
    }

    /** Its rows are short, and so are copied, but take over half of the heap. */
    static final class Crowded extends Kernel {
        long[][] rows = new long[200_000][8];

        @Override public void run() {
            rows[getGlobalId()][0]++;
        }

        public static void main(String[] args) {
            Crowded kernel = new Crowded();
            try {
                kernel.execute(1);
            } catch (OutOfMemoryError e) {
                System.out.println(e.getMessage());
            }
            kernel.rows = Arrays.copyOf(kernel.rows, 10);
            kernel.execute(1);
            System.out.println("then " + kernel.rows[0][0]);
        }
    }

    private String run(Path home, Map<String, String> settings, String... arguments) throws Exception {
        Map<String, String> environment = new HashMap<>(Map.of("WEFT_DEVICE", "cpu", "WEFT_FALLBACK", "error"));
        environment.putAll(settings);
        return Jvm.run(home, folder.getRoot().toPath(), environment, arguments);
    }

    @Test
    public void everyCollectorMayMoveRows() throws Exception {
        for (Path home : Jvm.installed()) {
            for (String collector : List.of("Serial", "G1", "Z")) {
                assertEquals(home + " " + collector, "true",
                        run(home, Map.of(), "-Xmx64m", "-XX:+Use" + collector + "GC", Program.class.getName()));
            }
        }
    }

    /** Not even root can make a folder there. */
    @Test
    public void theHomeMayBeReadOnly() throws Exception {
        Map<String, String> home = Map.of("HOME", "/proc/self", "XDG_CACHE_HOME", "", "WEFT_CACHE_DIR", "");
        assertEquals("true", run(Jvm.CURRENT, home, "-Djava.io.tmpdir=" + folder.getRoot(), Program.class.getName()));
        assertEquals(0, folder.getRoot().list().length);
    }

    /** Preloading puts its symbols before those of every library. */
    @Test
    public void anotherLlvmMayBeLoaded() throws Exception {
        Path other;
        try (Stream<Path> files = Files.list(Path.of("/usr/lib/x86_64-linux-gnu"))) {
            other = files.filter(file -> file.getFileName().toString().startsWith("libLLVM")).sorted().findFirst()
                    .orElse(null);
        }
        assumeTrue(other != null);
        Map<String, String> settings = Map.of("LD_PRELOAD", other.toString(), "WEFT_CACHE_DIR", folder.getRoot() + "");
        assertEquals("true", run(Jvm.CURRENT, settings, Program.class.getName()));
    }

    @Test
    public void aLackOfNativeMemoryIsAnErrorThatTheKernelSurvives() throws Exception {
        assertContains(run(Jvm.CURRENT, Map.of(), Greedy.class.getName()), "out of memory on cpu",
                "8589934592 bytes", "then 1");
    }

    @Test
    public void soIsALackOfHeap() throws Exception {
        assertContains(run(Jvm.CURRENT, Map.of(), "-Xmx40m", Crowded.class.getName()), "no room in the Java heap",
                "then 1");
    }
}
