import java.util.stream.IntStream;

/** A sparse matrix, stored by rows of uneven length, times a vector. */
final class SparseRows extends Workload {
    static final int LONGEST_ROW = 32;

    final int[] starts, columns;
    final float[] values, vector, product;

    SparseRows(Setting setting) {
        int n = setting.size(1 << 12, 1 << 18);
        starts = setting.randomInts(n + 1, LONGEST_ROW + 1);
        starts[0] = 0;
        for (int row = 0; row < n; row++) {
            starts[row + 1] += starts[row];
        }
        columns = setting.randomInts(starts[n], n);
        values = setting.randomFloats(starts[n], -1, 1);
        vector = setting.randomFloats(n, -1, 1);
        product = new float[n];
        describe(setting.range(n), product, 1e-5);
    }

    float rowProduct(int row) {
        float sum = 0;
        for (int k = starts[row]; k < starts[row + 1]; k++) {
            sum += values[k] * vector[columns[k]];
        }
        return sum;
    }

    @Override public void run() {
        int row = getGlobalId();
        product[row] = rowProduct(row);
    }

    @Override void streams() {
        IntStream.range(0, product.length).parallel().forEach(row -> product[row] = rowProduct(row));
    }
}
