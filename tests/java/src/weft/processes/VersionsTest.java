package weft.processes;

import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeFalse;
import static org.junit.Assume.assumeTrue;
import static weft.support.Checks.assertContains;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Bytecode that is older or newer than the tests' own. A JDK runs each program from its source. */
public class VersionsTest {
    /** Java 8 reaches private members through bridge methods, and joins strings with a StringBuilder. */
    private static final String BRIDGES = """
            public class Bridges {
                private static int offset = 100;
                private final int[] out = new int[3];
                private int calls;

                private int twice(int x) { return 2 * x; }

                private class Filler extends com.aparapi.Kernel {
                    private int own(int i) { return twice(i) + offset; }

                    @Override public void run() {
                        int i = getGlobalId();
                        if (i == 3) {
                            throw new IllegalStateException("item " + i + " of " + getGlobalSize());
                        }
                        out[i] = own(i) + (i == 1 ? ++calls : 0);
                    }
                }

                public static void main(String[] arguments) {
                    Bridges outer = new Bridges();
                    Filler kernel = outer.new Filler();
                    kernel.execute(3);
                    System.out.print(java.util.Arrays.toString(outer.out) + " " + outer.calls);
                    try {
                        kernel.execute(4);
                    } catch (RuntimeException e) {
                        System.out.print(" " + e.getCause().getMessage());
                    }
                }
            }
            """;

    private static final String PATTERNS = """
            public class Patterns extends com.aparapi.Kernel {
                sealed interface Shape { }
                record Disc(int radius) implements Shape { }
                record Tile(int side, Disc hole) implements Shape { }
                enum Mark implements Shape { DOT, DASH, GAP }

                final Shape[] shapes = {new Disc(1), new Disc(20), new Tile(3, new Disc(4)), new Tile(5, null), null,
                    Mark.DOT, Mark.DASH, Mark.GAP};
                final int[] out = new int[shapes.length];

                @Override public void run() {
                    int i = getGlobalId();
                    out[i] = switch (shapes[i]) {
                        case Disc disc when disc.radius() > 9 -> -disc.radius();
                        case Disc(int radius) -> radius;
                        case Tile(int side, Disc(int radius)) -> 10 * side + radius;
                        case Tile tile -> tile.side();
                        case null -> (int) Math.clamp((long) i, -i * 9L, i - 4L);
                        case Mark.GAP -> 400;
                        case Mark mark -> switch (mark) {
                            case DASH -> 100;
                            case Mark other when i == 5 -> 200;
                            default -> 300;
                        };
                    };
                }

                public static void main(String[] arguments) {
                    Patterns kernel = new Patterns();
                    kernel.execute(kernel.out.length);
                    System.out.print(java.util.Arrays.toString(kernel.out));
                }
            }
            """;

    @Rule public final TemporaryFolder folder = new TemporaryFolder();

    private static List<Path> jdks(int version) throws IOException {
        List<Path> jdks =
                Jvm.installed(version).stream().filter(home -> Files.exists(home.resolve("bin/javac"))).toList();
        assumeFalse("no JDK " + version + " or later", jdks.isEmpty());
        return jdks;
    }

    private String run(Path jdk, String release, String program) throws IOException, InterruptedException {
        Path source = Files.writeString(folder.getRoot().toPath().resolve("Program.java"), program);
        return Jvm.run(jdk, source.getParent(), Map.of("WEFT_FALLBACK", "error"), "--source", release, "" + source);
    }

    @Test
    public void classesForJava8Compile() throws Exception {
        Path jdk = jdks(17).get(0);
        // A GPU pack's runtime leaves out the older releases' signatures.
        assumeTrue(Files.exists(jdk.resolve("lib/ct.sym")));
        assertContains(run(jdk, "8", BRIDGES), "[100, 103, 104] 1 item 3 of 4");
    }

    @Test
    public void switchesOnTypesRecordsAndEnumsCompile() throws Exception {
        for (Path jdk : jdks(21)) {
            assertEquals("[1, -20, 34, 5, 0, 200, 100, 400]", run(jdk, "21", PATTERNS));
        }
    }
}
