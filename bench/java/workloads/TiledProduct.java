import com.aparapi.Range;

/** A matrix product through tiles in local memory, between barriers. */
final class TiledProduct extends Product {
    static final int TILE = 16;

    @Local final float[] leftTile = new float[TILE * TILE], rightTile = new float[TILE * TILE];

    TiledProduct(Setting setting) {
        super(setting);
        range = Range.create2D(size, size, TILE, TILE);
    }

    @Override public void run() {
        int column = getGlobalId(0), row = getGlobalId(1);
        int x = getLocalId(0), y = getLocalId(1);
        float sum = 0;
        for (int start = 0; start < size; start += TILE) {
            leftTile[y * TILE + x] = left[row * size + start + x];
            rightTile[y * TILE + x] = right[(start + y) * size + column];
            localBarrier();
            for (int k = 0; k < TILE; k++) {
                sum += leftTile[y * TILE + k] * rightTile[k * TILE + x];
            }
            localBarrier();
        }
        product[row * size + column] = sum;
    }
}
