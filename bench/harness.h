/* What the programs that time workloads share. It is both C and C++. */
#pragma once

#include "workload.h"

enum { MOST_ARRAYS = 16 };

/* Those that a workload's set_up has made. */
extern struct array arrays[MOST_ARRAYS], *output;
extern int array_count;
extern enum number output_number;

const struct workload *workload_named(const char *name);
/* Null after the last. */
const struct workload *workload_at(int index);

/* So that a set_up makes the same inputs whatever ran before it. */
void restart_random(void);

/* Zeros, for release(). */
void *allocate(size_t bytes);
void release(void *memory);

/* In seconds. */
double now(void);

/* The least time of one call, over `seconds` of calls that follow a warm-up. */
double best_time(void (*run)(void), double warm_up_seconds, double seconds);
