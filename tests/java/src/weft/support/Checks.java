package weft.support;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import com.aparapi.Kernel;
import com.aparapi.exception.AparapiKernelFailedException;
import com.aparapi.internal.engine.Engine;
import com.aparapi.internal.engine.EngineException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.function.ThrowingRunnable;

/** Assertions and small helpers that the tests share. */
public final class Checks {
    private Checks() { }

    /** A kernel that adds one to its own element. */
    public static class Counter extends Kernel {
        public int[] counts;

        public Counter(int size) {
            counts = new int[size];
        }

        @Override
        public void run() {
            counts[getGlobalId()]++;
        }
    }

    public static <K extends Kernel> K in(Kernel.EXECUTION_MODE mode, K kernel) {
        kernel.setExecutionMode(mode);
        return kernel;
    }

    public static int[] ints(int count, IntUnaryOperator element) {
        return IntStream.range(0, count).map(element).toArray();
    }

    public static void assertEach(int[] actual, IntUnaryOperator expected) {
        assertArrayEquals(ints(actual.length, expected), actual);
    }

    public static void assertContains(String text, String... parts) {
        for (String part : parts) {
            assertTrue("\"" + part + "\" is not in: " + text, text.contains(part));
        }
    }

    /** Skips the test on a machine with no OpenCL driver. */
    public static void assumeOpenCL() throws EngineException {
        assumeTrue(Engine.devices().stream().anyMatch(device -> device.id.startsWith("opencl")));
    }

    public static boolean isOnCpu() {
        return "cpu".equals(System.getenv("WEFT_DEVICE"));
    }

    /** Returns once the garbage collector has run this often. It may ignore a request while arrays are pinned. */
    public static void awaitCollections(int count) {
        for (int i = 0; i < count; i++) {
            for (Reference<Object> garbage = new WeakReference<>(new Object()); !garbage.refersTo(null);) {
                System.gc();
            }
        }
    }

    /** Runs passes until the action has been done between two of them. */
    public static void executeDuring(Kernel kernel, int size, Runnable action) {
        CompletableFuture<Void> other = CompletableFuture.runAsync(() -> {
            while (kernel.getCurrentPass() < 1) {
                Thread.yield();
            }
            action.run();
            kernel.cancelMultiPass();
        });
        kernel.execute(size, Integer.MAX_VALUE);
        other.join();
    }

    /** Returns the cause. */
    public static <T extends Throwable> T assertFaults(Class<T> type, ThrowingRunnable launch) {
        Throwable cause = assertThrows(AparapiKernelFailedException.class, launch).getCause();
        assertEquals(type, cause.getClass());
        return type.cast(cause);
    }

    /** The caller's line, for kernels that a message must point to. */
    public static int line() {
        return new Throwable().getStackTrace()[1].getLineNumber();
    }
}
