package weft.processes;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static weft.support.Checks.assertContains;
import static weft.support.Checks.assumeOpenCL;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import weft.support.Checks.Counter;

/** What an OpenCL driver may do to a JVM, and the property that prints OpenCL C. */
public class OpenCLTest {
    @Rule public final TemporaryFolder folder = new TemporaryFolder();

    /** The JVM needs its own signal handlers for all three of these exceptions. */
    static final class Program {
        private static int zero;
        private static int[] nothing;

        public static void main(String[] args) throws IOException {
            String before = caughtSignals();
            Thread divider = new Thread(Program::keepDividing);
            divider.setDaemon(true);
            divider.start();
            for (int items : new int[] {3, 100_000}) {
                Counter kernel = new Counter(items);
                kernel.execute(items);
                System.out.println("counted " + (Arrays.stream(kernel.counts).sum() == items));
                provoke(() -> zero = 5 / zero);
                provoke(() -> zero = nothing.length);
                provoke(Program::recurse);
            }
            System.out.println("same signals " + before.equals(caughtSignals()));
            System.out.println("loader " + Files.readString(Path.of("/proc/self/maps")).contains("libOpenCL"));
        }

        /** The ordinary ones, as a mask. The C library takes some of the rest for itself. */
        private static String caughtSignals() throws IOException {
            return Files.readString(Path.of("/proc/self/status")).replaceFirst("(?s).*SigCgt:\\s*\\w{8}(\\w+).*", "$1");
        }

        /** All the while that the driver starts and compiles. */
        private static void keepDividing() {
            while (true) {
                try {
                    System.out.println("5 / 0 is " + 5 / zero);
                } catch (ArithmeticException e) {
                    LockSupport.parkNanos(200_000);
                }
            }
        }

        private static void recurse() {
            recurse();
        }

        private static void provoke(Runnable action) {
            try {
                action.run();
            } catch (ArithmeticException | NullPointerException | StackOverflowError e) {
                System.out.println("caught " + e.getClass().getSimpleName());
            }
        }
    }

    /** With its own SIGFPE handler off, PoCL installs the others only once it builds a kernel. */
    @Test
    public void theJvmKeepsItsSignalHandlers() throws Exception {
        assumeOpenCL();
        for (String installsEarly : new String[] {"1", "0"}) {
            String output = run(Map.of("WEFT_DEVICE", "opencl", "POCL_SIGFPE_HANDLER", installsEarly), "-Xcheck:jni");
            assertEquals(output, 2, output.lines().filter("counted true"::equals).count());
            assertEquals(output, 6, output.lines().filter(line -> line.startsWith("caught ")).count());
            assertContains(output, "same signals true", "loader true");
            assertFalse(output, output.matches("(?s).*(5 / 0|handler modified|kernel void).*"));
        }
    }

    @Test
    public void theSourceIsShownOnceAndNeedsNoDriver() throws Exception {
        String output = run(Map.of("WEFT_DEVICE", "cpu"), "-Dcom.aparapi.enableShowGeneratedOpenCL=true");
        assertEquals(output, 1, output.lines().filter(line -> line.startsWith("kernel void")).count());
        assertContains(output, "get_global_id(0)", "counted true", "loader false");
    }

    private String run(Map<String, String> environment, String option) throws IOException, InterruptedException {
        return Jvm.run(Jvm.CURRENT, folder.getRoot().toPath(), environment, option, Program.class.getName());
    }
}
