import java.util.stream.IntStream;

/** Escape times: a loop whose length differs from one item to the next. */
final class Mandelbrot extends Workload {
    final int width;
    final float pixel;
    final int[] image;
    int mostSteps = 256;

    Mandelbrot(Setting setting) {
        width = setting.size(256, 1024);
        pixel = 3.0f / width;
        image = new int[width * width];
        describe(setting.range(width, width), image, 0);
        outliers = 0.01;
    }

    int escapeTime(int x, int y) {
        float cReal = x * pixel - 2.0f, cImaginary = y * pixel - 1.5f;
        float real = 0, imaginary = 0;
        int steps = 0;
        while (steps < mostSteps && real * real + imaginary * imaginary <= 4.0f) {
            float nextReal = real * real - imaginary * imaginary + cReal;
            imaginary = 2.0f * real * imaginary + cImaginary;
            real = nextReal;
            steps++;
        }
        return steps;
    }

    @Override public void run() {
        int x = getGlobalId(0), y = getGlobalId(1);
        image[y * width + x] = escapeTime(x, y);
    }

    @Override void streams() {
        IntStream.range(0, width).parallel().forEach(y -> {
            for (int x = 0; x < width; x++) {
                image[y * width + x] = escapeTime(x, y);
            }
        });
    }
}
