/* Random kernels that do little but work out indices, many of them nearly safe. */
#pragma once

#include "../../random/random.h"

#include <stdio.h>

/* Each takes four buffers, and then these scalars: int n, int w, long m, short s. */
enum { INDEX_KERNEL_BUFFERS = 4, INDEX_KERNEL_SCALARS = 4 };

/* Writes the C source of `kernel_SEED`. */
void write_index_kernel(FILE *file, uint64_t seed);
