package weft.language;

import java.util.Arrays;
import org.junit.Test;
import weft.support.Checks;

/** Objects and arrays that a work item creates. */
public class AllocationsTest {
    static final class Vec {
        float x;
        float y;

        Vec(float x, float y) {
            this.x = x;
            this.y = y;
        }

        Vec plus(Vec other) { return new Vec(x + other.x, y + other.y); }
        Vec times(Vec other) { return new Vec(x * other.x - y * other.y, x * other.y + y * other.x); }
        long hash() { return Float.floatToIntBits(x) * 31L + Float.floatToIntBits(y); }
    }

    static final class Ray {
        Vec origin;
        final Vec direction;

        Ray(Vec origin, Vec direction) {
            this.origin = origin;
            this.direction = direction;
        }
    }

    @Test
    public void anObjectMayBeMadeFromItsPredecessor() {
        new Formula() {
            @Override long value(int i) {
                Vec c = new Vec(i / 100f - 1, 0.3f);
                Vec z = new Vec(0, 0);
                Vec sum = z;
                for (int step = 0; step < 20 && z.x * z.x + z.y * z.y < 4; step++) {
                    z = z.times(z).plus(c);
                    sum = sum.plus(z);
                }
                return sum.hash();
            }
        }.check();
    }

    @Test
    public void earlierObjectsKeepTheirContentsAndIdentity() {
        new Formula() {
            @Override long value(int i) {
                Vec best = null;
                Vec last = null;
                long same = 0;
                for (int step = 0; step < i % 9; step++) {
                    Vec next = new Vec(step * i % 7, step);
                    if (last != null) {
                        last.y += 100;
                    }
                    if (best == null || next.x > best.x) {
                        best = next;
                    }
                    last = next;
                    same = same * 2 + (best == last ? 1 : 0);
                }
                return best == null ? -1 : best.hash() + last.hash() * 7 + same;
            }
        }.check();
    }

    @Test
    public void objectsThatALoopCarriesMaySwap() {
        new Formula() {
            @Override long value(int i) {
                Vec a = new Vec(i, 1);
                Vec b = new Vec(2, -i);
                int step = 0;
                do {
                    Vec old = a;
                    a = step % 3 == 0 ? b.plus(a) : b;
                    b = old;
                    b.x++;
                } while (++step < i % 7);
                return a.hash() * 3 + b.hash();
            }
        }.check();
    }

    /** Neither the caller's variable nor the result of an earlier run of the loop may part from its object. */
    @Test
    public void aCarriedObjectStaysOneWithItsOtherNames() {
        new Formula() {
            Vec advanced(Vec start, int steps) {
                Vec z = start;
                for (int step = 0; step < steps; step++) {
                    z.y++;
                    z = z.plus(z);
                }
                return z;
            }

            @Override long value(int i) {
                Vec first = new Vec(i, 0);
                Vec kept = advanced(first, i % 3);
                long hash = kept == first ? 1 : 0;
                for (int round = 0; round < 3; round++) {
                    Vec next = advanced(new Vec(round, i), i % 4);
                    hash = hash * 31 + kept.hash();
                    kept = next;
                }
                return hash + first.hash();
            }
        }.check();
    }

    @Test
    public void objectsHoldObjects() {
        Vec held = new Vec(0.5f, 2);
        new Formula() {
            @Override long value(int i) {
                Ray ray = new Ray(held, new Vec(i, 1));
                for (int bounce = 0; bounce < i % 5; bounce++) {
                    ray.origin = ray.origin.plus(ray.direction);
                    if (bounce % 2 == 1) {
                        ray = new Ray(ray.direction, ray.origin.times(held));
                    }
                }
                return ray.origin.hash() - ray.direction.hash();
            }
        }.check();
    }

    @Test
    public void arraysAreReturnedSwappedAndCopied() {
        int[] shared = {9, 8, 7, 6};
        new Formula() {
            int[] rotated(int[] a) { return new int[] {a[1], a[2], a[3], a[0] + 1}; }

            @Override long value(int i) {
                int[] a = i % 2 == 0 ? shared : new int[] {i, 1, 2, 3};
                for (int turn = 0; turn < i % 6; turn++) {
                    a = rotated(a);
                }
                int[] b = new int[6];
                Arrays.fill(b, -1);
                System.arraycopy(a, 1, b, i % 3, 3);
                System.arraycopy(b, i % 2, b, 1, 4);
                int[] c = b.clone();
                b[0] = 99;
                return a[0] + 10L * b[i % 6] + 1000L * c[0] + 100000L * Arrays.copyOf(c, 8)[i % 8];
            }
        }.check();
    }

    @Test
    public void arraysOfRowsAndOfObjects() {
        new Formula() {
            @Override long value(int i) {
                double[][] matrix = new double[3][4];
                boolean[][] jagged = {new boolean[1], null, {true, false, true}};
                Vec[] corners = new Vec[3];
                for (int row = 0; row < 3; row++) {
                    corners[row] = new Vec(row, i);
                    for (int column = 0; column <= row; column++) {
                        matrix[row][column] = i * row + column;
                    }
                }
                double[] swapped = matrix[0];
                matrix[0] = matrix[i % 3];
                matrix[i % 3] = swapped;
                boolean[] flags = jagged[i % 3];
                return bits(matrix[0][i % 4] + matrix[2][1]) + corners[i % 3].hash() + corners[0].hash()
                        + (flags == null ? 5 : flags.length + (flags[flags.length - 1] ? 10 : 0));
            }
        }.check();
    }

    @Test
    public void aLengthMayComeFromFields() {
        class Sized extends Formula {
            int radius;
            short[] weights;

            @Override long value(int i) {
                int[] window = new int[2 * radius + 1];
                long[] products = new long[weights.length];
                window[i % window.length] = i;
                products[i % products.length] = weights[0];
                return window[window.length - 1] + products[products.length - 1] * 1000;
            }
        }
        Sized kernel = new Sized();
        for (int radius : new int[] {1, 4, 1}) {
            kernel.radius = radius;
            kernel.weights = new short[radius + 2];
            kernel.weights[0] = -3;
            kernel.check();
        }
    }

    @Test
    public void aLengthMayDifferBetweenItemsWithinABound() {
        class Bounded extends Formula {
            int most = 5;
            int lowest;

            @Override long value(int i) {
                int[] digits = new int[i % most + 1];
                long[][] grid = new long[Math.min(i - lowest, 3)][(i & 3) * 2];
                int[] last = digits;
                for (int turn = 0; turn < i % 3; turn++) {
                    last = Arrays.copyOf(last, i > 50 ? most : 2);
                    last[1] += i + last.length;
                }
                for (long[] row : grid) {
                    Arrays.fill(row, grid.length);
                }
                return last[last.length - 1] + 1000L * digits.length + (i % 4 > 0 ? grid[0][i % 4] << 20 : 0);
            }
        }
        Bounded kernel = new Bounded();
        kernel.check();
        kernel.most = 9;
        kernel.check();
        kernel.lowest = 1;
        kernel.checkFault("-1");
        new Formula() {
            @Override long value(int i) { return (new int[1 + i % 4])[i == 9 ? 2 : 0]; }
        }.checkFault("Index 2 out of bounds for length 2");
    }

    @Test
    public void rowsAndRangesAreCopied() {
        class Copying extends Formula {
            final int[] flat = Checks.ints(100_000, i -> i * i);
            int[][] rows;
            int width = 3;

            @Override long value(int i) {
                int[] own = rows[i].clone();
                float[] weights = new float[rows[0].length + 1];
                own[0] += 5;
                weights[weights.length - 1] = own[own.length - 1];
                int[] record = Arrays.copyOfRange(flat, i * width, (i + 1) * width);
                int[] padded = Arrays.copyOfRange(record, i % 4, i % 4 + 2);
                return own[0] - rows[i][0] + bits(weights[rows[0].length]) + record[2] + padded[0] + padded[1]
                        + Arrays.copyOf(flat, 4)[i % 4];
            }
        }
        Copying kernel = new Copying();
        for (int length : new int[] {4, 2, 70}) {
            kernel.rows = HeapTest.grid(Formula.N, length);
            kernel.check();
        }
        kernel.rows[7] = Checks.ints(300, i -> -i);
        kernel.check();
    }

    @Test
    public void aBadRangeIsNotCopied() {
        class Part extends Formula {
            int from;
            int length;

            @Override long value(int i) { return Arrays.copyOfRange(new int[] {i, 2}, from, from + length).length; }
        }
        Part kernel = new Part();
        for (int[] range : new int[][] {{1, -1}, {-1, 2}, {3, 2}}) {
            kernel.from = range[0];
            kernel.length = range[1];
            kernel.checkFault();
        }
    }

    @Test
    public void kernelFieldsAreScratchForEachItem() {
        new Formula() {
            final int[] even = {1, 2, 3};
            final int[] odd = {4, 5, 6, 7};
            int[] table;
            byte counter;

            void step() { counter += (byte) table[table.length - 1]; }

            @Override long value(int i) {
                counter = (byte) i;
                table = i % 2 == 0 ? even : odd;
                step();
                step();
                return counter;
            }
        }.check();
    }
}
