/* Times one workload for one peer, in a process of its own, so that no peer's idle threads spin
 * during another's turn. It is both C and C++, since nvcc compiles it too.
 *
 *   PROGRAM record WORKLOAD SIZE FILE    writes the output of one run
 *   PROGRAM time WORKLOAD SIZE FILE      prints the group and the best time in seconds, provided
 *                                        that the output then matches the file */
#include "harness.h"

#include <stdio.h>
#include <string.h>

enum { LEAST_BATCHES = 3 };

static const double WARM_UP_SECONDS = 0.1, TIMING_SECONDS = 0.15, BATCH_SECONDS = 0.0005;
static const char *const SIZE_NAMES[SIZE_COUNT] = {"small", "large", "huge"};

/* Short runs are timed in batches, beside which reading the clock costs nothing. */
static double best_time(void (*run)(void)) {
    run(); /* compiles */
    long runs = 0;
    for (double start = now(); now() - start < WARM_UP_SECONDS; runs++)
        run();
    long batch = 1 + (long)((double)runs * BATCH_SECONDS / WARM_UP_SECONDS);

    double best = 1e9, end = now() + TIMING_SECONDS;
    for (int batches = 0; batches < LEAST_BATCHES || now() < end; batches++) {
        double start = now();
        for (long i = 0; i < batch; i++)
            run();
        best = fmin(best, (now() - start) / (double)batch);
    }
    return best;
}

static double element(const void *elements, size_t i) {
    return output_is_float ? (double)((const float *)elements)[i] : ((const int *)elements)[i];
}

static void check_output(const struct workload *workload, const void *expected) {
    double largest = 0;
    for (size_t i = 0; i < output->count; i++)
        largest = fmax(largest, fabs(element(expected, i)));
    if (largest == 0)
        give_up("the expected output is all zeros");

    size_t wrong = 0;
    for (size_t i = 0; i < output->count; i++)
        wrong += !(fabs(element(output->host, i) - element(expected, i)) <=
                   workload->tolerance * largest);
    if ((double)wrong > (RUNS_LOOPS ? workload->outliers * (double)output->count : 0))
        give_up("the output is wrong");
}

static void transfer_file(const char *path, void *data, bool writing) {
    FILE *file = fopen(path, writing ? "wb" : "rb");
    if (!file)
        give_up("cannot open the file of expected output");
    size_t moved = writing ? fwrite(data, output->element_size, output->count, file)
                           : fread(data, output->element_size, output->count, file);
    if (fclose(file) != 0 || moved != output->count)
        give_up("the file of expected output is cut short");
}

/* The run that is checked comes last, so it uses the same compiled code as those that were timed.
 */
static void time_and_check(const struct workload *workload, const char *path) {
    size_t bytes = output->count * output->element_size;
    void *saved = memcpy(allocate(bytes), output->host, bytes);
    double seconds = best_time(workload->run);

    memcpy(output->host, saved, bytes);
    upload(output);
    workload->run();
    download(output);
    transfer_file(path, saved, false);
    check_output(workload, saved);
    release(saved);
    printf("%s %.4e\n", workload->group, seconds);
}

static int size_named(const struct workload *workload, const char *name) {
    for (int size = 0; size < SIZE_COUNT; size++)
        if (strcmp(SIZE_NAMES[size], name) == 0)
            return workload->sizes[size];
    give_up("no such size");
}

int main(int argc, char **argv) {
    if (argc != 5)
        give_up("expected: record|time WORKLOAD small|large|huge FILE");
    const struct workload *workload = workload_named(argv[2]);
    workload->set_up(size_named(workload, argv[3]));
    for (int i = 0; i < array_count; i++)
        upload(&arrays[i]);

    if (strcmp(argv[1], "record") == 0) {
        workload->run();
        download(output);
        transfer_file(argv[4], output->host, true);
    } else {
        time_and_check(workload, argv[4]);
    }
    return EXIT_SUCCESS;
}
