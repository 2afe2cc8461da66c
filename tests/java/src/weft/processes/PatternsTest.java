package weft.processes;

import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Patterns need Java 21, which is newer than the tests, so a JDK that has them runs the program from its source. */
public class PatternsTest {
    private static final String PROGRAM = """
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

    @Test
    public void switchesOnTypesRecordsAndEnumsCompile() throws Exception {
        List<Path> jdks = Jvm.installed(21).stream().filter(home -> Files.exists(home.resolve("bin/javac"))).toList();
        assumeFalse("no JDK 21 or later", jdks.isEmpty());
        Path source = Files.writeString(folder.getRoot().toPath().resolve("Patterns.java"), PROGRAM);
        for (Path jdk : jdks) {
            assertEquals("[1, -20, 34, 5, 0, 200, 100, 300]",
                    Jvm.run(jdk, source.getParent(), Map.of("WEFT_FALLBACK", "error"), source.toString()));
        }
    }
}
