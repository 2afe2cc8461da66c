/** A matrix product, with one dot product for each item. */
final class NaiveProduct extends Product {
    NaiveProduct(Setting setting) {
        super(setting);
    }

    @Override public void run() {
        int column = getGlobalId(0), row = getGlobalId(1);
        float sum = 0;
        for (int k = 0; k < size; k++) {
            sum += left[row * size + k] * right[k * size + column];
        }
        product[row * size + column] = sum;
    }
}
