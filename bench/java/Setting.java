import com.aparapi.Range;

/** What a twin is built from: its size, the random numbers that its C file draws, and ranges that suit the peer. */
final class Setting {
    private final boolean isLarge;
    private final Peer peer;
    /** The state of the generator in bench/harness.c. */
    private long random;

    Setting(boolean isLarge, Peer peer) {
        this.isLarge = isLarge;
        this.peer = peer;
    }

    int size(int small, int large) {
        return isLarge ? large : small;
    }

    /** For a kernel that does not look at its group. */
    Range range(int count) {
        return Range.create(count, largestDivisor(count, peer.groupSize()));
    }

    Range range(int width, int height) {
        int across = largestDivisor(width, peer.groupWidth());
        return Range.create2D(width, height, across, largestDivisor(height, peer.groupSize() / across));
    }

    float[] randomFloats(int count, float low, float high) {
        float[] numbers = new float[count];
        for (int i = 0; i < count; i++) {
            numbers[i] = randomFloat(low, high);
        }
        return numbers;
    }

    int[] randomInts(int count, int limit) {
        int[] numbers = new int[count];
        for (int i = 0; i < count; i++) {
            numbers[i] = randomInt(limit);
        }
        return numbers;
    }

    byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        for (int i = 0; i < count; i++) {
            bytes[i] = (byte) randomInt(256);
        }
        return bytes;
    }

    float randomFloat(float low, float high) {
        return low + (float) (next48() * 0x1p-48) * (high - low);
    }

    int randomInt(int limit) {
        return (int) (next48() >>> 17) % limit;
    }

    private long next48() {
        random = random * 0x5DEECE66DL + 11 & (1L << 48) - 1;
        return random;
    }

    private static int largestDivisor(int number, int limit) {
        int divisor = limit;
        while (number % divisor != 0) {
            divisor--;
        }
        return divisor;
    }
}
