/** Interleaved red, green and blue bytes to one byte of brightness. */
final class Grayscale extends Workload {
    final byte[] rgb, gray;

    Grayscale(Setting setting) {
        int n = setting.size(320 * 240, 3840 * 2160);
        rgb = setting.randomBytes(3 * n);
        gray = new byte[n];
        describe(setting.range(n), gray, 0);
    }

    static byte brightness(int red, int green, int blue) {
        return (byte) ((77 * red + 150 * green + 29 * blue) >> 8);
    }

    void convert(int i) {
        gray[i] = brightness(rgb[3 * i] & 0xff, rgb[3 * i + 1] & 0xff, rgb[3 * i + 2] & 0xff);
    }

    @Override public void run() {
        convert(getGlobalId());
    }

    @Override void streams() {
        inBlocks(gray.length, (start, end) -> {
            for (int i = start; i < end; i++) {
                convert(i);
            }
        });
    }
}
