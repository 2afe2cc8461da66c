package weft.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs the classes named *Test of a package, and prints what tests/run counts. Usage: PACKAGE [PART OF A NAME] */
public final class Suite extends RunListener {
    public static final Path BUILD = Path.of(System.getProperty("weft.build"));
    public static final Path LIB = BUILD.resolve("tests/java/lib");

    private String verdict;

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        List<Class<?>> classes = new ArrayList<>();
        for (String name : classesIn(LIB.resolve("classes").resolve(args[0].replace('.', '/')))) {
            if (name.endsWith("Test") && name.contains(args.length > 1 ? args[1] : "")) {
                classes.add(Class.forName(args[0] + "." + name));
            }
        }
        JUnitCore junit = new JUnitCore();
        junit.addListener(new Suite());
        Result result = junit.run(classes.toArray(new Class<?>[0]));
        System.exit(result.wasSuccessful() && result.getRunCount() > 0 ? 0 : 1);
    }

    /** The top-level classes in a folder, sorted. */
    public static List<String> classesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).filter(name -> name.matches("\\w+\\.class"))
                    .map(name -> name.replace(".class", "")).sorted().toList();
        }
    }

    @Override
    public void testStarted(Description test) {
        verdict = "      OK";
    }

    @Override
    public void testFailure(Failure failure) {
        verdict = " FAILED ";
        System.out.print(failure.getTrimmedTrace());
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        verdict = " SKIPPED";
    }

    @Override
    public void testFinished(Description test) {
        System.out.println("[ " + verdict + " ] " + test.getDisplayName().replace(' ', '_'));
    }
}
