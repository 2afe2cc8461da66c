package weft.processes;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static weft.support.Checks.assertContains;

import com.aparapi.Kernel;
import com.aparapi.ProfileInfo;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import weft.support.Checks.Counter;
import weft.support.Suite;

/** What is read once for each process: system properties, the environment and the native library. */
public class SettingsTest {
    private static final String COUNTED = "[2, 2, 2]";

    @Rule public final TemporaryFolder folder = new TemporaryFolder();

    /** Runs two kernel classes, and says where they ran. It returns from main, so pool threads must not keep it. */
    static final class Program {
        public static void main(String[] args) {
            for (Counter kernel : List.of(new Counter(3), new Counter(3) { })) {
                try {
                    kernel.setExplicit(true);
                    kernel.execute(3, 2).get(kernel.counts);
                    System.out.println(Arrays.toString(kernel.counts) + " " + kernel.getExecutionMode());
                    describe(kernel);
                } catch (RuntimeException e) {
                    System.out.println(e);
                }
            }
        }

        private static void describe(Kernel kernel) {
            System.out.println("on " + kernel.getTargetDevice().getType());
            for (ProfileInfo step : kernel.isRunningCL() ? kernel.getProfileInfo() : List.<ProfileInfo>of()) {
                System.out.print(step.getType() + step.getLabel() + (step.getEnd() > step.getStart()));
            }
        }
    }

    @Test
    public void executionModeTakesAnyCaseAndSkipsMistakes() throws Exception {
        String output = run(Map.of(), "-Dcom.aparapi.executionMode=gup, jtp,SEQ");
        assertContains(output, COUNTED + " JTP", "on JTP", "\"gup\"");
    }

    @Test
    public void weftDeviceOverridesTheMode() throws Exception {
        assertContains(run(Map.of("WEFT_DEVICE", "cpu"), "-Dcom.aparapi.executionMode=GPU"), COUNTED + " CPU",
                "on CPU");
    }

    @Test
    public void b23WithoutWeftDeviceTheEngineOrTheModeChooses() throws Exception {
        Map<String, String> open = Map.of("WEFT_DEVICE", "", "WEFT_FALLBACK", "error");
        assertContains(run(open), COUNTED + " AUTO", "PU\n");
        String best = OpenCLDevice.listDevices(Device.TYPE.GPU).isEmpty() ? "CPU" : "GPU";
        assertContains(run(open, "-Dcom.aparapi.executionMode=GPU"), COUNTED + " " + best, "on " + best);
        assertContains(run(open, "-Dcom.aparapi.executionMode=CPU"), COUNTED + " CPU", "on CPU");
    }

    @Test
    public void anUnknownDeviceIsAnError() throws Exception {
        String output = run(Map.of("WEFT_DEVICE", "abacus"));
        assertContains(output, "AparapiJNIException", "abacus");
        assertFalse(output, output.contains(COUNTED));
    }

    @Test
    public void aPlainProgramLoadsNeitherLoggingNorLambdas() throws Exception {
        String output = run(Map.of("WEFT_DEVICE", "cpu"), "-verbose:class");
        String untilFirstResult = output.substring(0, output.indexOf("KernelDeviceProfile$ThreadRuns"));
        assertFalse(untilFirstResult.contains("java.util.logging"));
        assertFalse(untilFirstResult.lines().anyMatch(line -> line.contains("aparapi") && line.contains("$$Lambda")));
    }

    @Test
    public void withoutANativeLibraryJavaThreadsRunAfterOneWarning() throws Exception {
        String output = run(Map.of(), "-Dos.name=Plan 9");
        assertEquals(output, 2, output.lines().filter((COUNTED + " AUTO")::equals).count());
        assertEquals(output, 1, output.lines().filter(line -> line.contains("WARNING")).count());
        assertContains(output, "on JTP");
        assertFalse(run(Map.of(), "-Dos.name=Plan 9", "-Dcom.aparapi.logLevel=severe").contains("WARNING"));
        assertContains(run(Map.of("WEFT_FALLBACK", "error"), "-Dos.name=Plan 9"), "IllegalStateException");
    }

    @Test
    public void theJarHoldsTheLibrary() throws IOException {
        try (FileSystem jar = FileSystems.newFileSystem(Suite.BUILD.resolve("weft.jar"))) {
            byte[] kernel = Files.readAllBytes(jar.getPath("com/aparapi/Kernel.class"));
            assertEquals("the class-file version of Java 11", 55, kernel[7]);
            assertTrue(Files.exists(jar.getPath("com/aparapi/internal/engine/linux-amd64/libweft_jni.so")));
        }
    }

    @Test
    public void profilingPropertiesPrintAndWrite() throws Exception {
        String output = run(Map.of(), "-Dcom.aparapi.enableProfiling=true", "-Dcom.aparapi.enableProfilingCSV=true",
                "-Dcom.aparapi.enableExecutionModeReporting=true", "-Dcom.aparapi.dumpProfileOnExecution=true",
                "-Dcom.aparapi.dumpProfilesOnExit=true", "-Dcom.aparapi.dumpFlags=true");
        assertContains(output, "Xexec()trueXexec()true", "Counter ran on ", "OPENCL_COMPILED", "Mean milliseconds",
                "com.aparapi.dumpProfilesOnExit=true");
        File[] files = folder.getRoot().listFiles((parent, name) -> name.endsWith(".csv"));
        assertEquals(1, files.length);
        assertEquals("a header and two runs", 3, Files.readAllLines(files[0].toPath()).size());
    }

    private String run(Map<String, String> environment, String... options) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.add(Program.class.getName());
        Path here = folder.getRoot().toPath();
        return Jvm.run(Jvm.CURRENT, here, environment, arguments.toArray(new String[0]));
    }
}
