#include "harness.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MOST_WORKLOADS = 64 };

static const struct workload *workloads[MOST_WORKLOADS];
static int workload_count;

struct array arrays[MOST_ARRAYS], *output;
int array_count;
enum number output_number;
const struct workload *current_workload;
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

void *new_output(size_t count, size_t element_size, enum number made_of) {
    output = &arrays[array_count];
    output_number = made_of;
    return new_input(count, element_size);
}

float *new_float_output(size_t count) {
    return NEW_OUTPUT(float, count, FLOAT_NUMBER);
}

int *new_int_output(size_t count) {
    return NEW_OUTPUT(int, count, INTEGER_NUMBER);
}

/* The generator of drand48, which is slow to call. */
static uint64_t random_state;

static uint64_t random_48_bits(void) {
    random_state = (random_state * 0x5DEECE66D + 11) & ((1ULL << 48) - 1);
    return random_state;
}

void restart_random(void) {
    random_state = 0;
}

float random_float(float low, float high) {
    /* Through memory, so that no peer's compiler fuses it into other inputs. */
    volatile float offset = (float)((double)random_48_bits() * 0x1p-48) * (high - low);
    return low + offset;
}

int random_int(int limit) {
    return (int)(random_48_bits() >> 17) % limit;
}

float *random_floats(size_t count, float low, float high) {
    float *numbers = NEW_INPUT(float, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = random_float(low, high);
    return numbers;
}

int *random_ints(size_t count, int limit) {
    int *numbers = NEW_INPUT(int, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = random_int(limit);
    return numbers;
}

uint8_t *random_bytes(size_t count) {
    uint8_t *bytes = NEW_INPUT(uint8_t, count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)random_int(256);
    return bytes;
}

double sum_of(const int *numbers, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += numbers[i];
    return sum;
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

/* Short runs are timed in batches, beside which reading the clock costs nothing. */
enum { LEAST_BATCHES = 3 };
static const double BATCH_SECONDS = 0.0005;

double best_time(void (*run)(void), double warm_up_seconds, double seconds) {
    run(); /* compiles */
    long runs = 0;
    for (double start = now(); now() - start < warm_up_seconds; runs++)
        run();
    long batch = 1 + (long)((double)runs * BATCH_SECONDS / warm_up_seconds);

    double best = INFINITY, end = now() + seconds;
    for (int batches = 0; batches < LEAST_BATCHES || now() < end; batches++) {
        double start = now();
        for (long i = 0; i < batch; i++)
            run();
        best = fmin(best, (now() - start) / (double)batch);
    }
    return best;
}

const struct workload *workload_named(const char *name) {
    for (int i = 0; i < workload_count; i++)
        if (strcmp(workloads[i]->name, name) == 0)
            return workloads[i];
    give_up("no such workload");
}

const struct workload *workload_at(int index) {
    return index < workload_count ? workloads[index] : NULL;
}
