import com.aparapi.Kernel;
import com.aparapi.Range;

/** Conway's Life on a torus. The board stays on the device, and is fetched only to be drawn. */
public final class Life extends Kernel {
    private static final int WIDTH = 64;
    private static final int HEIGHT = 16;
    private static final int CELLS = WIDTH * HEIGHT;
    private static final int FRAMES = 3;
    private static final int GENERATIONS_PER_FRAME = 40;
    private static final String[] GLIDER = {".#.", "..#", "###"};

    /** Two boards. Each pass is a generation, which reads one and writes the other. */
    private final byte[] boards = new byte[2 * CELLS];

    @Override
    public void run() {
        int x = getGlobalId(0);
        int y = getGlobalId(1);
        int from = getPassId() % 2 * CELLS;
        int alive = 0; // in the cell and around it
        for (int dy = -1; dy <= 1; dy++) {
            for (int dx = -1; dx <= 1; dx++) {
                alive += boards[from + (y + dy + HEIGHT) % HEIGHT * WIDTH + (x + dx + WIDTH) % WIDTH];
            }
        }
        int cell = y * WIDTH + x;
        boards[CELLS - from + cell] = alive == 3 ? 1 : alive == 4 ? boards[from + cell] : 0;
    }

    /** A row of gliders, which move one cell down and right in every four generations. */
    private static byte gliderCell(int cell, int generation) {
        int column = Math.floorMod(cell % WIDTH - generation / 4, 8);
        int row = Math.floorMod(cell / WIDTH - generation / 4, HEIGHT);
        return (byte) (column < 3 && row < 3 && GLIDER[row].charAt(column) == '#' ? 1 : 0);
    }

    private void drawAndCheck(int generation) {
        StringBuilder picture = new StringBuilder("Generation " + generation);
        for (int cell = 0; cell < CELLS; cell++) {
            if (boards[cell] != gliderCell(cell, generation)) {
                throw new AssertionError("cell " + cell + " is wrong");
            }
            picture.append(cell % WIDTH == 0 ? "\n" : "").append(boards[cell] == 1 ? '#' : '.');
        }
        System.out.println(picture);
    }

    public static void main(String[] args) {
        Life life = new Life();
        for (int cell = 0; cell < CELLS; cell++) {
            life.boards[cell] = gliderCell(cell, 0);
        }
        life.setExplicit(true);
        for (int frame = 1; frame <= FRAMES; frame++) {
            // An even number of passes leaves the latest generation in the first board.
            life.execute(Range.create2D(WIDTH, HEIGHT), GENERATIONS_PER_FRAME).get(life.boards, CELLS);
            life.drawAndCheck(frame * GENERATIONS_PER_FRAME);
        }
        life.dispose();
    }
}
