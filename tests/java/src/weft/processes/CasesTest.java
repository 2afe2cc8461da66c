package weft.processes;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static weft.support.Checks.assertContains;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import weft.support.Suite;

/** The programs in tests/java/cases, with and without debug information, on each JDK. */
@RunWith(Parameterized.class)
public class CasesTest {
    private static final String REFUSED = "LibraryCallPrimeRange";
    private static final List<String> BUILDS = List.of("cases-debug", "cases-bare");

    @Parameterized.Parameter public Path jdk;

    /** Runs both builds of the named programs in one JVM. */
    static final class Programs {
        public static void main(String[] names) throws IOException, ReflectiveOperationException {
            for (String build : BUILDS) {
                try (URLClassLoader loader = new URLClassLoader(new URL[] {Suite.LIB.resolve(build).toUri().toURL()})) {
                    for (String name : names) {
                        System.out.print(name + " ");
                        loader.loadClass(name).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
                    }
                }
            }
        }
    }

    @Parameterized.Parameters(name = "{0}")
    public static List<Path> jdks() throws IOException {
        return Jvm.installed();
    }

    @Test
    public void runCompiled() throws Exception {
        assertAllRunCompiled("-ea");
    }

    @Test
    public void runCompiledWithJniChecked() throws Exception {
        assertAllRunCompiled("-Xcheck:jni");
    }

    @Test
    public void libraryCallsRunAsJavaAfterOneWarning() throws Exception {
        String output = Jvm.run(jdk, Suite.BUILD, Map.of(), "-Xcheck:jni", Programs.class.getName(), REFUSED);
        assertEquals(output, BUILDS.size(), output.lines().filter(line -> line.endsWith("ok")).count());
        assertEquals(output, 1, output.lines().filter(line -> line.contains("WARNING")).count());
        assertContains(output, REFUSED + "$K.run", "13", "BigInteger");
    }

    /** Any other output, such as a warning of the JNI checker, fails. */
    private void assertAllRunCompiled(String option) throws IOException, InterruptedException {
        List<String> names = new ArrayList<>(Suite.classesIn(Suite.LIB.resolve(BUILDS.get(0))));
        assertTrue(names.remove(REFUSED));
        List<String> arguments = new ArrayList<>(List.of(option, Programs.class.getName()));
        arguments.addAll(names);
        String output = Jvm.run(jdk, Suite.BUILD, Map.of("WEFT_FALLBACK", "error"), arguments.toArray(new String[0]));
        assertEquals((String.join(" ok\n", names) + " ok\n").repeat(BUILDS.size()), output);
    }
}
