#include "part.isph"

export void mandelbrot_part(PART, uniform int width, uniform float pixel, uniform int most_steps,
                            uniform int image[]) {
    for (uniform int y = first; y < end; y++)
        foreach (x = 0 ... width) {
            float c_real = x * pixel - 2.0f, c_imaginary = y * pixel - 1.5f;
            float real = 0, imaginary = 0;
            int steps = 0;
            while (and(steps < most_steps, real * real + imaginary * imaginary <= 4.0f)) {
                // Lanes that have escaped need not be kept as they were.
                unmasked {
                    float next_real = real * real - imaginary * imaginary + c_real;
                    imaginary = 2.0f * real * imaginary + c_imaginary;
                    real = next_real;
                }
                steps++;
            }
            image[y * width + x] = steps;
        }
}
