/* Runs workloads for one peer, in a process of its own, so that no peer's idle threads spin during
 * another's turn. It is both C and C++, since nvcc compiles it too.
 *
 *   PROGRAM ACTION FOLDER SECONDS SIZE WORKLOAD...
 *
 * Each workload gives one line: its name, the size, and what the action finds.
 *   record  Writes one run's output to FOLDER/WORKLOAD.SIZE. Finds the bytes moved, the operations,
 *           the bytes in its arrays, and whether it is compute-bound.
 *   time    Finds the best time in SECONDS of runs, or "wrong" if the output is not the file's.
 *   first   Finds the time of the first run, and the bytes by which it raises peak memory. */
#include "harness.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static const char *const SIZE_NAMES[SIZE_COUNT] = {"small", "large", "huge"};

static char expected_path[PATH_MAX];
static double seconds;

static size_t bytes_in(const struct array *array) {
    return array->count * array->element_size;
}

static size_t number_size(void) {
    return output_number == FLOAT_NUMBER ? sizeof(float) : output->element_size;
}

static double number_at(const void *numbers, size_t i) {
    if (output_number == FLOAT_NUMBER)
        return ((const float *)numbers)[i];
    if (output_number == DOUBLE_NUMBER)
        return ((const double *)numbers)[i];
    return number_size() == 1 ? ((const uint8_t *)numbers)[i] : ((const int *)numbers)[i];
}

static double largest_of(const void *numbers) {
    double largest = 0;
    for (size_t i = 0, count = bytes_in(output) / number_size(); i < count; i++)
        if (fabs(number_at(numbers, i)) > largest)
            largest = fabs(number_at(numbers, i));
    return largest;
}

/* Only gcc's loops fuse multiply-adds, so the other peers' integers must be exact. */
static bool output_matches(const void *expected) {
    if (memcmp(output->host, expected, bytes_in(output)) == 0)
        return true;
    if (output_number == INTEGER_NUMBER && !RUNS_LOOPS)
        return false;
    double allowed = current_workload->tolerance * largest_of(expected);
    size_t wrong = 0, count = bytes_in(output) / number_size();
    for (size_t i = 0; i < count; i++)
        wrong += !(fabs(number_at(output->host, i) - number_at(expected, i)) <= allowed);
    return (double)wrong <= (RUNS_LOOPS ? current_workload->outliers * (double)count : 0);
}

static void transfer_expected(void *data, bool writing) {
    FILE *file = fopen(expected_path, writing ? "wb" : "rb");
    if (!file)
        give_up("cannot open the file of expected output");
    size_t bytes = bytes_in(output);
    size_t moved = writing ? fwrite(data, 1, bytes, file) : fread(data, 1, bytes, file);
    if (fclose(file) != 0 || moved != bytes)
        give_up("the file of expected output is cut short");
}

static void run_to_end(void) {
    current_workload->run();
    await(output);
}

static void record(const char *row) {
    current_workload->run();
    download(output);
    if (largest_of(output->host) == 0)
        give_up("the expected output is all zeros");
    transfer_expected(output->host, true);

    size_t held = 0;
    for (int i = 0; i < array_count; i++)
        held += bytes_in(&arrays[i]);
    struct cost cost = current_workload->cost();
    printf("%s %.4e %.4e %zu %s\n", row, cost.bytes, cost.operations, held,
           current_workload->is_compute_bound ? "compute-bound" : "other");
}

/* The run that is checked comes last, so it uses the same code as those that were timed. */
static void time_and_check(const char *row) {
    void *saved = memcpy(allocate(bytes_in(output)), output->host, bytes_in(output));
    double best = best_time(run_to_end, WARM_UP_SECONDS, seconds);

    memcpy(output->host, saved, bytes_in(output));
    upload(output);
    current_workload->run();
    download(output);
    transfer_expected(saved, false);
    if (output_matches(saved))
        printf("%s %.4e\n", row, best);
    else
        printf("%s wrong\n", row);
    release(saved);
}

static long peak_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * 1024;
}

static void time_first_run(const char *row) {
    long before = peak_bytes();
    double start = now();
    run_to_end();
    printf("%s %.4e %ld\n", row, now() - start, peak_bytes() - before);
}

typedef void action(const char *row);

static action *action_named(const char *name) {
    if (strcmp(name, "record") == 0)
        return record;
    if (strcmp(name, "time") == 0)
        return time_and_check;
    if (strcmp(name, "first") == 0)
        return time_first_run;
    give_up("no such action");
}

static int size_named(const char *name) {
    for (int size = 0; size < SIZE_COUNT; size++)
        if (strcmp(SIZE_NAMES[size], name) == 0)
            return current_workload->sizes[size];
    give_up("no such size");
}

static void act_on_workload(action *act, const char *folder, const char *size) {
    char row[NAME_MAX];
    (void)snprintf(row, sizeof row, "%s %s", current_workload->name, size);
    (void)snprintf(expected_path, sizeof expected_path, "%s/%s.%s", folder, current_workload->name,
                   size);
    restart_random();
    current_workload->set_up(size_named(size));
    for (int i = 0; i < array_count; i++)
        upload(&arrays[i]);
    act(row);
    (void)fflush(stdout);
    for (; array_count; array_count--) {
        evict(&arrays[array_count - 1]);
        release(arrays[array_count - 1].host);
    }
}

int main(int argc, char **argv) {
    if (argc < 6)
        give_up("expected: record|time|first FOLDER SECONDS small|large|huge WORKLOAD...");
    seconds = strtod(argv[3], NULL);
    if (!(seconds > 0))
        give_up("the time to measure for is not a positive number");
    for (int i = 5; i < argc; i++) {
        current_workload = workload_named(argv[i]);
        act_on_workload(action_named(argv[1]), argv[2], argv[4]);
    }
    return EXIT_SUCCESS;
}
