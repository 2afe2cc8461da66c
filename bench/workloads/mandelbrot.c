/* Escape times: a loop whose length differs from one item to the next. */
#include "../workload.h"

enum { MOST_STEPS = 256 };

HELPER int escape_time(int x, int y, float pixel, int most_steps) {
    float c_real = x * pixel - 2.0f, c_imaginary = y * pixel - 1.5f;
    float real = 0, imaginary = 0;
    int steps = 0;
    while (steps < most_steps && real * real + imaginary * imaginary <= 4.0f) {
        float next_real = real * real - imaginary * imaginary + c_real;
        imaginary = 2.0f * real * imaginary + c_imaginary;
        real = next_real;
        steps++;
    }
    return steps;
}

WEFT_KERNEL void mandelbrot(int width, float pixel, int most_steps, int *image) {
    int x = weft_global_id(0), y = weft_global_id(1);
    image[y * width + x] = escape_time(x, y, pixel, most_steps);
}

static int n, *image;

static void set_up(int size) {
    n = size;
    image = new_int_output(n * n);
}

static void launch(void) {
    LAUNCH(mandelbrot, weft_range(n, n), n, 3.0f / n, MOST_STEPS, DATA(image));
}

static void loop(void) {
    int width = n, *out = image;
#pragma omp parallel for schedule(dynamic)
    for (int y = 0; y < width; y++)
#pragma omp simd
        for (int x = 0; x < width; x++)
            out[y * width + x] = escape_time(x, y, 3.0f / width, MOST_STEPS);
}

static struct cost cost(void) {
    return cost_of(n * n, 4, 4 + 10 * sum_of(image, n * n) / (n * n));
}

WORKLOAD(mandelbrot, .sizes = {256, 1024, 4096}, .outliers = 0.01, .is_compute_bound = true,
         .is_uneven = true)
