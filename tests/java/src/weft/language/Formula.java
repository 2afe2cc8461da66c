package weft.language;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static weft.support.Checks.assertContains;

import com.aparapi.Kernel;
import com.aparapi.exception.AparapiKernelFailedException;
import java.util.stream.IntStream;

/** A kernel whose work is a plain method, so that calling the method says what the kernel must compute. */
abstract class Formula extends Kernel {
    static final int N = 131;

    final long[] results = new long[N];

    abstract long value(int i);

    @Override
    public void run() {
        results[getGlobalId()] = value(getGlobalId());
    }

    /** For a formula that changes nothing that it reads. */
    final void check() {
        execute(N);
        assertArrayEquals(IntStream.range(0, N).mapToLong(this::value).toArray(), results);
    }

    /** For a formula that throws for one item, or the same for several. Returns the kernel's exception. */
    final Throwable checkFault() {
        Throwable expected = assertThrows(Throwable.class, () -> IntStream.range(0, N).forEach(this::value));
        Throwable actual = assertThrows(AparapiKernelFailedException.class, () -> execute(N)).getCause();
        assertEquals(expected.getClass(), actual.getClass());
        assertEquals(ownFrame(expected), ownFrame(actual));
        return actual;
    }

    final void checkFault(String message) {
        assertEquals(message, checkFault().getMessage());
    }

    private static String ownFrame(Throwable thrown) {
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getClassName().startsWith("weft.")) {
                return frame.getClassName() + "." + frame.getMethodName() + " " + frame.getFileName() + ":"
                        + frame.getLineNumber();
            }
        }
        return null;
    }

    /** The tests run under WEFT_FALLBACK=error. */
    final void checkRefused(String... parts) {
        assertContains(assertThrows(IllegalStateException.class, () -> execute(N)).getMessage(), parts);
    }

    static long bits(double x) {
        return Double.doubleToLongBits(x);
    }
}
