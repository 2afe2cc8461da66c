package weft.processes;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import weft.support.Suite;

/** Starts a JVM with the tests' class path. */
final class Jvm {
    static final Path CURRENT = Path.of(System.getProperty("java.home"));

    private Jvm() { }

    /** The homes of this JVM, and of every installed one that can run the tests. */
    static List<Path> installed() throws IOException {
        TreeSet<Path> homes = new TreeSet<>(List.of(CURRENT.toRealPath()));
        Path folder = Path.of("/usr/lib/jvm");
        try (Stream<Path> entries = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            for (Path home : entries.toList()) {
                Path release = home.resolve("release");
                if (Files.exists(release) && Files.readString(release)
                        .matches("(?s).*JAVA_VERSION=\"(1[7-9]|[2-9]\\d).*")) {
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
