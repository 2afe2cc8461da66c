import java.util.stream.IntStream;

/** The edges in an image of bytes, whose borders are clamped. */
final class Sobel extends Workload {
    final int width, height;
    final byte[] in, out;

    Sobel(Setting setting) {
        width = setting.size(320, 2600);
        height = width * 3 / 4;
        in = setting.randomBytes(width * height);
        out = new byte[width * height];
        describe(setting.range(width, height), out, 0);
    }

    int at(int index) {
        return in[index] & 0xff;
    }

    byte edgeStrength(int x, int y) {
        int left = max(x - 1, 0), right = min(x + 1, width - 1);
        int above = max(y - 1, 0) * width, below = min(y + 1, height - 1) * width;
        int row = y * width;
        int across = at(above + right) + 2 * at(row + right) + at(below + right)
                - at(above + left) - 2 * at(row + left) - at(below + left);
        int down = at(below + left) + 2 * at(below + x) + at(below + right)
                - at(above + left) - 2 * at(above + x) - at(above + right);
        int strength = abs(across) + abs(down);
        return (byte) (strength > 255 ? 255 : strength);
    }

    @Override public void run() {
        int x = getGlobalId(0), y = getGlobalId(1);
        out[y * width + x] = edgeStrength(x, y);
    }

    @Override void streams() {
        IntStream.range(0, height).parallel().forEach(y -> {
            for (int x = 0; x < width; x++) {
                out[y * width + x] = edgeStrength(x, y);
            }
        });
    }
}
