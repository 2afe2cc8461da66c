import java.util.stream.IntStream;

/** Rounds of integer mixing, on 32-bit and on 64-bit values. */
final class Hash extends Workload {
    final int[] keys, hashes;
    int rounds = 8;

    Hash(Setting setting) {
        int n = setting.size(20000, 1 << 21);
        keys = setting.randomInts(n, Integer.MAX_VALUE);
        hashes = new int[n];
        describe(setting.range(n), hashes, 0);
    }

    int mixed(int key) {
        int narrow = key;
        long wide = key & 0xffffffffL;
        for (int round = 0; round < rounds; round++) {
            narrow = (narrow ^ (narrow >>> 16)) * 0x85ebca6b;
            narrow = ((narrow << 13) | (narrow >>> 19)) + round;
            wide = (wide ^ (wide >>> 31)) * 0x9e3779b97f4a7c15L + (narrow & 0xffffffffL);
        }
        return narrow ^ (int) (wide >>> 32);
    }

    @Override public void run() {
        int i = getGlobalId();
        hashes[i] = mixed(keys[i]);
    }

    @Override void streams() {
        IntStream.range(0, keys.length).parallel().forEach(i -> hashes[i] = mixed(keys[i]));
    }
}
