/* What a file in workloads/ uses. It holds a kernel, its launch, and the same computation as an
 * OpenMP loop, and is compiled once for each peer, whose header is named by PEER. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

enum size { SMALL, LARGE, HUGE_FOR_GPU, SIZE_COUNT };

struct workload {
    const char *name;
    const char *group;     /* results are summed up by group */
    int sizes[SIZE_COUNT]; /* for set_up; each range is a multiple of 256, or of 32 by 8 */
    double tolerance;      /* of an output element, as a share of the largest one */
    double outliers;       /* the share of elements that a peer's fused multiply-adds may spoil */
    void (*set_up)(int size);
    void (*run)(void);
};

struct array {
    void *host;
    void *resident; /* the peer's copy, if it keeps one */
    size_t count, element_size;
};

void register_workload(const struct workload *workload);

/* These start as zeros. A workload has one output, of floats or ints. */
void *new_input(size_t count, size_t element_size);
float *new_float_output(size_t count);
int *new_int_output(size_t count);
#define NEW_INPUT(type, count) ((type *)new_input(count, sizeof(type)))

float *random_floats(size_t count, float low, float high);
int *random_ints(size_t count, int limit);

const struct array *array_at(const void *host);

__attribute__((noreturn)) void give_up(const char *reason);

/* Null for WEFT_DEVICE. */
extern const char *launch_device;

/* A peer defines:
 *   DATA(host)        a kernel's argument for the array at `host`
 *   LAUNCH(...)       weft_run, which gives up on an error
 *   HELPER            what starts a function that kernels call
 *   RUNS_LOOPS        whether it times `loop` rather than `launch`
 *   upload, download  which move a struct array to and from where it is resident */
#ifndef PEER
#define PEER "peers/host.h"
#endif
#include PEER

/* Ends a workload's file, which has defined set_up, launch and loop. */
#define WORKLOAD(name, group, small, large, huge, tolerance, outliers)                             \
    __attribute__((constructor)) static void register_##name(void) {                               \
        static const struct workload workload = {                                                  \
            #name,    group,  {small, large, huge},      tolerance,                                \
            outliers, set_up, RUNS_LOOPS ? loop : launch};                                         \
        register_workload(&workload);                                                              \
    }
