/* The main() of a batch of patterned kernels. The reference runs first, and its arrays grow as it
 * reaches into them. Weft then gets arrays of just those lengths, beside guard pages. */
#include "kernel.h"

#include "../../device/guarded.h"
#include "../random.h"
#include "../reference.h"

#include <limits.h>
#include <stdio.h>

enum { MOST_BYTES = 32 << 20 };
enum trial { APART, OVERLAPPING, ONE_SHORT, TRIAL_COUNT };

struct array {
    struct element_type type;
    struct random random;
    int length, longest;
    _Alignas(16) char initial[MOST_BYTES], expected[MOST_BYTES];
};

static struct array storage[ARRAY_NAME_COUNT], *arrays[ARRAY_NAME_COUNT];

static size_t bytes_in(const struct array *array) {
    return (size_t)array->length * array->type.size;
}

static void grow(struct array *array, int length) {
    size_t start = bytes_in(array), step = array->type.real_size ? array->type.real_size : 1;
    array->length = length;
    assert_true(bytes_in(array) <= MOST_BYTES);
    for (size_t at = start; at < bytes_in(array); at += step) {
        i64 bits = (i64)random_bits(&array->random);
        f64 real = (f64)bits * 0x1p-58;
        if (step == sizeof(f64))
            *(f64 *)&array->initial[at] = real;
        else if (step == sizeof(f32))
            *(f32 *)&array->initial[at] = (f32)real;
        else
            array->initial[at] = (char)bits;
    }
    memcpy(array->expected + start, array->initial + start, bytes_in(array) - start);
}

void *reach_element(enum array_name name, int index, int line) {
    struct array *array = arrays[name];
    if (index >= array->length && index < array->longest)
        grow(array, index + 1);
    return reference_element(array->expected, array->type.size, array->length, index, line);
}

/* Leaves one of the arrays that the last trial used with fewer elements than it needed. */
static void shorten_one(struct random *random) {
    struct array *array = &storage[random_below(random, ARRAY_NAME_COUNT)];
    for (int k = 0; k < ARRAY_NAME_COUNT && !array->length; k++)
        array = &storage[k];
    if (array->length)
        array->longest =
            random_chance(random, 40) ? array->length - 1 : random_below(random, array->length);
}

static void prepare_arrays(const struct patterned_kernel *kernel, enum trial trial) {
    struct random random = {(u64)kernel->launch.seed};
    for (int k = 0; k < ARRAY_NAME_COUNT; k++)
        storage[k].longest = INT_MAX;
    if (trial == ONE_SHORT)
        shorten_one(&random);
    for (int k = 0; k < ARRAY_NAME_COUNT; k++) {
        struct array *array = arrays[k] = &storage[k];
        array->type = kernel->elements[k == ARRAY_twin ? ARRAY_out : k];
        array->random.state = random_bits(&random);
        array->length = 0;
        if (array->longest < INT_MAX)
            grow(array, array->longest);
    }
    if (trial == OVERLAPPING)
        arrays[ARRAY_twin] = arrays[ARRAY_out];
}

static void call_natively(void *context) {
    const struct patterned_kernel *kernel = context;
    typedef void function(int, int, int, void *, void *, void *, void *);
    /* AT() finds the arrays by name. */
    ((function *)kernel->launch.function)(kernel->w, kernel->h, kernel->n, 0, 0, 0, 0);
}

static weft_status launch(const struct patterned_kernel *kernel, const struct guarded *memory) {
    weft_array given[ARRAY_NAME_COUNT];
    weft_argument arguments[3 + ARRAY_NAME_COUNT] = {{WEFT_TYPE_I32, sizeof(int), &kernel->w},
                                                     {WEFT_TYPE_I32, sizeof(int), &kernel->h},
                                                     {WEFT_TYPE_I32, sizeof(int), &kernel->n}};
    for (int k = 0; k < ARRAY_NAME_COUNT; k++) {
        given[k] = weft_array(memory[arrays[k] - storage].data, bytes_in(arrays[k]));
        arguments[3 + k] = (weft_argument){WEFT_TYPE_ARRAY, sizeof given[k], &given[k]};
    }
    weft_range range = range_of(&kernel->launch);
    return weft_launch(kernel->launch.function, &range, arguments, COUNT(arguments));
}

static void check_array(enum array_name name, const char *actual, enum trial trial) {
    const struct array *array = &storage[name];
    for (size_t at = 0; at < bytes_in(array); at++)
        if (actual[at] != array->expected[at])
            fail_msg("element %zu of array %d is wrong in trial %d", at / array->type.size, name,
                     trial);
}

static void run_trial(const struct patterned_kernel *kernel, enum trial trial) {
    static struct possible_faults faults;
    prepare_arrays(kernel, trial);
    run_reference(&kernel->launch, call_natively, (void *)kernel, &faults);
    struct guarded memory[ARRAY_NAME_COUNT];
    for (int k = 0; k < ARRAY_NAME_COUNT; k++) {
        memory[k] =
            guarded_create(bytes_in(&storage[k]), trial == OVERLAPPING ? PAGE_BEFORE : PAGE_AFTER);
        memcpy(memory[k].data, storage[k].initial, memory[k].size);
    }
    assert_status(launch(kernel, memory), faults.count ? WEFT_ERROR_FAULT : WEFT_OK);
    /* The array of a negative index may have grown since. */
    for (int f = 0; f < faults.count; f++)
        if (faults.reports[f].index < 0)
            faults.reports[f].length = storage[ARRAY_b].length;
    if (faults.count)
        check_fault(&faults);
    for (int k = 0; k < ARRAY_NAME_COUNT; k++) {
        if (!faults.count)
            check_array(k, memory[k].data, trial);
        guarded_free(memory[k]);
    }
}

static void agrees_with_reference(void **state) {
    static const char *const ways[] = {"vector", "refill", "", "refill", "scalar"};
    const struct patterned_kernel *kernel = *state;
    setenv("WEFT_SPECIALIZE", kernel->launch.seed % 4 ? "never" : "always", 1);
    setenv("WEFT_CPU_WAY", ways[kernel->launch.seed % COUNT(ways)], 1);
    for (enum trial trial = APART; trial < TRIAL_COUNT; trial++)
        run_trial(kernel, trial);
}

int main(void) {
    struct CMUnitTest tests[patterned_kernel_count];
    for (int k = 0; k < patterned_kernel_count; k++)
        tests[k] = seeded_test(&patterned_kernels[k].launch, agrees_with_reference);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
