package weft.language;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static weft.support.Checks.assertContains;

import com.aparapi.Kernel;
import com.aparapi.internal.engine.EngineKernel;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.junit.Test;

/** Class bytes come from the class's own loader, and the engine keeps neither classes nor arrays alive. */
public class LoadersTest {
    /** Its constant reads "ABCD" in its class file. */
    public static final class Marked extends Kernel {
        public final int[][] out = {{0}};

        @Override public void run() { out[0][0] = 0x41424344; }
    }

    /** Defines its own Marked, whose constant is other than its parent's, and serves a class file for it. */
    private static final class Patching extends ClassLoader {
        private final byte[] served;
        private final Class<?> marked;

        Patching(UnaryOperator<byte[]> serve) throws IOException {
            super(Marked.class.getClassLoader());
            try (InputStream in = getParent().getResourceAsStream("weft/language/LoadersTest$Marked.class")) {
                byte[] file = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).replace("ABCD", "abcd")
                        .getBytes(StandardCharsets.ISO_8859_1);
                marked = defineClass(Marked.class.getName(), file, 0, file.length);
                served = serve.apply(file);
            }
        }

        @Override
        public InputStream getResourceAsStream(String name) {
            return served == null ? null : new ByteArrayInputStream(served);
        }

        int run() throws ReflectiveOperationException {
            Kernel kernel = (Kernel) marked.getConstructor().newInstance();
            kernel.execute(1);
            return ((int[][]) marked.getField("out").get(kernel))[0][0];
        }
    }

    private static void assertCollected(WeakReference<?> reference) throws InterruptedException {
        for (int attempt = 0; attempt < 100 && reference.get() != null; attempt++) {
            System.gc();
            Thread.sleep(10);
        }
        assertNull(reference.get());
    }

    @Test
    public void twoLoadersMayHaveClassesOfOneName() throws Exception {
        Marked plain = new Marked();
        plain.execute(1);
        assertEquals(0x41424344, plain.out[0][0]);
        assertEquals(0x61626364, new Patching(file -> file).run());
    }

    @Test
    public void aMissingOrDamagedClassFileIsRefused() throws Exception {
        assertContains(assertThrows(IllegalStateException.class, new Patching(file -> null)::run).getMessage(),
                "does not give its class file");
        assertContains(assertThrows(IllegalStateException.class, new Patching(file -> new byte[9])::run).getMessage(),
                "malformed class file");
    }

    @Test
    public void aKernelsClassCanBeUnloaded() throws Exception {
        Patching loader = new Patching(file -> file);
        loader.run();
        WeakReference<Object> reference = new WeakReference<>(loader);
        loader = null;
        assertCollected(reference);
    }

    static final class Resident extends Kernel {
        int[] data = new int[4];

        @Override public void run() { data[0]++; }

        /** The engine has the only strong reference to the array that this returns. */
        WeakReference<int[]> leaveResident() {
            setExplicit(true);
            execute(1);
            WeakReference<int[]> reference = new WeakReference<>(data);
            data = new int[4];
            return reference;
        }
    }

    private static long residentKilobytesAfter(Kernel kernel, int executes) throws Exception {
        EngineKernel engine = new EngineKernel();
        int[] sizes = {1, 1, 1, 1, 1, 1};
        for (int i = 0; i < executes; i++) {
            engine.execute(kernel, "run", "cpu", sizes, 1, false, false);
        }
        String status = Files.readString(Path.of("/proc/self/status"));
        return Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1"));
    }

    @Test
    public void executesLeaveMemoryFlat() throws Exception {
        Kernel kernel = new Resident();
        long before = residentKilobytesAfter(kernel, 20_000);
        long growth = residentKilobytesAfter(kernel, 200_000) - before;
        assertTrue("grew by " + growth + " KB", growth < 30_000);
    }

    @Test
    public void residentArraysAreFreedByRepointingDisposingOrCollection() throws InterruptedException {
        Resident kernel = new Resident();
        WeakReference<int[]> first = kernel.leaveResident();
        WeakReference<int[]> second = kernel.leaveResident();
        assertCollected(first);
        kernel.dispose();
        assertCollected(second);
        assertCollected(new Resident().leaveResident());
        Reference.reachabilityFence(kernel);
    }
}
