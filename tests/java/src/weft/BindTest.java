package weft;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static weft.support.Checks.assertContains;

import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.AparapiJNIException;
import com.aparapi.internal.engine.EngineException;
import com.aparapi.opencl.OpenCL;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.function.ThrowingRunnable;
import org.junit.rules.TemporaryFolder;
import weft.support.Checks;

/** Hand-written OpenCL C. */
public class BindTest {
    private static final String SQUARE =
            "kernel void square(global const float *in, global float *out) { // caf\u00e9\n"
            + "    out[get_global_id(0)] = in[get_global_id(0)] * in[get_global_id(0)];\n}";

    @Rule public final TemporaryFolder folder = new TemporaryFolder();

    private final OpenCLDevice device = (OpenCLDevice) Device.best();

    @OpenCL.Source(SQUARE)
    interface Squarer extends OpenCL<Squarer> {
        Squarer square(Range range, @GlobalReadOnly("in") float[] in, @GlobalWriteOnly("out") float[] out);

        default Squarer inPlace(float[] values) { return square(Range.create(values.length), values, values); }
    }

    @OpenCL.Resource("kernels/square.cl")
    interface Stored extends OpenCL<Stored> {
        Stored square(Range range, @GlobalReadOnly("in") float[] in, @GlobalWriteOnly("out") float[] out);
    }

    interface Bodies extends OpenCL<Bodies> {
        @Kernel("{ out[0] = b; out[1] = s; out[2] = i; out[3] = l; out[4] = f; out[5] = d; bytes[0] = 9; }")
        Bodies numbers(Range range, @Arg("b") byte b, @Arg("s") short s, @Arg("i") int i, @Arg("l") long l,
                @Arg("f") float f, @Arg("d") double d, @GlobalWriteOnly("out") double[] out,
                @GlobalReadOnly("bytes") byte[] bytes);

        @Kernel("int x = get_local_id(0), at = get_global_id(1) * get_global_size(0) + get_global_id(0);"
                + "row[x] = cells[at]; barrier(CLK_LOCAL_MEM_FENCE); cells[at] = row[1 - x] * scale[0];")
        void swapPairs(Range range, @GlobalReadWrite("cells") long[] cells, @Local("row") long[] row,
                @Constant("scale") short[] scale);
    }

    @OpenCL.Source(SQUARE)
    interface Mistaken extends OpenCL<Mistaken> {
        void square(Range range, @Arg("in") long in, @GlobalWriteOnly("out") float[] out);
        void square(Range range, @GlobalReadOnly("in") float[] in);
        void cube(Range range);
    }

    interface Unannotated extends OpenCL<Unannotated> {
        @Kernel("") void run(Range range, int[] cells);
    }

    interface Rangeless extends OpenCL<Rangeless> {
        @Kernel("") void run(@Arg("n") int n);
    }

    interface Misnamed extends OpenCL<Misnamed> {
        @Kernel("") void run(Range range, @Arg("n) {} //") int n);
    }

    @Before
    public void needsADriver() throws EngineException {
        Checks.assumeOpenCL();
    }

    @Test
    public void skippedElementsAndSharedArraysKeepTheirValues() {
        Squarer squarer = device.bind(Squarer.class);
        float[] out = {7, 7, 7};
        assertSame(squarer, squarer.begin().put(out).square(Range.create(2), new float[] {2, 3}, out).get(out).end());
        assertArrayEquals(new float[] {4, 9, 7}, out, 0);
        squarer.inPlace(out).inPlace(new float[0]);
        assertArrayEquals(new float[] {16, 81, 49}, out, 0);
        assertEquals(List.of(), squarer.getProfileInfo());
        squarer.dispose();
        assertThrows(IllegalStateException.class, () -> squarer.inPlace(out));
        assertThrows(IllegalStateException.class, squarer::dispose);
    }

    @Test
    public void theSourceMayBeTextOrAStream() {
        byte[] saved = ("\uFEFF" + SQUARE.replace("\n", "\r\n")).getBytes(StandardCharsets.UTF_8);
        for (Stored stored : List.of(device.bind(Stored.class, SQUARE),
                device.bind(Stored.class, new ByteArrayInputStream(saved)))) {
            float[] out = new float[2];
            stored.square(Range.create(2), new float[] {5, 6}, out).dispose();
            assertArrayEquals(new float[] {25, 36}, out, 0);
        }
    }

    @Test
    public void theSourceMayBeAResource() throws IOException, ReflectiveOperationException {
        assertFails(IllegalStateException.class, () -> device.bind(Stored.class), "kernels/square.cl");

        Path root = folder.getRoot().toPath();
        Files.writeString(Files.createDirectory(root.resolve("kernels")).resolve("square.cl"), SQUARE);
        URL[] path = {root.toUri().toURL(), Stored.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, OpenCL.class.getClassLoader()) {
            @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                return name.equals(Stored.class.getName()) ? findClass(name) : super.loadClass(name, resolve);
            }
        }) {
            Class<?> type = loader.loadClass(Stored.class.getName());
            Object bound = OpenCLDevice.class.getMethod("bind", Class.class).invoke(device, type);
            Method square = type.getMethod("square", Range.class, float[].class, float[].class);
            square.setAccessible(true);
            float[] values = {3, 4};
            square.invoke(bound, Range.create(2), values, values);
            assertArrayEquals(new float[] {9, 16}, values, 0);
        }
    }

    @Test
    public void signaturesAreWrittenForBodies() {
        Bodies bodies = device.bind(Bodies.class);
        double[] out = new double[6];
        byte[] readOnly = {1};
        bodies.numbers(Range.create(1), (byte) -1, (short) -300, -70_000, -(1L << 40), 0.5f, 0.1, out, readOnly);
        assertArrayEquals(new double[] {-1, -300, -70_000, -(1L << 40), 0.5, 0.1}, out, 0);
        assertEquals(1, readOnly[0]);

        long[] cells = {1, 2, 3, 4, 5, 6, 7, 8};
        bodies.swapPairs(Range.create2D(4, 2, 2, 1), cells, new long[2], new short[] {10});
        assertArrayEquals(new long[] {20, 10, 40, 30, 60, 50, 80, 70}, cells);
        assertFails(AparapiJNIException.class,
                () -> bodies.swapPairs(Range.create(2), cells, new long[1 << 22], new short[1]), "local memory");
    }

    @Test
    public void aWrongInterfaceIsRefused() {
        assertFails(IllegalStateException.class, () -> device.bind(Unannotated.class), "run", "parameter 2", "@Arg");
        assertFails(IllegalStateException.class, () -> device.bind(Rangeless.class), "Range");
        assertFails(IllegalStateException.class, () -> device.bind(Misnamed.class), "identifier");
        assertFails(AparapiJNIException.class, () -> device.bind(Stored.class, "kernel void f() { oops; }"), "oops");
    }

    @Test
    public void aWrongCallIsAnException() {
        Mistaken mistaken = device.bind(Mistaken.class);
        float[] out = new float[4];
        assertFails(AparapiJNIException.class, () -> mistaken.square(Range.create(4), 99L, out), "argument 1");
        assertFails(AparapiJNIException.class, () -> mistaken.square(Range.create(4), out), "number of arguments");
        assertFails(AparapiJNIException.class, () -> mistaken.cube(Range.create(4)), "cube", "no kernel");
        assertFails(IllegalArgumentException.class, () -> mistaken.square(Range.create(4, 3), out), "divide");
    }

    private static void assertFails(Class<? extends Exception> type, ThrowingRunnable action, String... parts) {
        assertContains(assertThrows(type, action).getMessage(), parts);
    }
}
