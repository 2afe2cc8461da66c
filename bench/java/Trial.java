import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The JVM in which {@link Measure} has one peer time and check rows. Its arguments are the peer, the folder of C's
 * outputs or "", and the rows as WORKLOAD.SIZE. It prints a line for each row, marked since Aparapi prints too.
 */
final class Trial {
    static final String MARK = "result: ";
    static final String NO_TWIN = "missing";
    static final int MISSING_PEER = 127;

    private Trial() { }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Peer peer = Peer.named(args[0]);
        if (!peer.chooseDevice()) {
            System.exit(MISSING_PEER);
        }
        for (int i = 2; i < args.length; i++) {
            String[] row = args[i].split("\\.");
            Workload workload = Workload.named(row[0], new Setting("large".equals(row[1]), peer));
            Path recorded = args[1].isEmpty() ? null : Path.of(args[1], args[i]);
            System.out.println(MARK + (workload == null ? NO_TWIN : timeAndCheck(peer, workload, recorded)));
            if (workload != null) {
                workload.dispose();
            }
        }
        System.exit(0);
    }

    /** The run that is checked comes last, so it uses the same compiled code as those that were timed. */
    private static String timeAndCheck(Peer peer, Workload workload, Path recorded) throws IOException {
        Runnable task = peer == Peer.STREAMS ? workload::streams : workload::launch;
        Object start = workload.snapshot();
        task.run();
        if (workload.isRefused) {
            return "refused";
        }
        double seconds = Timing.bestTime(task, peer.patience());

        Object actual = resultOf(task, workload, start);
        Object expected = resultOf(workload::streams, workload, start);
        if (recorded != null) {
            Object twin = Outputs.decode(Files.readAllBytes(recorded), expected);
            if (!Outputs.agree(expected, twin, workload.tolerance, 0)) {
                throw new AssertionError("plain Java disagrees with C on " + recorded.getFileName());
            }
        }
        double outliers = peer.isAparapi() ? workload.outliers : 0;
        return Outputs.agree(actual, expected, workload.tolerance, outliers) ? Double.toString(seconds) : "wrong";
    }

    private static Object resultOf(Runnable task, Workload workload, Object start) {
        workload.restore(start);
        task.run();
        return workload.snapshot();
    }
}
