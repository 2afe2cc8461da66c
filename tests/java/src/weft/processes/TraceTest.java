package weft.processes;

import static org.junit.Assert.assertTrue;
import static weft.support.Checks.assertContains;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import weft.support.Checks.Counter;

/** WEFT_TRACE in a JVM. */
public class TraceTest {
    @Rule public final TemporaryFolder folder = new TemporaryFolder();

    static final class Program {
        public static void main(String[] args) {
            new Counter(4).execute(4);
            Runtime.getRuntime().halt(0);
        }
    }

    @Test
    public void aJvmThatHaltsLeavesAWholeTrace() throws Exception {
        Path root = folder.getRoot().toPath();
        Path file = root.resolve("trace.json");
        Jvm.run(Jvm.CURRENT, root, Map.of("WEFT_TRACE", file.toString(), "WEFT_FALLBACK", "error"),
                Program.class.getName());
        String trace = Files.readString(file);
        assertContains(trace, "\"cat\":\"compile\"", "\"cat\":\"launch\"", "Counter");
        assertTrue(trace, trace.startsWith("[\n{") && trace.endsWith("}\n]\n"));
    }
}
