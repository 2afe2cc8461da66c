#include "harness.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MOST_WORKLOADS = 64 };

static const struct workload *workloads[MOST_WORKLOADS];
static int workload_count;

struct array arrays[MOST_ARRAYS], *output;
int array_count;
bool output_is_float;
const char *launch_device;

void give_up(const char *reason) {
    fprintf(stderr, "bench: %s\n", reason);
    exit(EXIT_FAILURE);
}

void register_workload(const struct workload *workload) {
    if (workload_count == MOST_WORKLOADS)
        give_up("too many workloads");
    workloads[workload_count++] = workload;
}

/* Large arrays from malloc or the JVM start this far into a cache line. Small ones start anywhere,
 * which would make a time depend on luck. */
enum { CACHE_LINE = 64, USUAL_OFFSET = 16 };

void *allocate(size_t bytes) {
    void *memory;
    if (posix_memalign(&memory, CACHE_LINE, USUAL_OFFSET + bytes) != 0)
        give_up("out of memory");
    return memset((char *)memory + USUAL_OFFSET, 0, bytes);
}

void release(void *memory) {
    free((char *)memory - USUAL_OFFSET);
}

void *new_input(size_t count, size_t element_size) {
    if (array_count == MOST_ARRAYS)
        give_up("too many arrays");
    struct array array = {allocate(count * element_size), NULL, count, element_size};
    arrays[array_count++] = array;
    return array.host;
}

float *new_float_output(size_t count) {
    output = &arrays[array_count];
    output_is_float = true;
    return NEW_INPUT(float, count);
}

int *new_int_output(size_t count) {
    output = &arrays[array_count];
    return NEW_INPUT(int, count);
}

float *random_floats(size_t count, float low, float high) {
    float *numbers = NEW_INPUT(float, count);
    for (size_t i = 0; i < count; i++) {
        /* Through memory, so that no peer's compiler fuses it into other inputs. */
        volatile float offset = (float)drand48() * (high - low);
        numbers[i] = low + offset;
    }
    return numbers;
}

int *random_ints(size_t count, int limit) {
    int *numbers = NEW_INPUT(int, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (int)(lrand48() % limit);
    return numbers;
}

const struct array *array_at(const void *host) {
    for (int i = 0; i < array_count; i++)
        if (arrays[i].host == host)
            return &arrays[i];
    give_up("not one of the workload's arrays");
}

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

const struct workload *workload_named(const char *name) {
    for (int i = 0; i < workload_count; i++)
        if (strcmp(workloads[i]->name, name) == 0)
            return workloads[i];
    give_up("no such workload");
}
