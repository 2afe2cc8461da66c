import java.util.stream.IntStream;

/** A box filter with clamped edges, over a range of one dimension. */
final class Blur extends Workload {
    final int width, height;
    final float[] in, out;
    int radius = 2;

    Blur(Setting setting) {
        width = setting.size(300, 1920);
        height = width * 9 / 16;
        in = setting.randomFloats(width * height, 0, 1);
        out = new float[width * height];
        describe(setting.range(width * height), out, 1e-6);
    }

    float boxMean(int x, int y) {
        float sum = 0;
        for (int dy = -radius; dy <= radius; dy++) {
            for (int dx = -radius; dx <= radius; dx++) {
                sum += in[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
            }
        }
        return sum / ((2 * radius + 1) * (2 * radius + 1));
    }

    @Override public void run() {
        int id = getGlobalId();
        out[id] = boxMean(id % width, id / width);
    }

    @Override void streams() {
        IntStream.range(0, height).parallel().forEach(y -> {
            for (int x = 0; x < width; x++) {
                out[y * width + x] = boxMean(x, y);
            }
        });
    }
}
