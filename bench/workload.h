/* What a file in workloads/ uses. It holds a kernel, its launch, and the same computation as an
 * OpenMP loop, and is compiled once for each peer, whose header is named by PEER. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

enum size { SMALL, LARGE, HUGE_FOR_GPU, SIZE_COUNT };

/* The least that one run asks of the hardware. */
struct cost {
    double bytes;      /* each array read or written once a pass, as if caches were perfect */
    double operations; /* on 32-bit numbers, as the source has them; addressing is free */
};

/* In operations. A division or a square root is one. */
enum { WIDE = 2 /* on 64-bit numbers */, MATH_CALL = 20 };

struct workload {
    const char *name;
    void (*set_up)(int size);
    void (*run)(void);
    struct cost (*cost)(void); /* called after a run, so it may look at the output */
    int sizes[SIZE_COUNT];     /* for set_up */
    double tolerance;          /* of the output, as a share of its largest number */
    double outliers;           /* the share of numbers that gcc's fused multiply-adds may spoil */
    bool is_compute_bound;     /* and so counts in the scaling over cores */
    bool is_uneven;            /* so that ISPC's tasks are dealt out as threads come free */
};

struct array {
    void *host;
    void *resident; /* the peer's copy, if it keeps one */
    size_t count, element_size;
};

enum number { INTEGER_NUMBER, FLOAT_NUMBER, DOUBLE_NUMBER };

void register_workload(const struct workload *workload);

/* These start as zeros. A workload has one output, and no other array carries anything from one
 * run to the next. */
void *new_input(size_t count, size_t element_size);
void *new_output(size_t count, size_t element_size, enum number made_of);
#define NEW_INPUT(type, count) ((type *)new_input(count, sizeof(type)))
#define NEW_OUTPUT(type, count, made_of) ((type *)new_output(count, sizeof(type), made_of))
float *new_float_output(size_t count);
int *new_int_output(size_t count);

/* The same in every peer, Java's included. */
float random_float(float low, float high);
int random_int(int limit);
float *random_floats(size_t count, float low, float high);
int *random_ints(size_t count, int limit);
uint8_t *random_bytes(size_t count);

double sum_of(const int *numbers, size_t count);

static inline struct cost cost_of(double items, double bytes_each, double operations_each) {
    struct cost cost = {items * bytes_each, items * operations_each};
    return cost;
}

const struct array *array_at(const void *host);

__attribute__((noreturn)) void give_up(const char *reason);

/* The one that is being measured. */
extern const struct workload *current_workload;

/* Null for WEFT_DEVICE. */
extern const char *launch_device;

/* A peer defines:
 *   DATA(host)        a kernel's argument for the array at `host`
 *   LAUNCH(...)       weft_run, which gives up on an error
 *   HELPER            what starts a function that kernels call
 *   RUNS_LOOPS        whether it times `loop` rather than `launch`
 *   WARM_UP_SECONDS   if it needs longer than caches and clocks do
 *   upload, download  which move a struct array to and from where it is resident
 *   await             which waits for the launches so far, and brings an array's first element back
 *   evict             which frees where an array is resident */
#ifndef PEER
#define PEER "peers/host.h"
#endif
#include PEER
#ifndef WARM_UP_SECONDS
#define WARM_UP_SECONDS 0.02
#endif

HELPER int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

/* Ends a workload's file, which has defined set_up, launch, loop and cost. The other members
 * follow the name, in their order, as C++ requires. */
#define WORKLOAD(title, ...)                                                                       \
    __attribute__((constructor)) static void register_##title(void) {                              \
        static const struct workload workload = {.name = #title,                                   \
                                                 .set_up = set_up,                                 \
                                                 .run = RUNS_LOOPS ? loop : launch,                \
                                                 .cost = cost,                                     \
                                                 __VA_ARGS__};                                     \
        register_workload(&workload);                                                              \
    }
