/* Times `auto`, once it has settled, and a split, beside the CPU and a GPU alone.
 *
 *   PROGRAM GPU [WORKLOAD...]
 *
 * Each must give the CPU's output, bit for bit. A ratio of two devices comes from rounds in which
 * they take turns on the same arrays. The better device takes two turns in each, and the ratio of
 * those shows how far the measurement can be trusted. */
#include "harness.h"

#include <stdio.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { CPU, GPU, SPLIT, AUTO, DEVICE_COUNT };
enum { FIRST_ROUNDS = 3, LEAST_ROUNDS = 5, USUAL_ROUNDS = 15, MOST_ROUNDS = 101 };

/* A device has settled after this many runs and this long, or else after the longer time. */
static const int SETTLING_RUNS[DEVICE_COUNT] = {4, 6, 16, 36};
static const double SETTLING_SECONDS[DEVICE_COUNT] = {0.012, 0.012, 0.005, 0.04};
static const double MOST_SETTLING_SECONDS[DEVICE_COUNT] = {0.03, 0.2, 0.2, 0.6};

static const double TURN_SECONDS = 0.0015, USUAL_SECONDS = 0.1, MOST_SECONDS = 0.4;
/* Rounds go on, within their limits, while a device differs from itself by more than the first of
 * these, or the ratio is less certain than the second. */
static const double STEADY = 0.02, CERTAIN = 0.03;
/* Two devices are about equally fast if neither takes this many times as long as the other. */
static const double ABOUT_EQUAL = 1.5;
/* A few turns are enough to tell apart devices that differ by more. */
static const double WORTH_A_DUEL = 2;

/* Beside a workload's own sizes, one of about 10^3 items, and for some one of 10^8. */
enum { USUAL_TINY_SIZE = 1024 };
static const struct extremes {
    const char *workload;
    int tiny, vast;
} EXTREMES[] = {
    {"bitonic_sort", 4, 0}, {"blur", 43, 0},           {"grid", 26, 0},
    {"life", 32, 0},        {"mandelbrot", 32, 10240}, {"naive_product", 32, 0},
    {"scan", 4, 0},         {"saxpy", 1024, 3 << 25},  {"sobel", 37, 0},
    {"stencil", 32, 0},     {"tiled_product", 32, 0},
};

static const char *devices[DEVICE_COUNT] = {[CPU] = "cpu", [AUTO] = "auto"};
static const char *ran_on[DEVICE_COUNT]; /* most recently */

static struct {
    int rows, close_rows, steady_rows;
    double worst_ratio;
} totals;

/* ---- Timing ---- */

static void run_on(int device) {
    launch_device = devices[device];
    current_workload->run();
    ran_on[device] = weft_last_device();
}

static void settle(int device) {
    run_on(device); /* compiles */
    double start = now(), spent = 0;
    for (int runs = 1; (runs < SETTLING_RUNS[device] || spent < SETTLING_SECONDS[device]) &&
                       spent < MOST_SETTLING_SECONDS[device];
         runs++) {
        run_on(device);
        spent = now() - start;
    }
}

/* The mean time of a run. What another device left cold, or took away, is first brought back. */
static double take_turn(int device) {
    if (ran_on[device] != weft_last_device())
        run_on(device);
    double start = now(), spent = 0;
    int runs = 0;
    while (spent < TURN_SECONDS) {
        for (int more = 1 + runs / 4; more; more--, runs++)
            run_on(device);
        await(output);
        spent = now() - start;
    }
    return spent / runs;
}

static int compare_numbers(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Sorts them. */
static double median(double *numbers, int count) {
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}

static double time_alone(int device) {
    settle(device);
    double times[FIRST_ROUNDS];
    for (int round = 0; round < FIRST_ROUNDS; round++)
        times[round] = take_turn(device);
    return median(times, FIRST_ROUNDS);
}

/* Half the width of an interval that holds the true median nine times in ten. They are sorted. */
static double uncertainty_of_median(const double *numbers, int count) {
    int low = (int)fmax(0, (count - 1) / 2.0 - 0.82 * sqrt(count));
    return (numbers[count - 1 - low] - numbers[low]) / 2;
}

/* Medians over the rounds. */
struct duel {
    double time;        /* of the standard */
    double ratio;       /* of the rival's time to that */
    double uncertainty; /* of the ratio, as a share of it */
    double noise;       /* the ratio for the standard's second turn */
};

static bool needs_more_rounds(int rounds, double seconds, struct duel duel) {
    bool is_steady = fabs(duel.noise - 1) <= STEADY && duel.uncertainty <= CERTAIN;
    return rounds < LEAST_ROUNDS || (rounds < USUAL_ROUNDS && seconds < USUAL_SECONDS) ||
           (rounds < MOST_ROUNDS && seconds < MOST_SECONDS && !is_steady);
}

static struct duel hold_duel(int standard, int rival) {
    const int turns[] = {standard, rival, standard};
    double own[MOST_ROUNDS], ratios[MOST_ROUNDS], noises[MOST_ROUNDS], start = now();
    struct duel duel = {0};
    for (int rounds = 0; needs_more_rounds(rounds, now() - start, duel); rounds++) {
        double times[COUNT(turns)];
        for (int turn = rounds; turn < rounds + COUNT(turns); turn++)
            times[turn % COUNT(turns)] = take_turn(turns[turn % COUNT(turns)]);
        own[rounds] = times[0];
        ratios[rounds] = times[1] / times[0];
        noises[rounds] = times[2] / times[0];
        duel.time = median(own, rounds + 1);
        duel.ratio = median(ratios, rounds + 1);
        duel.uncertainty = uncertainty_of_median(ratios, rounds + 1) / duel.ratio;
        duel.noise = median(noises, rounds + 1);
    }
    return duel;
}

/* ---- A row ---- */

static size_t output_bytes(void) {
    return output->count * output->element_size;
}

static void run_from(const void *start, int device) {
    memcpy(output->host, start, output_bytes());
    upload(output);
    run_on(device);
    download(output);
}

static void check(int device, const void *start, const void *expected) {
    run_from(start, device);
    if (memcmp(expected, output->host, output_bytes()) != 0)
        give_up("the output is wrong");
}

/* How many times as fast as the better device the split is. */
static double gain_of_split(int best, double best_time) {
    double first_guess = best_time / time_alone(SPLIT);
    return first_guess * WORTH_A_DUEL < 1 ? first_guess : 1 / hold_duel(best, SPLIT).ratio;
}

static void time_and_print(int size, const void *start, const void *expected) {
    double times[] = {[CPU] = time_alone(CPU), [GPU] = time_alone(GPU)};
    check(GPU, start, expected);
    if (fmax(times[CPU], times[GPU]) < WORTH_A_DUEL * fmin(times[CPU], times[GPU])) {
        struct duel duel = hold_duel(CPU, GPU);
        times[CPU] = duel.time;
        times[GPU] = duel.time * duel.ratio;
    }
    int best = times[CPU] < times[GPU] ? CPU : GPU;
    bool are_equal = fmax(times[CPU], times[GPU]) < ABOUT_EQUAL * times[best];
    double gain = are_equal ? gain_of_split(best, times[best]) : 0;
    check(SPLIT, start, expected);
    settle(AUTO);
    struct duel duel = hold_duel(best, AUTO);
    printf("%-16s %9d %10.2f %10.2f  %-12s %9.2f %5.2f %9.2f", current_workload->name, size,
           times[CPU] * 1e6, times[GPU] * 1e6, ran_on[AUTO], duel.ratio, duel.uncertainty,
           duel.noise);
    printf(are_equal ? " %10.2f\n" : "\n", gain);
    (void)fflush(stdout);
    check(AUTO, start, expected);
    totals.rows++;
    totals.close_rows += duel.ratio <= 1.1;
    totals.steady_rows += fabs(duel.noise - 1) <= 0.03;
    totals.worst_ratio = fmax(totals.worst_ratio, duel.ratio);
}

static void *copy_of_output(void) {
    return memcpy(allocate(output_bytes()), output->host, output_bytes());
}

static void upload_all(void) {
    for (int i = 0; i < array_count; i++)
        upload(&arrays[i]);
}

static void measure(int size) {
    restart_random();
    current_workload->set_up(size);
    upload_all();
    void *start = copy_of_output();
    run_from(start, CPU);
    void *expected = copy_of_output();
    time_and_print(size, start, expected);
    release(start);
    release(expected);
    for (; array_count; array_count--) {
        evict(&arrays[array_count - 1]);
        release(arrays[array_count - 1].host);
    }
}

static void measure_each_size(void) {
    struct extremes extremes = {.tiny = USUAL_TINY_SIZE};
    for (int i = 0; i < COUNT(EXTREMES); i++)
        if (strcmp(EXTREMES[i].workload, current_workload->name) == 0)
            extremes = EXTREMES[i];
    if (2 * extremes.tiny < current_workload->sizes[SMALL])
        measure(extremes.tiny);
    for (int size = 0; size < SIZE_COUNT; size++)
        measure(current_workload->sizes[size]);
    if (extremes.vast)
        measure(extremes.vast);
}

/* ---- A kernel whose arithmetic is adjusted until the two devices are equally fast ---- */

enum { BALANCING_ATTEMPTS = 4, FIRST_STEPS = 60, MOST_STEPS = 2000 };

/* As a scalar, the count would be specialized on, at some moment after it was adjusted. */
static float orbit(float x, const int *steps) {
    for (int step = 0; step < *steps; step++)
        x = 3.7F * x * (1 - x);
    return x;
}

WEFT_KERNEL void balanced(const int *steps, const float *seeds, float *orbits) {
    int i = weft_global_id(0);
    orbits[i] = orbit(seeds[i], steps);
}

WEFT_KERNEL void balanced_output(const int *steps, float *orbits) {
    int i = weft_global_id(0);
    orbits[i] = orbit((float)(i % 1000 + 1) / 1024, steps);
}

static int item_count, *step_count;
static float *seeds, *other_seeds, *orbits;

static void run_balanced(void) {
    LAUNCH(balanced, weft_range(item_count), DATA(step_count), DATA(seeds), DATA(orbits));
}

/* A GPU has to be sent inputs that change, where otherwise it only has them compared. */
static void run_on_fresh_seeds(void) {
    LAUNCH(balanced, weft_range(item_count), DATA(step_count), DATA(other_seeds), DATA(orbits));
    run_balanced();
}

/* With no input to send or compare, a GPU takes the least from the host's threads. */
static void run_without_seeds(void) {
    LAUNCH(balanced_output, weft_range(item_count), DATA(step_count), DATA(orbits));
}

static void set_up_balanced(int size) {
    item_count = size;
    seeds = random_floats(size, 0, 1);
    other_seeds = random_floats(size, 0, 1);
    orbits = new_float_output(size);
    step_count = NEW_INPUT(int, 1);
    *step_count = FIRST_STEPS;
    for (int attempt = 0; attempt < BALANCING_ATTEMPTS; attempt++) {
        upload_all();
        double ratio = time_alone(GPU) / time_alone(CPU);
        *step_count = (int)fmin(fmax(*step_count * ratio, 1), MOST_STEPS);
    }
}

static const int BALANCED_SIZES[] = {1 << 22, 1 << 24, 1 << 26};
static const struct workload BALANCED[] = {
    {.name = "balanced", .set_up = set_up_balanced, .run = run_balanced},
    {.name = "balanced_fresh", .set_up = set_up_balanced, .run = run_on_fresh_seeds},
    {.name = "balanced_output", .set_up = set_up_balanced, .run = run_without_seeds},
};

/* ---- The program ---- */

WEFT_KERNEL void churn(float *numbers) {
    for (int step = 0; step < MOST_STEPS; step++)
        numbers[weft_global_id(0)] = sqrtf(numbers[weft_global_id(0)] + 1);
}

/* `auto` looks for GPUs only once a program has spent long enough to be worth it. */
static void let_auto_find_gpus(void) {
    enum { ITEMS = 1 << 18 };
    static float numbers[ITEMS];
    weft_device_count();
    for (double start = now(); now() - start < 0.5;)
        require(weft_run(churn, weft_on(weft_range(ITEMS), "auto"), weft_array(numbers, ITEMS)));
}

static void measure_named(const char *name) {
    for (current_workload = BALANCED; current_workload < BALANCED + COUNT(BALANCED);
         current_workload++)
        if (strcmp(name, current_workload->name) == 0) {
            for (int i = 0; i < COUNT(BALANCED_SIZES); i++)
                measure(BALANCED_SIZES[i]);
            return;
        }
    current_workload = workload_named(name);
    measure_each_size();
}

int main(int argc, char **argv) {
    if (argc < 2)
        give_up("expected: GPU [WORKLOAD...]");
    static char split[64];
    (void)snprintf(split, sizeof split, "cpu+%s", argv[1]);
    devices[GPU] = argv[1];
    devices[SPLIT] = split;
    let_auto_find_gpus();
    printf("Microseconds for each run, with the data as in %s\n", PEER);
    printf("%-16s %9s %10s %10s  %-12s %9s %5s %9s %10s\n", "workload", "size", "cpu", argv[1],
           "auto chose", "auto/best", "+/-", "best/best", "best/split");
    for (int i = 2; i < argc; i++)
        measure_named(argv[i]);
    for (int i = 0; argc == 2 && i < COUNT(BALANCED); i++)
        measure_named(BALANCED[i].name);
    for (int i = 0; argc == 2 && workload_at(i); i++)
        measure_named(workload_at(i)->name);
    printf("auto is within 10%% of the best device in %d of %d rows, and at worst takes %.2f times "
           "as long.\nThat device is within 3%% of itself in %d rows.\n\n",
           totals.close_rows, totals.rows, totals.worst_ratio, totals.steady_rows);
    return EXIT_SUCCESS;
}
