import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Random;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;

/**
 * Two discs of stars fall together under gravity, by the particle-mesh method: stars put their mass on a grid, the
 * potential is relaxed there, and its slope moves the stars. Plain loops over the same methods check the result.
 * Usage: Galaxies [STARS [STEPS]]
 */
public final class Galaxies extends Kernel {
    private static final int SIDE = 256;
    private static final int SWEEPS = 8;
    /** Masses are whole numbers, so that the order of additions does not matter. */
    private static final int MASS = 256;

    // An array for each of a star's numbers, since an array of objects would be copied at each execute.
    private final float[] xs;
    private final float[] ys;
    private final float[] vxs;
    private final float[] vys;
    private final float gravity;
    private final AtomicIntegerArray mass = new AtomicIntegerArray(SIDE * SIDE);
    private final float[][] potential = new float[SIDE][SIDE];

    private Galaxies(int count) {
        xs = new float[count];
        ys = new float[count];
        vxs = new float[count];
        vys = new float[count];
        gravity = 4f / MASS / count;
        Random random = new Random(1);
        for (int i = 0; i < count; i++) {
            int side = i % 2 * 2 - 1;
            float dx = (float) random.nextGaussian() * 12;
            float dy = (float) random.nextGaussian() * 12;
            xs[i] = inside(SIDE / 2 + side * 40 + dx);
            ys[i] = inside(SIDE / 2 + side * 10 + dy);
            vxs[i] = -dy / 40 - side * 0.3f;
            vys[i] = dx / 40;
        }
    }

    private static float inside(float position) {
        return Math.max(1, Math.min(position, SIDE - 3));
    }

    /** Shares a star's mass among the four nodes around it. */
    private void depositStar(int star) {
        int node = (int) ys[star] * SIDE + (int) xs[star];
        int right = (int) (xs[star] % 1 * MASS);
        int lowerRight = (int) (ys[star] % 1 * right);
        int lowerLeft = (int) (ys[star] % 1 * (MASS - right));
        mass.addAndGet(node, MASS - right - lowerLeft);
        mass.addAndGet(node + 1, right - lowerRight);
        mass.addAndGet(node + SIDE, lowerLeft);
        mass.addAndGet(node + SIDE + 1, lowerRight);
    }

    /** Each sweep updates the nodes of one colour of a chessboard, from their neighbours of the other. */
    private void relaxNode(int x, int y, int sweep) {
        if ((x + y + sweep) % 2 == 0) {
            float around = potential[y - 1][x] + potential[y + 1][x] + potential[y][x - 1] + potential[y][x + 1];
            potential[y][x] = around / 4 - gravity * mass.get(y * SIDE + x);
        }
    }

    private void moveStar(int star) {
        int x = Math.round(xs[star]);
        int y = Math.round(ys[star]);
        vxs[star] += potential[y][x - 1] - potential[y][x + 1];
        vys[star] += potential[y - 1][x] - potential[y + 1][x];
        xs[star] = inside(xs[star] + vxs[star]);
        ys[star] = inside(ys[star] + vys[star]);
    }

    public void clear() {
        mass.set(getGlobalId(), 0);
    }

    public void deposit() {
        depositStar(getGlobalId());
    }

    public void relax() {
        relaxNode(getGlobalId(0) + 1, getGlobalId(1) + 1, getPassId());
    }

    @Override
    public void run() {
        moveStar(getGlobalId());
    }

    private void stepWithKernels() {
        execute("clear", Range.create(SIDE * SIDE));
        execute("deposit", Range.create(xs.length));
        execute("relax", Range.create2D(SIDE - 2, SIDE - 2), SWEEPS);
        execute(xs.length);
    }

    private void stepWithLoops() {
        for (int node = 0; node < SIDE * SIDE; node++) {
            mass.set(node, 0);
        }
        IntStream.range(0, xs.length).forEach(this::depositStar);
        for (int sweep = 0; sweep < SWEEPS; sweep++) {
            for (int y = 1; y < SIDE - 1; y++) {
                for (int x = 1; x < SIDE - 1; x++) {
                    relaxNode(x, y, sweep);
                }
            }
        }
        IntStream.range(0, xs.length).forEach(this::moveStar);
    }

    private void draw() {
        for (int y = 64; y < 192; y += 8) {
            StringBuilder line = new StringBuilder();
            for (int x = 32; x < 224; x += 3) {
                double share = Math.sqrt((double) mass.get(y * SIDE + x) / MASS / xs.length);
                line.append(" .:*#@".charAt((int) Math.min(5, share * 200)));
            }
            System.out.println(line);
        }
    }

    public static void main(String[] args) {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 20_000;
        int steps = args.length > 1 ? Integer.parseInt(args[1]) : 10;
        Galaxies galaxies = new Galaxies(count);
        Galaxies expected = new Galaxies(count);
        for (int step = 0; step < steps; step++) {
            galaxies.stepWithKernels();
            expected.stepWithLoops();
        }
        galaxies.dispose();
        for (int i = 0; i < count; i++) {
            if (galaxies.xs[i] != expected.xs[i] || galaxies.ys[i] != expected.ys[i]) {
                throw new AssertionError("star " + i + " is not where plain Java puts it");
            }
        }
        galaxies.draw();
    }
}
