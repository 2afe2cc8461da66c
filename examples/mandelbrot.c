/* Renders the Mandelbrot set to a PNG file, and times Weft beside a plain loop that calls the same
 * function. Usage: mandelbrot [FILE] */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <weft.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { WIDTH = 1600, HEIGHT = 1200, MAX_STEPS = 256 };

static int steps_to_escape(int column, int row) {
    float cx = -2.25f + column * (3.2f / WIDTH), cy = -1.2f + row * (2.4f / HEIGHT);
    float x = 0, y = 0;
    int steps = 0;
    for (; steps < MAX_STEPS && x * x + y * y <= 4; steps++) {
        float next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
    }
    return steps;
}

WEFT_KERNEL void mandelbrot(int steps[HEIGHT][WIDTH]) {
    int column = weft_global_id(0), row = weft_global_id(1);
    steps[row][column] = steps_to_escape(column, row);
}

static double now_in_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static double time_weft(int steps[HEIGHT][WIDTH]) {
    double start = now_in_ms();
    if (weft_run(mandelbrot, weft_range(WIDTH, HEIGHT), weft_array(steps, HEIGHT)) != WEFT_OK)
        errx(1, "%s", weft_last_error());
    return now_in_ms() - start;
}

static double time_plain_loop(int steps[HEIGHT][WIDTH]) {
    double start = now_in_ms();
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            steps[row][column] = steps_to_escape(column, row);
    return now_in_ms() - start;
}

static void save_picture(const char *path, int steps[HEIGHT][WIDTH]) {
    static unsigned char pixels[HEIGHT][WIDTH][3];
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++) {
            float t = sqrtf((float)steps[row][column] / MAX_STEPS), u = 1 - t;
            pixels[row][column][0] = (unsigned char)(2400 * u * t * t * t);
            pixels[row][column][1] = (unsigned char)(3800 * u * u * t * t);
            pixels[row][column][2] = (unsigned char)(2100 * u * u * u * t);
        }
    if (!stbi_write_png(path, WIDTH, HEIGHT, 3, pixels, sizeof pixels[0]))
        err(1, "cannot write %s", path);
}

int main(int argc, char **argv) {
    static int steps[HEIGHT][WIDTH], plain_steps[HEIGHT][WIDTH];
    const char *path = argc > 1 ? argv[1] : "mandelbrot.png";

    double first = time_weft(steps); /* compiles the kernel, or finds it in the cache */
    double warm = time_weft(steps);
    double plain = time_plain_loop(plain_steps);
    if (memcmp(steps, plain_steps, sizeof steps) != 0)
        errx(1, "the two pictures differ");

    printf("Plain C loop %8.1f ms\n", plain);
    printf("Weft         %8.1f ms, %.0f times as fast (first launch %.1f ms)\n", warm, plain / warm,
           first);
    save_picture(path, steps);
    printf("Both give the same picture: %s\n", path);
    return 0;
}
