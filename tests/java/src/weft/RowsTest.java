package weft;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;
import static weft.support.Checks.assertEach;
import static weft.support.Checks.assertFaults;
import static weft.support.Checks.ints;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.internal.engine.Engine;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.Test;
import weft.support.Checks;

/** The rows of 2D and 3D arrays, which the CPU uses in place unless they are many and short. */
public class RowsTest {
    private static final class Adder extends Kernel {
        int[][] from;
        int[][] to;

        Adder(int rows, int length) {
            fill(rows, length);
        }

        void fill(int rows, int length) {
            from = IntStream.range(0, rows).mapToObj(y -> ints(length, x -> 1000 * y + x)).toArray(int[][]::new);
            to = new int[rows][length];
        }

        @Override public void run() {
            int x = getGlobalId(0);
            int y = getGlobalId(1);
            to[y][x] += from[y][x] + 1;
        }

        void runAndCheck() {
            execute(Range.create2D(to[0].length, to.length));
            for (int y = 0; y < to.length; y++) {
                int start = 1000 * y + 1;
                assertEach(to[y], x -> start + x);
            }
        }
    }

    @Test
    public void eachItemWalksARowOfItsOwnLength() {
        int[][] from = IntStream.range(0, 301).mapToObj(y -> ints(100 + y * 7 % 90, x -> x * y)).toArray(int[][]::new);
        int[][] sums = Arrays.stream(from).map(row -> new int[row.length]).toArray(int[][]::new);
        int[] firstForty = new int[from.length];
        new Kernel() {
            @Override public void run() {
                int y = getGlobalId();
                int[] row = from[y];
                int sum = 0;
                for (int x = 0; x < row.length; x++) {
                    sum += row[x];
                    sums[y][x] = sum;
                }
                for (int x = 0; x < 40; x++) {
                    firstForty[y] += row[x];
                }
            }
        }.execute(from.length);
        IntStream.range(0, from.length).forEach(y -> assertEach(sums[y], x -> y * x * (x + 1) / 2));
        assertEach(firstForty, y -> 780 * y);
    }

    @Test
    public void anItemReturnsFromTheMiddleOfOneOfItsRows() {
        int[][] rows = new int[3 * 301][200];
        int[] widths = ints(rows.length, y -> y % 3 == 0 && y % 2 == 0 ? 0 : 200);
        int[] stops = ints(rows.length, y -> y % 3 == 0 ? 5 : 200);
        new Kernel() {
            @Override public void run() {
                for (int y = 3 * getGlobalId(); y < 3 * getGlobalId() + 3; y++) {
                    int[] row = rows[y];
                    int width = widths[y];
                    int stop = stops[y];
                    int first = row[0];
                    for (int x = 0; x < width; x++) {
                        row[x] = first + y + x;
                        if (x == stop) {
                            return;
                        }
                    }
                }
            }
        }.execute(rows.length / 3);
        IntStream.range(0, rows.length).forEach(y -> {
            boolean returns = y / 3 % 2 == 1;
            int filled = y % 3 == 0 ? returns ? 6 : 0 : returns ? 0 : 200;
            assertEach(rows[y], x -> x < filled ? y + x : 0);
        });
    }

    @Test
    public void theCpuMakesNoCopyOfLongRows() {
        assumeTrue(Checks.isOnCpu());
        new Adder(8, 1024).runAndCheck();
        Adder kernel = new Adder(1024, 1024);
        Checks.awaitCollections(1);
        long before = Runtime.getRuntime().freeMemory();
        kernel.execute(Range.create2D(1024, 1024));
        assertTrue(before - Runtime.getRuntime().freeMemory() < 4 << 20);
        assertEach(kernel.to[1023], x -> 1023001 + x);
    }

    @Test
    public void rowsMayTurnFromLongToShortAndBackWithoutCompilingAgain() {
        Adder kernel = new Adder(5000, 100);
        kernel.runAndCheck();
        kernel.fill(5000, 2);
        kernel.runAndCheck();
        long compilations = Engine.compilations();
        new Adder(5000, 100).runAndCheck();
        new Adder(5000, 2).runAndCheck();
        assertEquals(compilations, Engine.compilations());
    }

    @Test
    public void eachRowIsCheckedAgainstItsOwnLength() {
        Adder kernel = new Adder(40, 100);
        kernel.to[17] = new int[99];
        assertEquals("Index 99 out of bounds for length 99", assertFaults(ArrayIndexOutOfBoundsException.class,
                () -> kernel.execute(Range.create2D(100, 40))).getMessage());
    }

    @Test
    public void arraysMayBeSwappedAndChangedBetweenExecutes() {
        Adder kernel = new Adder(3, 50);
        Adder expected = new Adder(3, 50);
        expected.setExecutionMode(Kernel.EXECUTION_MODE.SEQ);
        for (int step = 0; step < 8; step++) {
            for (Adder adder : new Adder[] {kernel, expected}) {
                adder.execute(Range.create2D(50, 3));
                int[][] from = adder.from;
                adder.from = adder.to;
                adder.to = from;
                if (step % 3 == 2) {
                    from[1] = new int[50];
                }
            }
        }
        assertTrue(Arrays.deepEquals(expected.from, kernel.from));
    }

    @Test
    public void rowsMayMoveBetweenTheSlicesOfALaunch() throws InterruptedException {
        countWhileCollecting(16, 256);
    }

    /** It soon moves to copies, since pinning them all for each slice costs more. */
    @Test
    public void aLongLaunchMayHaveVeryManyRows() throws InterruptedException {
        countWhileCollecting(20000, 100);
    }

    private static void countWhileCollecting(int rows, int length) throws InterruptedException {
        int[][] counts = new int[rows][length];
        Kernel kernel = new Kernel() {
            @Override public void run() {
                counts[getGlobalId(1)][getGlobalId(0)]++;
            }
        };
        Range range = Range.create2D(length, rows);
        kernel.execute(range);
        Arrays.setAll(counts, row -> new int[length]);
        Thread collector = new Thread(() -> {
            while (kernel.getCurrentPass() < 1) {
                Thread.yield();
            }
            Checks.awaitCollections(2);
            for (long end = System.nanoTime() + 250_000_000; rows > length && System.nanoTime() < end;) {
                LockSupport.parkNanos(10_000_000);
            }
            kernel.cancelMultiPass();
        });
        collector.start();
        kernel.execute(range, Integer.MAX_VALUE);
        collector.join();
        assertTrue(counts[0][0] > 0);
        for (int[] row : counts) {
            assertEach(row, x -> counts[0][0]);
        }
    }
}
