/* The edges in an image of bytes, whose borders are clamped. */
#include "../workload.h"

HELPER uint8_t edge_strength(int x, int y, int width, int height, const uint8_t *image) {
    int left = clamp(x - 1, 0, width - 1), right = clamp(x + 1, 0, width - 1);
    int above = clamp(y - 1, 0, height - 1) * width, below = clamp(y + 1, 0, height - 1) * width;
    int row = y * width;
    int across = image[above + right] + 2 * image[row + right] + image[below + right] -
                 image[above + left] - 2 * image[row + left] - image[below + left];
    int down = image[below + left] + 2 * image[below + x] + image[below + right] -
               image[above + left] - 2 * image[above + x] - image[above + right];
    int strength = abs(across) + abs(down);
    return strength > 255 ? 255 : strength;
}

WEFT_KERNEL void sobel(int width, int height, const uint8_t *in, uint8_t *out) {
    int x = weft_global_id(0), y = weft_global_id(1);
    out[y * width + x] = edge_strength(x, y, width, height, in);
}

static int width, height;
static uint8_t *in, *out;

static void set_up(int size) {
    width = size;
    height = size * 3 / 4;
    in = random_bytes(width * height);
    out = NEW_OUTPUT(uint8_t, width *height, INTEGER_NUMBER);
}

static void launch(void) {
    LAUNCH(sobel, weft_range(width, height), width, height, DATA(in), DATA(out));
}

static void loop(void) {
    int columns = width, rows = height;
    uint8_t *image = in, *edges = out;
#pragma omp parallel for
    for (int y = 0; y < rows; y++)
#pragma omp simd
        for (int x = 0; x < columns; x++)
            edges[y * columns + x] = edge_strength(x, y, columns, rows, image);
}

static struct cost cost(void) {
    return cost_of(width * height, 2, 18);
}

WORKLOAD(sobel, .sizes = {320, 2600, 10000})
