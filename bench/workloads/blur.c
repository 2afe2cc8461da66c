/* A box filter with clamped edges, over a range of one dimension. */
#include "../workload.h"

enum { RADIUS = 2 };

HELPER float box_mean(int x, int y, int width, int height, int radius, const float *image) {
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            sum += image[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    return sum / ((2 * radius + 1) * (2 * radius + 1));
}

WEFT_KERNEL void blur(int width, int height, int radius, const float *in, float *out) {
    int id = weft_global_id(0);
    out[id] = box_mean(id % width, id / width, width, height, radius, in);
}

static int width, height;
static float *in, *out;

static void set_up(int size) {
    width = size;
    height = size * 9 / 16;
    in = random_floats(width * height, 0, 1);
    out = new_float_output(width * height);
}

static void launch(void) {
    LAUNCH(blur, weft_range(width * height), width, height, RADIUS, DATA(in), DATA(out));
}

static void loop(void) {
#pragma omp parallel for
    for (int y = 0; y < height; y++)
#pragma omp simd
        for (int x = 0; x < width; x++)
            out[y * width + x] = box_mean(x, y, width, height, RADIUS, in);
}

static struct cost cost(void) {
    return cost_of(width * height, 8, (2 * RADIUS + 1) * (2 * RADIUS + 1) + 1);
}

WORKLOAD(blur, .sizes = {300, 1920, 7680}, .tolerance = 1e-6)
