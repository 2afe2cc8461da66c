/* Kernels of 1, 2, 5 and 10 stages, to show how compiling grows with a kernel's size. One stage is
 * as large as the largest workload, and mixes what they do. Only their first launch is timed. */
#include "workload.h"

enum { WIDTH = 64, TAPS = 5 };

HELPER float stage(int number, float value, int x, int y, int width, const float *image,
                   const float *taps, int tap_count) {
    int left = clamp(x - number, 0, width - 1), right = clamp(x + number, 0, width - 1);
    int above = clamp(y - number, 0, width - 1), below = clamp(y + number, 0, width - 1);
    value += image[above * width + x] + image[below * width + x] - image[y * width + left] -
             image[y * width + right];
    for (int k = 0; k < tap_count; k++)
        value += taps[k] * image[y * width + (x + k * number) % width];
    for (int halvings = 0; halvings < 10 + number && fabsf(value) > 1; halvings++)
        value /= 2;
    if (value > 0)
        value = logf(1 + value) * expf(-value);
    else
        value = sinf(value) / sqrtf((float)number - value);
    double angle = (double)value * number;
    value += (float)atan2(sin(angle), cos(angle + x));
    return value + taps[(int)fabsf(value * 100) % tap_count];
}

#define STAGE(number) value = stage(number, value, x, y, width, image, taps, tap_count);
#define STAGES_1 STAGE(1)
#define STAGES_2 STAGES_1 STAGE(2)
#define STAGES_5 STAGES_2 STAGE(3) STAGE(4) STAGE(5)
#define STAGES_10 STAGES_5 STAGE(6) STAGE(7) STAGE(8) STAGE(9) STAGE(10)

static float *pixels, *weights, *results;

static void set_up(int size) {
    pixels = random_floats((size_t)size * size, 0, 1);
    weights = random_floats(TAPS, -1, 1);
    results = new_float_output((size_t)size * size);
}

#define GROWN(count)                                                                               \
    WEFT_KERNEL void grown_##count(int width, const float *image, const float *taps,               \
                                   int tap_count, float *out) {                                    \
        int x = weft_global_id(0), y = weft_global_id(1);                                          \
        float value = 0;                                                                           \
        STAGES_##count;                                                                            \
        out[y * width + x] = value;                                                                \
    }                                                                                              \
    static void launch_##count(void) {                                                             \
        LAUNCH(grown_##count, weft_range(WIDTH, WIDTH), WIDTH, DATA(pixels), DATA(weights), TAPS,  \
               DATA(results));                                                                     \
    }                                                                                              \
    __attribute__((constructor)) static void register_##count(void) {                              \
        static const struct workload workload = {                                                  \
            .name = "grown_" #count, .set_up = set_up, .run = launch_##count, .sizes = {WIDTH}};   \
        register_workload(&workload);                                                              \
    }

GROWN(1)
GROWN(2)
GROWN(5)
GROWN(10)
