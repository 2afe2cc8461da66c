import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Times the Java twins under one peer. Each {@link Trial} is another JVM, which may hang or crash and be replaced.
 *
 * <pre>measure [-e FOLDER] PEER SIZE[,SIZE] WORKLOAD...</pre>
 *
 * <p>FOLDER holds C's outputs, as WORKLOAD.SIZE. Each row gives a line "PEER WORKLOAD SIZE - RESULT", whose result is
 * seconds or one of refused, wrong, timeout, crashed and missing. Exits with 127 if the peer is missing, and with 1 if
 * a peer other than Aparapi gave no time.
 */
final class Measure {
    private static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));
    private static final Path BUILT = Path.of(System.getProperty("weft.build"), "bench", "java");
    private static final Path APARAPI = BUILT.resolve("aparapi");

    private final Peer peer;
    private final String recorded;
    private boolean hasFailed;

    private Measure(Peer peer, String recorded) {
        this.peer = peer;
        this.recorded = recorded;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        int first = args.length > 0 && "-e".equals(args[0]) ? 2 : 0;
        if (args.length < first + 3 || !args[first + 1].matches("(small|large)(,large)?")) {
            System.err.println("usage: measure [-e FOLDER] PEER small|large|small,large WORKLOAD...");
            System.exit(2);
        }
        Measure measure = new Measure(Peer.named(args[first]), first > 0 ? args[1] : "");
        if (measure.peer.isAparapi() && !Files.isDirectory(APARAPI)) {
            System.exit(Trial.MISSING_PEER);
        }
        Deque<String> rows = new ArrayDeque<>();
        for (int i = first + 2; i < args.length; i++) {
            for (String size : args[first + 1].split(",")) {
                rows.add(args[i] + "." + size);
            }
            while (!rows.isEmpty() && (measure.peer.runsJavaCode() || i == args.length - 1)) {
                measure.runTrial(rows);
            }
        }
        System.exit(measure.hasFailed && !measure.peer.isAparapi() ? 1 : 0);
    }

    /** Takes rows off the queue, up to one that ends the JVM. */
    private void runTrial(Deque<String> rows) throws IOException, InterruptedException {
        Process trial = start(rows);
        BufferedReader lines =
                new BufferedReader(new InputStreamReader(trial.getInputStream(), StandardCharsets.UTF_8));
        while (!rows.isEmpty()) {
            CompletableFuture<Boolean> isLate =
                    new CompletableFuture<Boolean>().completeOnTimeout(true, peer.mostSeconds(), TimeUnit.SECONDS);
            isLate.thenAccept(late -> {
                if (late) {
                    trial.toHandle().destroyForcibly();
                }
            });
            StringBuilder printed = new StringBuilder();
            String result = nextResult(lines, printed);
            isLate.complete(false);
            if (result == null) {
                if (trial.waitFor() == Trial.MISSING_PEER) {
                    System.exit(Trial.MISSING_PEER);
                }
                report(rows.remove(), isLate.join() ? "timeout" : "crashed", printed);
                return;
            }
            report(rows.remove(), result, printed);
            if (isLate.join()) {
                break;
            }
        }
        if (!trial.waitFor(peer.mostSeconds(), TimeUnit.SECONDS)) {
            trial.destroyForcibly().waitFor();
        }
    }

    /** Null once the JVM has ended. */
    private static String nextResult(BufferedReader lines, StringBuilder printed) throws IOException {
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            if (line.startsWith(Trial.MARK)) {
                return line.substring(Trial.MARK.length());
            }
            printed.append(line).append('\n');
        }
        return null;
    }

    /** Aparapi warns at every start, so what it printed is shown only if it may explain a failure. */
    private void report(String row, String result, StringBuilder printed) {
        boolean isTime = Character.isDigit(result.charAt(0));
        hasFailed |= !isTime;
        if (!peer.isAparapi() || !isTime && !"timeout".equals(result)) {
            System.err.print(printed);
        }
        System.out.println(peer.label() + " " + row.replace('.', ' ') + " - " + result);
    }

    private Process start(Deque<String> rows) throws IOException {
        String classPath = peer.isAparapi() ? BUILT.resolve("classes") + File.pathSeparator + APARAPI
                : System.getProperty("java.class.path");
        List<String> command = new ArrayList<>(List.of(JAVA_HOME.resolve("bin/java").toString(),
                "-XX:ErrorFile=" + BUILT.resolve("crash.log"), "-cp", classPath, "Trial", peer.label(), recorded));
        command.addAll(rows);

        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        Map<String, String> environment = builder.environment();
        environment.put("WEFT_DEVICE", peer == Peer.JAVA_CUDA ? "cuda" : "cpu");
        if (peer.isAparapi()) {
            // Without it, PoCL's signal handlers replace those that the JVM depends on.
            environment.put("LD_PRELOAD", JAVA_HOME.resolve("lib/libjsig.so").toString());
        }
        return builder.start();
    }
}
