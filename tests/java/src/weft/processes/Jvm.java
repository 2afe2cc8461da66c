package weft.processes;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import weft.support.Suite;

/** Starts a JVM with the tests' class path. */
final class Jvm {
    static final Path CURRENT = Path.of(System.getProperty("java.home"));

    private static final Pattern VERSION = Pattern.compile("JAVA_VERSION=\"(\\d+)");

    private Jvm() { }

    /** The homes of this JVM, and of every installed one that can run the tests. */
    static List<Path> installed() throws IOException {
        return installed(17);
    }

    /** Those of them whose version is at least this. */
    static List<Path> installed(int version) throws IOException {
        TreeSet<Path> homes = new TreeSet<>();
        if (Runtime.version().feature() >= version) {
            homes.add(CURRENT.toRealPath());
        }
        Path folder = Path.of("/usr/lib/jvm");
        try (Stream<Path> entries = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            for (Path home : entries.toList()) {
                Path release = home.resolve("release");
                Matcher found = VERSION.matcher(Files.exists(release) ? Files.readString(release) : "");
                if (found.find() && Integer.parseInt(found.group(1)) >= version) {
                    homes.add(home.toRealPath());
                }
            }
        }
        return List.copyOf(homes);
    }

    /** Returns all that it printed, once it has succeeded. */
    static String run(Path home, Path folder, Map<String, String> environment, String... arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(home.resolve("bin/java").toString(), "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED", "-Dweft.build=" + Suite.BUILD,
                "-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().remove("WEFT_FALLBACK");
        builder.environment().putAll(environment);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes());
        assertEquals(output, 0, process.waitFor());
        return output;
    }
}
