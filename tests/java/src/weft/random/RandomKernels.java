package weft.random;

import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.exception.AparapiKernelFailedException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Compares random kernels, compiled and as plain Java, bit for bit. Usage: [FIRST_SEED COUNT]
 *
 * <p>The source of one that fails is left in the working folder.
 */
public final class RandomKernels {
    private static final int DEFAULT_COUNT = 250;
    private static final int BATCH = 100;

    private static int failures;
    private static int faults;

    private RandomKernels() { }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        long first = args.length > 0 ? Long.parseLong(args[0]) : 0;
        long count = args.length > 1 ? Long.parseLong(args[1]) : args.length > 0 ? 1 : DEFAULT_COUNT;
        for (long seed = first; seed < first + count; seed += BATCH) {
            Path folder = Files.createTempDirectory("weft-random");
            try {
                runBatch(folder, seed, Math.min(seed + BATCH, first + count));
            } finally {
                delete(folder);
            }
        }
        System.out.println(count + " kernels, of which " + faults + " fault in Java: " + failures + " disagree");
        System.exit(failures == 0 ? 0 : 1);
    }

    private static void runBatch(Path folder, long first, long end) throws IOException, ReflectiveOperationException {
        List<String> arguments = new ArrayList<>(List.of("-nowarn", "-proc:none",
                first / BATCH % 2 == 0 ? "-g" : "-g:none"));
        for (long seed = first; seed < end; seed++) {
            arguments.add(save(folder, seed).toString());
        }
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(new String[0])) != 0) {
            throw new IllegalStateException("the generator wrote invalid Java");
        }
        try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            for (long seed = first; seed < end; seed++) {
                String problem = compare(loader.loadClass(KernelWriter.className(seed)), seed);
                if (problem != null) {
                    failures++;
                    System.out.println(save(Path.of(""), seed) + ": " + problem);
                }
                System.out.println((problem == null ? "[       OK ] seed_" : "[  FAILED  ] seed_") + seed);
            }
        }
    }

    /** Null if the two agree. */
    private static String compare(Class<?> type, long seed) throws ReflectiveOperationException {
        Map<String, String> expected = outcome(type, seed, EXECUTION_MODE.JTP);
        Map<String, String> actual = outcome(type, seed, EXECUTION_MODE.AUTO);
        faults += expected.containsKey("fault") ? 1 : 0;
        if (expected.containsKey("error") || !expected.keySet().equals(actual.keySet())) {
            return "expected " + summary(expected) + ", got " + summary(actual);
        }
        for (String name : expected.keySet()) {
            String[] want = expected.get(name).split(", ");
            String[] got = actual.get(name).split(", ");
            for (int i = 0; i < want.length; i++) {
                if (!want[i].equals(got[i])) {
                    return name + "[" + i + "]: expected " + want[i] + ", got " + got[i];
                }
            }
        }
        return null;
    }

    private static String summary(Map<String, String> outcome) {
        return outcome.size() == 1 ? outcome.toString() : "results";
    }

    private static Map<String, String> outcome(Class<?> type, long seed, EXECUTION_MODE mode)
            throws ReflectiveOperationException {
        RandomKernel kernel = (RandomKernel) type.getConstructor().newInstance();
        kernel.fill(seed);
        kernel.setExecutionMode(mode);
        try {
            kernel.launch();
            return kernel.results();
        } catch (AparapiKernelFailedException e) {
            return Map.of("fault", e.getCause().getClass().getName());
        } catch (RuntimeException e) {
            return Map.of("error", e.toString());
        } finally {
            kernel.dispose();
        }
    }

    private static Path save(Path folder, long seed) throws IOException {
        return Files.writeString(folder.resolve(KernelWriter.className(seed) + ".java"), KernelWriter.write(seed));
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(folder);
    }
}
