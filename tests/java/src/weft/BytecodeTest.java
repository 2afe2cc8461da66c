package weft;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assume.assumeTrue;
import static weft.support.Checks.assertEach;
import static weft.support.Checks.assertFaults;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;
import org.junit.Before;
import org.junit.Test;
import weft.support.Checks;

/** Nothing shows when bytecode stands in for compiled code. Each test executes often enough for it to be tried. */
public class BytecodeTest {
    private static final int TINY_EXECUTES = 150_000;
    private static final int ROUND = 5_000;

    @Before
    public void requireTheCpu() {
        assumeTrue(Checks.isOnCpu());
    }

    @Test
    public void tinyExecutesOfANamedEntryHaveAllTheirIdsAndPasses() {
        class Ids extends Kernel {
            final int[] sums = new int[4 * 3 * 2];

            @Override public void run() { }

            public void add() {
                int i = (getGlobalId(2) * 3 + getGlobalId(1)) * getGlobalSize(0) + getGlobalId(0);
                sums[i] += getLocalId(0) + 2 * getGroupId(0) + 4 * getLocalId(1) + 12 * getGroupId(2) + getPassId();
            }
        }
        Ids kernel = new Ids();
        kernel.setExplicit(true);
        Range range = Range.create3D(4, 3, 2, 2, 3, 1);
        for (int i = 0; i < TINY_EXECUTES; i++) {
            kernel.execute("add", range, 2);
        }
        kernel.get(kernel.sums);
        assertEach(kernel.sums, i -> (2 * i + 1) * TINY_EXECUTES);
        assertNull(kernel.getKernelState().getRange());
    }

    private interface Step {
        int of(Stepper kernel);
    }

    private static final class One implements Step {
        @Override public int of(Stepper kernel) { return 1; }
    }

    private static final class ThroughScratch implements Step {
        @Override public int of(Stepper kernel) {
            kernel.scratch = kernel.id();
            return kernel.scratch;
        }
    }

    private abstract static class Stepper extends Kernel {
        final int[] sums;
        int scratch = -1;

        Stepper(int size) {
            sums = new int[size];
        }

        int id() { return getGlobalId(); }
    }

    @Test
    public void aHelperThatIsSwappedInLeavesTheKernelsFieldsAlone() {
        class Swapping extends Stepper {
            Step step;

            Swapping() { super(8); }

            @Override public void run() { sums[getGlobalId()] += step.of(this); }
        }
        Swapping kernel = new Swapping();
        Step[] steps = {new One(), new ThroughScratch()};
        for (int i = 1; i <= TINY_EXECUTES; i++) {
            kernel.step = steps[i % ROUND == 0 ? 1 : 0];
            kernel.execute(8);
        }
        int swaps = TINY_EXECUTES / ROUND;
        assertEach(kernel.sums, i -> TINY_EXECUTES - swaps + swaps * i);
        assertEquals(-1, kernel.scratch);
    }

    /** Here and below the range covers little of the data, so that bytecode is sure to win. */
    @Test
    public void anElementThatIsSwappedInGetsItsItemsId() {
        Step[] steps = new Step[200_000];
        Arrays.setAll(steps, i -> new One());
        Stepper kernel = new Stepper(64) {
            @Override public void run() { sums[getGlobalId()] += steps[getGlobalId()].of(this); }
        };
        for (int i = 0; i < ROUND; i++) {
            kernel.execute(64);
        }
        steps[7] = new ThroughScratch();
        steps[60] = copy -> kernel.id();
        kernel.execute(64);
        assertEach(kernel.sums, i -> ROUND + (i == 7 || i == 60 ? i : 1));
        assertEquals(-1, kernel.scratch);
    }

    @Test
    public void everyFaultHasTheKernelsLine() {
        int line = Checks.line() + 4;
        class Dividing extends Kernel {
            final int[] numbers = new int[8];
            int divisor;
            @Override public void run() { numbers[getGlobalId()] = 6 / divisor; }
        }
        Dividing kernel = new Dividing();
        for (int i = 1; i <= TINY_EXECUTES; i++) {
            kernel.divisor = i % ROUND;
            if (kernel.divisor != 0) {
                kernel.execute(8);
            } else {
                Throwable fault = assertFaults(ArithmeticException.class, () -> kernel.execute(8));
                assertEquals(line, fault.getStackTrace()[0].getLineNumber());
            }
        }
    }

    @Test
    public void rowsStayOnTheDeviceFromTheirFirstPut() {
        int[][] counts = new int[20_000][7];
        Kernel kernel = new Kernel() {
            @Override public void run() { counts[getGlobalId(1)][getGlobalId(0)]++; }
        };
        kernel.setExplicit(true);
        Range range = Range.create2D(7, 9);
        for (int i = 0; i < ROUND; i++) {
            kernel.execute(range);
        }
        kernel.put(counts).execute(range);
        assertEach(counts[8], x -> ROUND);
        kernel.get(counts);
        assertEach(counts[8], x -> ROUND + 1);
        assertEach(counts[9], x -> 0);
    }
}
