/* What the programs that time workloads share. It is both C and C++. */
#pragma once

#include "workload.h"

enum { MOST_ARRAYS = 16 };

/* Those that a workload's set_up has made. */
extern struct array arrays[MOST_ARRAYS], *output;
extern int array_count;
extern bool output_is_float;

const struct workload *workload_named(const char *name);

/* Zeros, for free(). */
void *allocate(size_t bytes);
void release(void *memory);

/* In seconds. */
double now(void);
