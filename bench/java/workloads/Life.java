import java.util.Arrays;
import java.util.stream.IntStream;

/** Conway's game on a board whose edges wrap, a pass for each generation. */
final class Life extends Workload {
    static final int GENERATIONS = 20;

    final int width, height;
    /** Holds two, which take turns. */
    final int[] boards;

    Life(Setting setting) {
        width = setting.size(100, 720);
        height = width;
        boards = Arrays.copyOf(setting.randomInts(width * height, 2), 2 * width * height);
        describe(setting.range(width * height), boards, 0);
    }

    /** Takes where the three rows start. */
    int nextState(int left, int x, int right, int above, int row, int below) {
        int neighbours = boards[above + left] + boards[above + x] + boards[above + right] + boards[row + left]
                + boards[row + right] + boards[below + left] + boards[below + x] + boards[below + right];
        return neighbours == 3 || (neighbours == 2 && boards[row + x] == 1) ? 1 : 0;
    }

    @Override public void run() {
        int id = getGlobalId(), x = id % width, y = id / width;
        int from = getPassId() % 2 * width * height, to = width * height - from;
        int above = from + (y + height - 1) % height * width, below = from + (y + 1) % height * width;
        boards[to + id] = nextState((x + width - 1) % width, x, (x + 1) % width, above, from + y * width, below);
    }

    @Override void launch() {
        execute(range, GENERATIONS);
    }

    /** A row at a time, and with no division for each cell. */
    @Override void streams() {
        for (int generation = 0; generation < GENERATIONS; generation++) {
            int from = generation % 2 * width * height, to = width * height - from;
            IntStream.range(0, height).parallel().forEach(y -> {
                int above = from + (y + height - 1) % height * width, below = from + (y + 1) % height * width;
                for (int x = 0; x < width; x++) {
                    int left = x == 0 ? width - 1 : x - 1, right = x == width - 1 ? 0 : x + 1;
                    boards[to + y * width + x] = nextState(left, x, right, above, from + y * width, below);
                }
            });
        }
    }
}
