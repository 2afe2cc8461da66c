/* Times `auto`, once it has settled, and a split, beside the CPU and a GPU alone.
 *
 *   PROGRAM GPU [WORKLOAD...]
 *
 * Each must give the CPU's output, bit for bit. */
#include "harness.h"

#include <stdio.h>
#include <string.h>

enum { MOST_SIZES = 5, BATCHES = 9, LEAST_RUNS = 3, BALANCING_ATTEMPTS = 3, MOST_ROUNDS = 2000 };
enum { CPU, GPU, SPLIT, AUTO, COLUMN_COUNT };

/* A device has settled after this many runs and this long, or else after the longer time. */
static const int SETTLING_RUNS[COLUMN_COUNT] = {3, 3, 16, 40};
static const double SETTLING_SECONDS = 0.02, MOST_SETTLING_SECONDS[] = {0.1, 0.1, 0.3, 0.8};
static const double BATCH_SECONDS = 0.006;
/* Two devices are about equally fast if neither takes this many times as long as the other. */
static const double ABOUT_EQUAL = 1.5;

/* The first makes `auto` look for GPUs. Two-dimensional ranges are the square of their size. */
static const struct sweep {
    const char *workload;
    int sizes[MOST_SIZES];
} SWEEPS[] = {
    {"nbody", {32768, 8192, 1024}},
    {"mandelbrot", {32, 256, 1024, 4096, 10240}},
    {"black_scholes", {1 << 10, 1 << 14, 1 << 17, 1 << 20, 1 << 24}},
    {"saxpy", {1 << 10, 1 << 16, 1 << 20, 1 << 24, 3 << 25}},
    {"stencil", {32, 256, 1024, 4096}},
    {"naive_product", {32, 128, 384, 1024}},
    {"tiled_product", {32, 128, 384, 1024}},
    {"group_sum", {1 << 10, 1 << 16, 1 << 20, 1 << 24}},
    {"histogram", {1 << 10, 1 << 16, 1 << 20, 1 << 24}},
    {"gather", {1 << 10, 1 << 16, 1 << 20, 1 << 24}},
    {"sparse_rows", {1 << 10, 1 << 14, 1 << 17, 1 << 20}},
};

static const char *devices[COLUMN_COUNT] = {[CPU] = "cpu", [AUTO] = "auto"};

static struct {
    int rows, close_rows;
    double worst_ratio, best_gain;
} totals;

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void settle(void (*run)(void), int column) {
    run(); /* compiles */
    double start = now(), spent = 0;
    for (int runs = 1; (runs < SETTLING_RUNS[column] || spent < SETTLING_SECONDS) &&
                       (runs < LEAST_RUNS || spent < MOST_SETTLING_SECONDS[column]);
         runs++) {
        run();
        spent = now() - start;
    }
}

/* The median of some batches' means. */
static double typical_time(void (*run)(void)) {
    double times[BATCHES];
    for (int b = 0; b < BATCHES; b++) {
        double start = now(), spent = 0;
        int runs = 0;
        while (spent < BATCH_SECONDS) {
            for (int more = 1 + runs / 8; more; more--, runs++)
                run();
            spent = now() - start;
        }
        times[b] = spent / runs;
    }
    qsort(times, BATCHES, sizeof *times, compare_times);
    return times[BATCHES / 2];
}

static double time_on(void (*run)(void), int column) {
    launch_device = devices[column];
    settle(run, column);
    return typical_time(run);
}

static void print_row(const char *name, int size, const double *times, const char *chosen) {
    double best = fmin(times[CPU], times[GPU]), ratio = times[AUTO] / best;
    printf("%-14s %9d", name, size);
    for (int column = 0; column < COLUMN_COUNT; column++)
        printf(" %11.1f", times[column] * 1e6);
    printf("  %-10s %9.2f", chosen, ratio);
    if (fmax(times[CPU], times[GPU]) < ABOUT_EQUAL * best) {
        printf(" %10.2f", best / times[SPLIT]);
        totals.best_gain = fmax(totals.best_gain, best / times[SPLIT]);
    }
    printf("\n");
    (void)fflush(stdout);
    totals.rows++;
    totals.close_rows += ratio <= 1.1;
    totals.worst_ratio = fmax(totals.worst_ratio, ratio);
}

static void measure(const struct workload *workload, int size) {
    workload->set_up(size);
    for (int i = 0; i < array_count; i++)
        upload(&arrays[i]);
    size_t bytes = output->count * output->element_size;
    void *start = memcpy(allocate(bytes), output->host, bytes), *expected = allocate(bytes);
    double times[COLUMN_COUNT];
    const char *chosen = NULL;
    for (int column = 0; column < COLUMN_COUNT; column++) {
        times[column] = time_on(workload->run, column);
        chosen = weft_last_device();

        memcpy(output->host, start, bytes);
        upload(output);
        workload->run();
        download(output);
        if (column == CPU)
            memcpy(expected, output->host, bytes);
        else if (memcmp(expected, output->host, bytes) != 0)
            give_up("the output is wrong");
    }
    print_row(workload->name, size, times, chosen);
    release(start);
    release(expected);
    for (; array_count; array_count--) {
        weft_buffer_free(arrays[array_count - 1].resident);
        release(arrays[array_count - 1].host);
    }
}

/* ---- A kernel whose arithmetic is adjusted until the two devices are equally fast ---- */

WEFT_KERNEL void balanced(int rounds, const float *seeds, float *orbits) {
    int i = weft_global_id(0);
    float x = seeds[i];
    for (int round = 0; round < rounds; round++)
        x = 3.7F * x * (1 - x);
    orbits[i] = x;
}

static int item_count, round_count;
static float *seeds, *orbits;

static void run_balanced(void) {
    LAUNCH(balanced, weft_range(item_count), round_count, DATA(seeds), DATA(orbits));
}

static void set_up_balanced(int size) {
    item_count = size;
    seeds = random_floats(size, 0, 1);
    orbits = new_float_output(size);
    for (int i = 0; i < array_count; i++)
        upload(&arrays[i]);
    round_count = 100;
    for (int attempt = 0; attempt < BALANCING_ATTEMPTS; attempt++) {
        double ratio = time_on(run_balanced, GPU) / time_on(run_balanced, CPU);
        round_count = (int)fmin(fmax(round_count * ratio, 1), MOST_ROUNDS);
    }
}

static void measure_balanced(void) {
    const struct workload workload = {
        .name = "balanced", .set_up = set_up_balanced, .run = run_balanced};
    for (int size = 1 << 22; size <= 1 << 26; size *= 4)
        measure(&workload, size);
}

static bool is_wanted(const char *name, int count, char **names) {
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return !count;
}

int main(int argc, char **argv) {
    if (argc < 2)
        give_up("expected: GPU [WORKLOAD...]");
    char split[64];
    (void)snprintf(split, sizeof split, "cpu+%s", argv[1]);
    devices[GPU] = argv[1];
    devices[SPLIT] = split;
    printf("Microseconds for each launch, with the data as in %s\n", PEER);
    printf("%-14s %9s %11s %11s %11s %11s  %-10s %9s %10s\n", "workload", "size", "cpu", argv[1],
           split, "auto", "chosen", "auto/best", "best/split");
    for (const struct sweep *s = SWEEPS; s < SWEEPS + sizeof SWEEPS / sizeof *SWEEPS; s++)
        for (int i = 0; i < MOST_SIZES && s->sizes[i]; i++)
            if (is_wanted(s->workload, argc - 2, argv + 2))
                measure(workload_named(s->workload), s->sizes[i]);
    if (is_wanted("balanced", argc - 2, argv + 2))
        measure_balanced();
    if (!totals.rows)
        give_up("no such workload");
    printf(
        "auto is within 10%% of the best device in %d of %d rows, and at worst takes %.2f times "
        "as long.\nWhere the devices are about equal, the split is up to %.2f times as fast.\n\n",
        totals.close_rows, totals.rows, totals.worst_ratio, totals.best_gain);
    return EXIT_SUCCESS;
}
