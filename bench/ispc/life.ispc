#include "part.isph"

export void life_part(PART, uniform int width, uniform int height, uniform int boards[]) {
    uniform int from = pass % 2 * width * height;
    uniform int to = width * height - from;
    const uniform int *uniform board = boards + from;
    foreach (id = first ... end) {
        int x = id % width, y = id / width;
        int left = (x + width - 1) % width, right = (x + 1) % width;
        int above = (y + height - 1) % height * width, below = (y + 1) % height * width;
        int row = y * width;
        int neighbours = board[above + left] + board[above + x] + board[above + right] +
                         board[row + left] + board[row + right] + board[below + left] +
                         board[below + x] + board[below + right];
        boards[to + id] = or(neighbours == 3, and(neighbours == 2, board[id] == 1)) ? 1 : 0;
    }
}
