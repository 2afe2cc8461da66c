package weft;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static weft.support.Checks.assertContains;
import static weft.support.Checks.assertEach;
import static weft.support.Checks.assertFaults;
import static weft.support.Checks.line;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.exception.AparapiBrokenBarrierException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;
import weft.support.Checks.Counter;
import weft.support.OnBothPaths;

/** Failing work items and bad arguments. */
public class FaultsTest extends OnBothPaths {
    /** One item faults, or leaves, between two barriers. */
    private static final class Deserter extends Kernel {
        final int[] out = new int[64];
        int faulting = -1;
        int leaving = -1;

        @Override public void run() {
            for (int round = 0; round < 2; round++) {
                if (getGlobalId() == leaving && round == getGroupId() % 2) {
                    return;
                }
                out[getGlobalId()] = round / (getGlobalId() == faulting && round == getGroupId() % 2 ? 0 : 1);
                localBarrier();
            }
        }
    }

    @Test
    public void theCauseHasTheKernelsLine() {
        int[] data = new int[10];
        int line = line() + 2;
        Kernel kernel = onPath(new Kernel() {
            @Override public void run() { data[getGlobalId()] = 1; }
        });
        Throwable cause = assertFaults(ArrayIndexOutOfBoundsException.class, () -> kernel.execute(11));
        assertEquals("Index 10 out of bounds for length 10", cause.getMessage());
        assertTrue(Arrays.stream(cause.getStackTrace()).anyMatch(frame -> frame.getLineNumber() == line
                && frame.getClassName().equals(kernel.getClass().getName()) && "run".equals(frame.getMethodName())));
        assertFalse(kernel.isExecuting());
    }

    @Test
    public void aNullArrayFaults() {
        Counter kernel = onPath(new Counter(1));
        kernel.counts = null;
        assertFaults(NullPointerException.class, () -> kernel.execute(1));
    }

    @Test
    public void aThrowFaults() {
        Kernel kernel = onPath(new Kernel() {
            @Override public void run() {
                if (getGlobalId() == 77 && getPassId() == 1) {
                    throw new UnsupportedOperationException("not this one");
                }
            }
        });
        kernel.execute(100);
        assertEquals("not this one",
                assertFaults(UnsupportedOperationException.class, () -> kernel.execute(100, 3)).getMessage());
    }

    @Test
    public void aFaultReleasesBarriers() {
        Deserter kernel = onPath(new Deserter());
        for (int item : new int[] {0, 5, 16, 31}) {
            kernel.faulting = item;
            assertFaults(ArithmeticException.class, () -> kernel.execute(Range.create(64, 16)));
        }
        kernel.faulting = -1;
        kernel.execute(Range.create(64, 16));
        assertEach(kernel.out, i -> 1);
    }

    @Test
    public void aBarrierThatOnlySomeReachFaults() {
        Deserter kernel = onPath(new Deserter());
        for (int item : new int[] {0, 5, 16, 31}) {
            kernel.leaving = item;
            assertFaults(AparapiBrokenBarrierException.class, () -> kernel.execute(Range.create(64, 16)));
        }
    }

    @Test
    public void aFaultUnderALockDoesNotHang() {
        AtomicInteger[] lock = {new AtomicInteger()};
        int[] guarded = {1000};
        Kernel kernel = onPath(new Kernel() {
            @Override public void run() {
                boolean done = false;
                while (!done) {
                    if (atomicXchg(lock[0], 1) == 0) {
                        guarded[0] -= guarded[0] / guarded[0];
                        atomicSet(lock[0], 0);
                        done = true;
                    }
                }
            }
        });
        assertFaults(ArithmeticException.class, () -> kernel.execute(4096));
    }

    @Test
    public void badArgumentsSayWhatIsWrong() {
        Counter kernel = onPath(new Counter(8));
        assertThrows(IllegalStateException.class, () -> kernel.execute(null));
        assertContains(assertThrows(IllegalArgumentException.class, () -> kernel.execute(-3)).getMessage(), "-3");
        assertContains(assertThrows(IllegalArgumentException.class, () -> kernel.execute(8, -2)).getMessage(), "-2");
        assertThrows(IllegalArgumentException.class, () -> kernel.execute(Range.create(8, 0)));
        for (String entry : new String[] {"missing", "dispose", "hashCode", "notify"}) {
            assertContains(assertThrows(IllegalArgumentException.class, () -> kernel.execute(entry, Range.create(8)))
                    .getMessage(), entry);
        }
        assertEach(kernel.counts, i -> 0);
    }
}
