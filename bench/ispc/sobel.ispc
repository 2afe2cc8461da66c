#include "part.isph"

// ISPC does not widen bytes before it adds them.
#define PIXEL(i) ((int)image[i])

export void sobel_part(PART, uniform int width, uniform int height, const uniform uint8 image[],
                       uniform uint8 edges[]) {
    for (uniform int y = first; y < end; y++) {
        uniform int above = clamp(y - 1, 0, height - 1) * width, row = y * width;
        uniform int below = clamp(y + 1, 0, height - 1) * width;
        foreach (x = 0 ... width) {
            int left = clamp(x - 1, 0, width - 1), right = clamp(x + 1, 0, width - 1);
            int across = PIXEL(above + right) + 2 * PIXEL(row + right) + PIXEL(below + right) -
                         PIXEL(above + left) - 2 * PIXEL(row + left) - PIXEL(below + left);
            int down = PIXEL(below + left) + 2 * PIXEL(below + x) + PIXEL(below + right) -
                       PIXEL(above + left) - 2 * PIXEL(above + x) - PIXEL(above + right);
            edges[row + x] = (uint8)min(abs(across) + abs(down), 255);
        }
    }
}
