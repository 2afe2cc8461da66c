/* Measures what the GPU can do at most, in kernels long enough for a launch not to count. It prints
 * what cpu.c does. */
#include "../harness.h"

#include <stdio.h>

enum { BLOCK = 256, BLOCKS = 4096, CHAINS = 4, STEPS = 4096, LOADS_A_THREAD = 4 };
static const size_t LEAST_SET = 1 << 22, LARGEST_SET = 1 << 30, BYTES_A_LAUNCH = 1UL << 32;
static const double SETTLING_SECONDS = 0.005, SECONDS = 0.02;

static float4 *memory;
static unsigned length; /* of the working set: a power of two */

static __global__ void multiply_and_add(float operand, float4 *results) {
    float products[CHAINS], sums[CHAINS], total = 0;
    for (int c = 0; c < CHAINS; c++)
        products[c] = sums[c] = threadIdx.x + c;
#pragma unroll 32
    for (int step = 0; step < STEPS; step++)
        for (int c = 0; c < CHAINS; c++) {
            products[c] *= operand;
            sums[c] += operand;
        }
    for (int c = 0; c < CHAINS; c++)
        total += products[c] + sums[c];
    results[weft_global_id(0)].x = total;
}

/* Blocks start in order, so the launch goes round the working set again and again. Accesses pass
 * by the first-level cache, which keeps nothing from one launch to the next. Updates may race. */
template <bool UPDATES> static __global__ void sweep(float4 *set, unsigned mask) {
    float4 values[LOADS_A_THREAD];
    unsigned first = blockIdx.x * BLOCK * LOADS_A_THREAD + threadIdx.x;
    for (int k = 0; k < LOADS_A_THREAD; k++)
        values[k] = __ldcg(&set[(first + k * BLOCK) & mask]);
    for (int k = 0; k < LOADS_A_THREAD; k++) {
        float4 v = values[k];
        if (UPDATES || v.x + v.y + v.z + v.w < 0) /* never negative, but nvcc must load it */
            __stcg(&set[(first + k * BLOCK) & mask], make_float4(v.y, v.z, v.w, v.x));
    }
}

static void finish(void) {
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
}

static void calculate(void) {
    multiply_and_add<<<BLOCKS, BLOCK>>>(1, memory);
    finish();
}

template <bool UPDATES> static void sweep_set(void) {
    sweep<UPDATES>
        <<<BYTES_A_LAUNCH / (BLOCK * LOADS_A_THREAD * sizeof(float4)), BLOCK>>>(memory, length - 1);
    finish();
}

int main(void) {
    require(cudaMalloc(&memory, LARGEST_SET));
    require(cudaMemset(memory, 0, LARGEST_SET));
    double operations = 2.0 * CHAINS * STEPS * BLOCKS * BLOCK;
    printf("operations - %.4e\n", operations / best_time(calculate, 10 * SECONDS, SECONDS));
    for (size_t bytes = LEAST_SET; bytes <= LARGEST_SET; bytes *= 2) {
        length = bytes / sizeof(float4);
        double seconds = fmin(best_time(sweep_set<false>, SETTLING_SECONDS, SECONDS),
                              best_time(sweep_set<true>, SETTLING_SECONDS, SECONDS) / 2);
        printf("bandwidth %zu %.4e\n", bytes, BYTES_A_LAUNCH / seconds);
    }
    return EXIT_SUCCESS;
}
