import java.util.stream.IntStream;

/** One step of heat flow over five points, inside a border that stays as it is. */
final class Stencil extends Workload {
    final int width, height;
    final float[] in, out;

    Stencil(Setting setting) {
        width = setting.size(256, 4096);
        height = width;
        in = setting.randomFloats(width * height, 0, 1);
        out = new float[width * height];
        describe(setting.range(width, height), out, 1e-6);
    }

    float mean(int i) {
        return 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
    }

    @Override public void run() {
        int x = getGlobalId(0), y = getGlobalId(1);
        if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
            return;
        }
        int i = y * width + x;
        out[i] = mean(i);
    }

    @Override void streams() {
        IntStream.range(1, height - 1).parallel().forEach(y -> {
            for (int i = y * width + 1; i < (y + 1) * width - 1; i++) {
                out[i] = mean(i);
            }
        });
    }
}
