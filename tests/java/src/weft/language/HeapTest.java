package weft.language;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static weft.support.Checks.assertEach;
import static weft.support.Checks.ints;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.Test;

/** The arrays and objects that a kernel reaches from its fields. */
public class HeapTest {
    private static final int N = Formula.N;

    static int[][] grid(int rows, int columns) {
        return IntStream.range(0, rows).mapToObj(y -> ints(columns, x -> 100 * y + x)).toArray(int[][]::new);
    }

    @Test
    public void rowsMayChangeShapeBetweenExecutes() {
        class Rows extends Formula {
            int[][] rows = grid(N, 3);

            @Override long value(int i) {
                int[] row = rows[i];
                return row == null ? -1 : row.length * 1000L + (row.length > 0 ? row[row.length - 1] : 0)
                        + (row == rows[0] ? 500000 : 0);
            }
        }
        Rows kernel = new Rows();
        kernel.check();
        kernel.rows[4][2] = -9;
        kernel.check();
        kernel.rows[7] = new int[] {1, 2, 3, 4};
        kernel.rows[9] = kernel.rows[0];
        kernel.check();
        kernel.rows[8] = null;
        kernel.rows[0] = new int[0];
        kernel.rows[1] = new int[0];
        kernel.check();
        kernel.rows = grid(N, 5);
        kernel.check();
    }

    @Test
    public void fourDimensionsOfBooleans() {
        boolean[][][][] cells = new boolean[2][3][4][5];
        cells[1][2][3][4] = true;
        new Kernel() {
            @Override public void run() {
                int i = getGlobalId();
                cells[i / 60][i / 20 % 3][i / 5 % 4][i % 5] ^= i % 7 == 0;
            }
        }.execute(120);
        assertEach(ints(120, i -> cells[i / 60][i / 20 % 3][i / 5 % 4][i % 5] ? 1 : 0),
                i -> i % 7 == 0 && i != 119 ? 1 : 0);
    }

    @Test
    public void aRowThatIsAlsoAFieldOrInAnotherArrayIsOneArray() {
        class Sharing extends Kernel {
            int[][] first = grid(2, N);
            int[][] second = grid(2, N);
            int[] row = new int[N];
            final int[] seen = new int[N];

            @Override public void run() {
                int i = getGlobalId();
                first[1][i] += 1;
                row[i] += 10;
                seen[i] = second[0][i];
            }
        }
        Sharing kernel = new Sharing();
        kernel.execute(N);
        assertEach(kernel.seen, i -> i);
        kernel.row = kernel.first[1];
        kernel.execute(N);
        assertEach(kernel.row, i -> 112 + i);
        kernel.second[0] = kernel.row;
        kernel.execute(N);
        assertEach(kernel.seen, i -> 123 + i);
    }

    @Test
    public void gridsMaySwapInExplicitMode() {
        class Stepping extends Kernel {
            int[][] from = grid(3, N);
            int[][] to = new int[3][N];

            @Override public void run() {
                to[getGlobalId(1)][getGlobalId(0)] = from[getGlobalId(1)][getGlobalId(0)] + 1;
            }
        }
        Stepping kernel = new Stepping();
        kernel.setExplicit(true);
        kernel.put(kernel.from).put(kernel.to);
        for (int step = 0; step < 5; step++) {
            kernel.execute(Range.create2D(N, 3));
            int[][] old = kernel.from;
            kernel.from = kernel.to;
            kernel.to = old;
        }
        kernel.get(kernel.from);
        assertEach(kernel.from[2], x -> 205 + x);
    }

    @Test
    public void rowsMoveSinglyAndMayBeReplacedInExplicitMode() {
        int[][] cells = grid(3, N);
        Kernel kernel = new Kernel() {
            @Override public void run() { cells[getGlobalId(1)][getGlobalId(0)]++; }
        };
        Range range = Range.create2D(N, 3);
        kernel.setExplicit(true);
        kernel.execute(range).get(cells).execute(range).get(cells[1], 2, 1);
        assertEach(cells[1], x -> 101 + x + (x == 2 ? 1 : 0));
        cells[0] = new int[N];
        kernel.get(cells[1]).get(cells[2]).put(cells).execute(range);
        Arrays.fill(cells[2], 50);
        kernel.put(cells[2]).execute(range).get(cells);
        assertArrayEquals(new int[][] {ints(N, x -> 2), ints(N, x -> 104 + x), ints(N, x -> 51)}, cells);
    }

    abstract static class Shape {
        final float[] colour = {1, 2, 3};
        Shape next;
        char letter = '\uffee';

        abstract double area();
    }

    static final class Circle extends Shape {
        double radius = 1.5;

        @Override double area() { return 3 * radius * radius; }
    }

    static final class Box extends Shape {
        short side = -4;

        @Override double area() { return side * side + colour[2]; }
    }

    @Test
    public void objectsOfSeveralClassesWithListsAndNulls() {
        Shape[] shapes = new Shape[N];
        Arrays.setAll(shapes, i -> i % 2 == 0 ? new Circle() : new Box());
        Formula kernel = new Formula() {
            @Override long value(int i) {
                double total = 0;
                for (Shape shape = shapes[i]; shape != null; shape = shape.next) {
                    total = total * 2 + shape.area() + shape.letter;
                }
                return bits(total);
            }
        };
        kernel.check();
        for (int i = 1; i < N; i++) {
            shapes[i].next = shapes[i / 3];
            shapes[i].colour[2] = i;
        }
        shapes[5] = null;
        kernel.check();
    }

    record Tree(int key, Tree left, Tree right) {
        static Tree of(int from, int to) {
            int middle = (from + to) / 2;
            return from == to ? null : new Tree(middle, of(from, middle), of(middle + 1, to));
        }
    }

    @Test
    public void aLoopMayWalkATreeFromAField() {
        class Searching extends Formula {
            Tree root;

            @Override long value(int i) {
                long trail = 0;
                for (Tree node = root; node != null && node.key() != i;) {
                    trail = trail * 31 + node.key();
                    node = i < node.key() ? node.left() : node.right();
                }
                return trail;
            }
        }
        Searching kernel = new Searching();
        for (int size : new int[] {20_000, 0, 90}) {
            kernel.root = Tree.of(0, size);
            kernel.check();
        }
    }

    @Test
    public void listsOfTheJdk() {
        List<Circle> circles = new ArrayList<>(List.of(new Circle(), new Circle()));
        circles.get(1).radius = 7;
        new Formula() {
            @Override long value(int i) {
                double total = circles.get(i % circles.size()).area();
                for (Circle circle : circles) {
                    total = total * 2 + circle.radius;
                }
                return bits(total);
            }
        }.check();
        new Formula() {
            @Override long value(int i) { return circles.get(i == 9 ? -4 : 0).letter; }
        }.checkFault("Index -4 out of bounds for length 2");
    }

    @Test
    public void aHashMapIsLookedUp() {
        Map<Integer, Long> roots = new HashMap<>();
        Formula kernel = new Formula() {
            @Override long value(int i) { return roots.getOrDefault(i, -1L); }
        };
        for (int root = 0; root < 12; root++) {
            roots.put(root * root, (long) root);
        }
        kernel.check();
        roots.remove(49);
        kernel.check();
    }

    static final class Cell {
        int count;
        double unused = 2.5;
    }

    @Test
    public void anObjectIsOneHoweverItIsReached() {
        Cell[] cells = new Cell[3];
        Arrays.setAll(cells, i -> new Cell());
        Cell[] others = {cells[1], cells[1]};
        Cell special = cells[1];
        new Kernel() {
            @Override public void run() {
                cells[1].count += 1;
                others[0].count *= 10;
                others[1].count += 2;
                special.count *= 10;
                cells[2].count = special == others[1] && special != cells[0] ? 5 : 6;
            }
        }.execute(1);
        assertArrayEquals(new int[] {0, 120, 5}, ints(3, i -> cells[i].count));
        assertEquals(2.5, cells[1].unused, 0);
    }

    static long found;
    private boolean seen;

    @Test
    public void theHostSeesStoresToStaticsAndHeldObjects() {
        Cell cell = new Cell();
        new Kernel() {
            @Override public void run() {
                if (getGlobalId() == 77) {
                    found += 1L << 40;
                    seen = true;
                    cell.count += 5;
                }
            }
        }.execute(N, 2);
        assertEquals(List.of(1L << 41, true, 10), List.of(found, seen, cell.count));
    }

    @Test
    public void kernelsMayWriteDifferentRowsAtOnce() {
        int[][] cells = new int[2][N];
        IntStream.range(0, 2).parallel().forEach(row -> {
            Kernel kernel = new Kernel() {
                @Override public void run() { cells[row][getGlobalId()]++; }
            };
            for (int round = 0; round < 300; round++) {
                kernel.execute(N);
            }
        });
        assertArrayEquals(new int[][] {ints(N, i -> 300), ints(N, i -> 300)}, cells);
    }

    @Test
    public void theJdksOwnAtomics() {
        AtomicInteger tickets = new AtomicInteger(10);
        AtomicInteger winners = new AtomicInteger();
        AtomicLong total = new AtomicLong(1L << 40);
        AtomicIntegerArray bins = new AtomicIntegerArray(4);
        int[] taken = new int[N];
        new Kernel() {
            @Override public void run() {
                taken[tickets.incrementAndGet() - 11]++;
                total.addAndGet(winners.compareAndSet(0, 1) ? 1000 : 1);
                bins.getAndDecrement(getGlobalId() % bins.length());
            }
        }.execute(N);
        assertEach(taken, i -> 1);
        assertEquals((1L << 40) + 1000 + N - 1, total.get());
        assertEquals("[-33, -33, -33, -32]", bins.toString());
    }

    @Test
    public void atomicsMayRepeatAndNeedNoGetUntilTheyHaveHadOne() {
        AtomicInteger shared = new AtomicInteger();
        AtomicInteger[] bins = {shared, new AtomicInteger(), shared};
        Kernel kernel = new Kernel() {
            @Override public void run() { atomicInc(bins[getGlobalId() % 3]); }
        };
        kernel.setExplicit(true);
        kernel.execute(30);
        assertEquals(20, shared.get());
        kernel.get(bins).execute(30).execute(30);
        assertEquals(20, shared.get());
        kernel.get(bins, 1, 1);
        assertEquals("[20, 30, 20]", Arrays.toString(bins));
    }

    @Test
    public void localAndScratchArraysOfRowsAndAtomics() {
        int[] out = new int[32];
        new Kernel() {
            @Local final int[][] tile = new int[4][4];
            @Local(groupDivisor = 8) AtomicInteger[] sums;
            @Scratch final long[][][] history = new long[2][4][4];

            @Override public void run() {
                int x = getLocalId() % tile[0].length;
                int y = getLocalId() / tile.length;
                tile[y][x] = getGlobalId();
                atomicAdd(sums[x % sums.length], 1);
                localBarrier();
                history[getGroupId()][y][x] += tile[x][y] + 100 * atomicGet(sums[0]);
                out[getGlobalId()] = (int) history[getGroupId()][y][x];
            }
        }.execute(Range.create(32, 16)).execute(Range.create(32, 16));
        assertEach(out, i -> 2 * (i / 16 * 16 + i % 4 * 4 + i % 16 / 4 + 800));
    }

    @Test
    public void arraysAreComparedChosenAndEmpty() {
        class Choosing extends Formula {
            long[] a = {1, 2};
            long[] b = {};

            @Override long value(int i) {
                long[] chosen = i % 2 == 0 ? a : b;
                return (a == b ? 100 : 0) + (chosen == null ? -1 : chosen.length == 0 ? 50 : chosen[1]);
            }
        }
        Choosing kernel = new Choosing();
        kernel.check();
        kernel.b = kernel.a;
        kernel.check();
        kernel.a = null;
        kernel.check();
    }

    @Test
    public void kernelsOnSeveralThreadsMayShareRowsAndAtomics() {
        AtomicInteger[] total = {new AtomicInteger()};
        int[][] counts = new int[1][40];
        long[][] sums = new long[1][40];
        IntStream.range(0, 4).mapToObj(part -> CompletableFuture.runAsync(() -> {
            Kernel kernel = new Kernel() {
                @Override public void run() {
                    counts[0][10 * part + getGlobalId()]++;
                    sums[0][10 * part + getGlobalId()] += 2;
                }
            };
            Kernel counter = new Kernel() {
                @Override public void run() { atomicInc(total[0]); }
            };
            for (int i = 0; i < 500; i++) {
                kernel.execute(10);
                counter.execute(10);
            }
        }, task -> new Thread(task).start())).toList().forEach(CompletableFuture::join);
        assertEquals(40 * 500, Arrays.stream(counts[0]).sum());
        assertEquals(40 * 1000, Arrays.stream(sums[0]).sum());
        assertEquals(40 * 500, total[0].get());
    }
}
