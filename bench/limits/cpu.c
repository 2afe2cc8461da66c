/* Measures what the CPU can do at most, with no launch in the way.
 *
 *   PROGRAM THREADS
 *
 * Prints "operations - RATE", for 32-bit multiplies and adds that are not fused, and then
 * "bandwidth BYTES RATE" for working sets of doubling size. Rates are for each second. */
#include "../harness.h"

#include <stdio.h>

#ifdef __AVX512F__
typedef float vector __attribute__((vector_size(64)));
#elif defined __AVX__
typedef float vector __attribute__((vector_size(32)));
#else
typedef float vector __attribute__((vector_size(16)));
#endif

enum { CHAINS = 6, STEPS = 1 << 17, UNROLLED = 8, LEAST_BYTES_A_THREAD = 1 << 24 };
enum { LEAST_SET = 1 << 16, LARGEST_SET = 1 << 28 };
static const double SETTLING_SECONDS = 0.002, SECONDS = 0.02;

static int threads;
static volatile float one = 1;

/* Makes the compiler compute a value, and forget what memory holds. */
static void keep(vector value) {
    __asm__ volatile("" : : "x"(value) : "memory");
}

static void calculate(void) {
#pragma omp parallel for
    for (int thread = 0; thread < threads; thread++) {
        vector products[CHAINS], sums[CHAINS], operand = (vector){0} + one;
        for (int c = 0; c < CHAINS; c++) {
            products[c] = operand * one;
            sums[c] = operand + one;
        }
        for (int step = 0; step < STEPS; step++)
            for (int c = 0; c < CHAINS; c++) {
                products[c] *= operand;
                sums[c] += operand;
            }
        for (int c = 0; c < CHAINS; c++)
            keep(products[c] + sums[c]);
    }
}

/* Each thread sweeps its own part of `memory` again and again. */
static vector *memory;
static size_t part_length, sweeps;
static void (*sweep)(vector *part, size_t length);

static void read_part(vector *part, size_t length) {
    for (size_t i = 0; i < length; i += UNROLLED)
        for (int k = 0; k < UNROLLED; k++)
            keep(part[i + k]);
}

static void update_part(vector *part, size_t length) {
    for (size_t i = 0; i < length; i += UNROLLED)
        for (int k = 0; k < UNROLLED; k++)
            part[i + k] += 1;
}

static void sweep_parts(void) {
#pragma omp parallel for
    for (int thread = 0; thread < threads; thread++)
        for (size_t i = 0; i < sweeps; i++)
            sweep(memory + thread * part_length, part_length);
}

static double bytes_swept_a_second(void (*how)(vector *, size_t), size_t working_set) {
    part_length = (working_set / sizeof(vector) / threads / UNROLLED + 1) * UNROLLED;
    size_t part_bytes = part_length * sizeof(vector);
    sweeps = 1 + LEAST_BYTES_A_THREAD / part_bytes;
    sweep = how;
    return (double)(part_bytes * threads * sweeps) /
           best_time(sweep_parts, SETTLING_SECONDS, SECONDS);
}

int main(int argc, char **argv) {
    threads = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (threads < 1)
        give_up("expected: THREADS");
    double operations = 2.0 * CHAINS * STEPS * threads * sizeof(vector) / sizeof(float);
    printf("operations - %.4e\n", operations / best_time(calculate, SETTLING_SECONDS, 5 * SECONDS));

    size_t length = LARGEST_SET / sizeof(vector) + (size_t)threads * UNROLLED;
    memory = aligned_alloc(sizeof(vector), length * sizeof(vector));
    if (!memory)
        give_up("out of memory");
#pragma omp parallel for
    for (size_t i = 0; i < length; i++)
        memory[i] = (vector){0} + 1;
    for (size_t bytes = LEAST_SET; bytes <= LARGEST_SET; bytes *= 2)
        printf("bandwidth %zu %.4e\n", bytes,
               fmax(bytes_swept_a_second(read_part, bytes),
                    2 * bytes_swept_a_second(update_part, bytes)));
    free(memory);
    return EXIT_SUCCESS;
}
