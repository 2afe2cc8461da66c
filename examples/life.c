/* Conway's Life on a torus. The board stays on the device, and is fetched only to be drawn. */
#include <err.h>
#include <stdio.h>
#include <weft.h>

enum { WIDTH = 64, HEIGHT = 16, FRAMES = 3, GENERATIONS_PER_FRAME = 40 };

/* Each pass is a generation, which reads one board and writes the other. */
WEFT_KERNEL void step(char boards[2][HEIGHT][WIDTH]) {
    int x = weft_global_id(0), y = weft_global_id(1), from = weft_pass() % 2;
    int alive = 0; /* in the cell and around it */
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            alive += boards[from][(y + dy + HEIGHT) % HEIGHT][(x + dx + WIDTH) % WIDTH];
    boards[1 - from][y][x] = alive == 3 || (alive == 4 && boards[from][y][x]);
}

/* A row of gliders, which move one cell down and right in every four generations. */
static char glider_cell(int x, int y, int generation) {
    static const char glider[3][3] = {{0, 1, 0}, {0, 0, 1}, {1, 1, 1}};
    int column = (x - generation / 4) & 7, row = (y - generation / 4) & (HEIGHT - 1);
    return column < 3 && row < 3 && glider[row][column];
}

static void draw_and_check(char board[HEIGHT][WIDTH], int generation) {
    printf("Generation %d\n", generation);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            if (board[y][x] != glider_cell(x, y, generation))
                errx(1, "cell (%d, %d) is wrong", x, y);
            putchar(board[y][x] ? '#' : '.');
        }
        putchar('\n');
    }
}

int main(void) {
    static char boards[2][HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            boards[0][y][x] = glider_cell(x, y, 0);

    weft_buffer *buffer;
    if (weft_buffer_create(weft_array(&boards[0][0][0], sizeof boards), &buffer) != WEFT_OK)
        errx(1, "%s", weft_last_error());

    /* An even number of passes leaves the latest generation in the first board. */
    weft_range range = weft_passes(weft_range(WIDTH, HEIGHT), GENERATIONS_PER_FRAME);
    for (int frame = 1; frame <= FRAMES; frame++) {
        if (weft_run(step, range, buffer) != WEFT_OK ||
            weft_get_part(buffer, 0, WIDTH * HEIGHT) != WEFT_OK)
            errx(1, "%s", weft_last_error());
        draw_and_check(boards[0], frame * GENERATIONS_PER_FRAME);
    }
    weft_buffer_free(buffer);
    return 0;
}
