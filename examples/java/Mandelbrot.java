import com.aparapi.Kernel;
import com.aparapi.Range;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import javax.imageio.ImageIO;

/** Times the Mandelbrot set beside a plain loop that calls the same method. Usage: Mandelbrot [PNG FILE] */
public final class Mandelbrot extends Kernel {
    private static final int WIDTH = 1600;
    private static final int HEIGHT = 1200;
    private static final int MAX_STEPS = 256;

    private final int[] steps = new int[WIDTH * HEIGHT];

    @Override
    public void run() {
        int column = getGlobalId(0);
        int row = getGlobalId(1);
        steps[row * WIDTH + column] = stepsToEscape(column, row);
    }

    private static int stepsToEscape(int column, int row) {
        float cx = -2.25f + column * (3.2f / WIDTH);
        float cy = -1.2f + row * (2.4f / HEIGHT);
        float x = 0;
        float y = 0;
        int count = 0;
        for (; count < MAX_STEPS && x * x + y * y <= 4; count++) {
            float nextX = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = nextX;
        }
        return count;
    }

    public static void main(String[] args) throws IOException {
        Mandelbrot kernel = new Mandelbrot();
        Range range = Range.create2D(WIDTH, HEIGHT);
        double first = kernel.execute(range).getExecutionTime(); // compiles the kernel, or finds it in the cache
        double warm = kernel.execute(range).getExecutionTime();

        int[] plainSteps = new int[WIDTH * HEIGHT];
        long start = System.nanoTime();
        Arrays.setAll(plainSteps, pixel -> stepsToEscape(pixel % WIDTH, pixel / WIDTH));
        double plain = (System.nanoTime() - start) / 1e6;
        if (!Arrays.equals(kernel.steps, plainSteps)) {
            throw new AssertionError("the two pictures differ");
        }

        System.out.printf("Plain Java loop %5.1f ms%n", plain);
        System.out.printf("Weft            %5.1f ms, %.0f times as fast (first execute %.1f ms)%n",
                warm, plain / warm, first);
        if (args.length > 0) {
            Picture.save(kernel.steps, new File(args[0]));
            System.out.println("Both give the same picture: " + args[0]);
        }
        kernel.dispose();
    }

    /** A class of its own, so that the rest runs on a Java without the desktop module. */
    private static final class Picture {
        static void save(int[] steps, File file) throws IOException {
            BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
            for (int pixel = 0; pixel < steps.length; pixel++) {
                float depth = (float) Math.sqrt((double) steps[pixel] / MAX_STEPS);
                image.setRGB(pixel % WIDTH, pixel / WIDTH, Color.HSBtoRGB(0.7f - depth, 0.8f, 4 * depth * (1 - depth)));
            }
            ImageIO.write(image, "png", file);
        }
    }
}
