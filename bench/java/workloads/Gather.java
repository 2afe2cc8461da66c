/** Look-ups at random places in a table. */
final class Gather extends Workload {
    final float[] table, found;
    final int[] places;

    Gather(Setting setting) {
        int n = setting.size(1 << 16, 1 << 23);
        table = setting.randomFloats(n / 16, 0, 1);
        places = setting.randomInts(n, n / 16);
        found = new float[n];
        describe(setting.range(n), found, 0);
    }

    @Override public void run() {
        int i = getGlobalId();
        found[i] = table[places[i]];
    }

    @Override void streams() {
        inBlocks(found.length, (start, end) -> {
            for (int i = start; i < end; i++) {
                found[i] = table[places[i]];
            }
        });
    }
}
