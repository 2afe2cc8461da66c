/* Conway's game on a board whose edges wrap, a pass for each generation. */
#include "../workload.h"

enum { GENERATIONS = 20 };

HELPER int next_state(int x, int y, int width, int height, const int *board) {
    int left = (x + width - 1) % width, right = (x + 1) % width;
    int above = (y + height - 1) % height * width, below = (y + 1) % height * width;
    int row = y * width;
    int neighbours = board[above + left] + board[above + x] + board[above + right] +
                     board[row + left] + board[row + right] + board[below + left] +
                     board[below + x] + board[below + right];
    return neighbours == 3 || (neighbours == 2 && board[row + x] == 1);
}

/* `boards` holds two, which take turns. */
WEFT_KERNEL void life(int width, int height, int *boards) {
    int id = weft_global_id(0);
    int from = weft_pass() % 2 * width * height, to = width * height - from;
    boards[to + id] = next_state(id % width, id / width, width, height, boards + from);
}

static int n, *boards;

static void set_up(int size) {
    n = size;
    boards = new_int_output(2 * n * n);
    for (int i = 0; i < n * n; i++)
        boards[i] = random_int(2);
}

static void launch(void) {
    LAUNCH(life, weft_passes(weft_range(n * n), GENERATIONS), n, n, DATA(boards));
}

static void loop(void) {
    int size = n;
#pragma omp parallel
    for (int generation = 0; generation < GENERATIONS; generation++) {
        const int *from = boards + generation % 2 * size * size;
        int *to = boards + (generation + 1) % 2 * size * size;
#pragma omp for
        for (int y = 0; y < size; y++)
#pragma omp simd
            for (int x = 0; x < size; x++)
                to[y * size + x] = next_state(x, y, size, size, from);
    }
}

static struct cost cost(void) {
    return cost_of((double)GENERATIONS * n * n, 8, 12);
}

WORKLOAD(life, .sizes = {100, 720, 3000})
