import java.util.Arrays;
import java.util.stream.IntStream;

/** What the matrix products share. */
abstract class Product extends Workload {
    final int size;
    final float[] left, right, product;

    Product(Setting setting) {
        size = setting.size(128, 800);
        left = setting.randomFloats(size * size, -1, 1);
        right = setting.randomFloats(size * size, -1, 1);
        product = new float[size * size];
        describe(setting.range(size, size), product, 1e-5);
    }

    /** With k outside the columns, and on rows that are arrays of their own: only then does the JIT vectorize it. */
    @Override void streams() {
        float[][] rightRows = new float[size][];
        Arrays.setAll(rightRows, k -> Arrays.copyOfRange(right, k * size, (k + 1) * size));
        IntStream.range(0, size).parallel().forEach(row -> {
            float[] sums = new float[size];
            for (int k = 0; k < size; k++) {
                addMultiple(sums, left[row * size + k], rightRows[k]);
            }
            System.arraycopy(sums, 0, product, row * size, size);
        });
    }

    private static void addMultiple(float[] sums, float weight, float[] row) {
        for (int column = 0; column < sums.length; column++) {
            sums[column] += weight * row[column];
        }
    }
}
