package weft.processes;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;

import com.aparapi.Kernel;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import weft.support.Checks.Counter;

/** The native library is unpacked once, and a cached copy is used only if it can be trusted. */
public class LibraryCacheTest {
    @Rule public final TemporaryFolder temporary = new TemporaryFolder();

    /** With an argument, runs again under a second class loader. */
    public static final class Program {
        private Program() { }

        public static void main(String[] args) throws Exception {
            Counter kernel = new Counter(3);
            kernel.execute(3);
            System.out.print(kernel.counts[2]);
            if (args.length > 0) {
                URL[] path = {Kernel.class.getProtectionDomain().getCodeSource().getLocation(),
                    Program.class.getProtectionDomain().getCodeSource().getLocation()};
                new URLClassLoader(path, ClassLoader.getPlatformClassLoader()).loadClass(Program.class.getName())
                        .getMethod("main", String[].class).invoke(null, (Object) new String[0]);
            }
        }
    }

    private String run(Path cache, String... arguments) throws IOException, InterruptedException {
        String[] command = new String[arguments.length + 1];
        command[0] = Program.class.getName();
        System.arraycopy(arguments, 0, command, 1, arguments.length);
        return Jvm.run(Jvm.CURRENT, temporary.getRoot().toPath(),
                Map.of("WEFT_CACHE_DIR", cache.toString(), "WEFT_FALLBACK", "error", "WEFT_DEVICE", "cpu"), command);
    }

    private static File[] libraryFolders(Path cache) {
        return cache.toFile().listFiles((folder, name) -> name.startsWith("native-"));
    }

    private static Object identity(Path file) throws IOException {
        return Files.getAttribute(file, "unix:ino");
    }

    @Test
    public void anIntactCopyIsKeptAndADamagedOneReplaced() throws Exception {
        Path cache = temporary.newFolder().toPath();
        assertEquals("1", run(cache));
        Path library = libraryFolders(cache)[0].listFiles()[0].toPath();
        Object first = identity(library);
        assertEquals("11", run(cache, "twice"));
        assertEquals(first, identity(library));

        try (RandomAccessFile file = new RandomAccessFile(library.toFile(), "rw")) {
            file.seek(file.length() / 4);
            file.write(new byte[(int) file.length() / 2]);
        }
        assertEquals("1", run(cache));
        assertNotEquals(first, identity(library));
    }

    @Test
    public void aFolderThatOthersMayWriteToIsNotUsed() throws Exception {
        Path cache = temporary.newFolder().toPath();
        Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rwxrwxrwx"));
        assertEquals("1", run(cache));
        assertEquals(0, libraryFolders(cache)[0].list().length);
    }
}
