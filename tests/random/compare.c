/* The main() of a batch of random kernels: launches each on several sets of data, and compares
 * every array, or the fault, with the reference's. */
#include "reference.h"

#include "../device/guarded.h"
#include "random.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 8, SEEDS_FOR_A_SPECIALIZED_ONE = 3 };
enum role { INPUT, PERMUTATION, OWN_CELLS, PER_ITEM, COUNTERS };

#define AS_ENUMERATOR(type, name, role) ARRAY_##name,
enum { ARRAYS(AS_ENUMERATOR) ARRAY_COUNT };

struct array_kind {
    const char *name;
    enum role role;
    size_t element_size;
    bool is_float;
};

#define AS_KIND(type, name, role) {#name, role, sizeof(type), (type)0.5 != 0},
static const struct array_kind kinds[] = {ARRAYS(AS_KIND)};

struct arguments {
    const struct random_kernel *kernel;
    i32 n;
    i64 big;
    f32 scale;
    int lengths[ARRAY_COUNT];
    struct guarded arrays[ARRAY_COUNT];
};

static int length_for(enum role role, int items) {
    switch (role) {
    case INPUT: return 2 * items + INPUT_SLACK;
    case OWN_CELLS: return CELLS_PER_ITEM * items;
    case COUNTERS: return COUNTER_CELLS;
    default: return items;
    }
}

/* Any bits, or a small number, or one beside a limit of its type. */
static u64 random_integer(struct random *random, size_t size) {
    if (random_chance(random, 50))
        return random_bits(random);
    u64 base = random_chance(random, 15) ? (u64)1 << (8 * size - 1) : 0;
    return base + random_below(random, base ? 4 : 40) - 2;
}

static f64 random_float(struct random *random) {
    static const f64 specials[] = {0, -0.0, INFINITY, -INFINITY, NAN, 1e-40, 1e-310, 3e9, -1e19};
    if (random_chance(random, 3))
        return RANDOM_ELEMENT(random, specials);
    return (f64)(i64)random_bits(random) * 0x1p-58;
}

static void fill_element(struct random *random, const struct array_kind *kind, void *element) {
    if (!kind->is_float) {
        u64 value = random_integer(random, kind->element_size);
        memcpy(element, &value, kind->element_size);
    } else if (kind->element_size == sizeof(f32)) {
        *(f32 *)element = (f32)random_float(random);
    } else {
        *(f64 *)element = random_float(random);
    }
}

static void shuffle_indices(struct random *random, i32 *indices, int length) {
    for (int i = 0; i < length; i++) {
        int other = random_below(random, i + 1);
        indices[i] = indices[other];
        indices[other] = i;
    }
}

/* Half of the trials have long runs of one value, so that whole vectors agree on a branch. */
static void fill_array(struct random *random, const struct array_kind *kind, int trial, char *data,
                       int length) {
    if (kind->role == PERMUTATION)
        shuffle_indices(random, (i32 *)data, length);
    if (kind->role == PERMUTATION || (kind->role == COUNTERS && kind->is_float))
        return;
    for (int i = 0; i < length; i++, data += kind->element_size) {
        if (i > 0 && trial >= TRIALS / 2 && random_chance(random, 97))
            memcpy(data, data - kind->element_size, kind->element_size);
        else
            fill_element(random, kind, data);
    }
}

static bool is_specialized(const struct random_kernel *kernel) {
    return kernel->seed % SEEDS_FOR_A_SPECIALIZED_ONE == 0;
}

static struct arguments make_arguments(const struct random_kernel *kernel, int trial) {
    struct random random = {(u64)kernel->seed * TRIALS + trial};
    struct random steady = {(u64)kernel->seed}; /* since each new value is a compilation */
    struct random *scalars = is_specialized(kernel) ? &steady : &random;
    struct arguments made = {.kernel = kernel, .n = random_below(scalars, 10)};
    made.big = (i64)random_integer(scalars, sizeof made.big);
    made.scale = (f32)random_float(&random);
    int items = volume(kernel->size);
    for (int k = 0; k < ARRAY_COUNT; k++) {
        made.lengths[k] = length_for(kinds[k].role, items);
        made.arrays[k] = guarded_create(made.lengths[k] * kinds[k].element_size, trial % 2);
        fill_array(&random, &kinds[k], trial, made.arrays[k].data, made.lengths[k]);
    }
    return made;
}

#define AS_POINTER(type, name, role) , (type *)given->arrays[ARRAY_##name].data

static void call_natively(void *context) {
    const struct arguments *given = context;
    ((void (*)(PARAMETERS))given->kernel->function)(given->n, given->big,
                                                    given->scale ARRAYS(AS_POINTER));
}

#define AS_WEFT_ARRAY(type, name, role)                                                            \
    weft_array((type *)given->arrays[ARRAY_##name].data, given->lengths[ARRAY_##name]),

static weft_status launch(const struct arguments *given) {
    const struct random_kernel *kernel = given->kernel;
    weft_range range = range_of(kernel);
    const weft_array arrays[] = {ARRAYS(AS_WEFT_ARRAY)};
    weft_argument arguments[3 + ARRAY_COUNT] = {
        {WEFT_TYPE_I32, sizeof given->n, &given->n},
        {WEFT_TYPE_I64, sizeof given->big, &given->big},
        {WEFT_TYPE_F32, sizeof given->scale, &given->scale}};
    for (int k = 0; k < ARRAY_COUNT; k++)
        arguments[3 + k] = (weft_argument){WEFT_TYPE_ARRAY, sizeof arrays[k], &arrays[k]};
    return weft_launch(kernel->function, &range, arguments, COUNT(arguments));
}

/* All NaNs give the same bits. */
static u64 bits_at(const struct array_kind *kind, const void *data, int index) {
    if (kind->is_float && (kind->element_size == sizeof(f32) ? isnan(((const f32 *)data)[index])
                                                             : isnan(((const f64 *)data)[index])))
        return UINT64_MAX;
    u64 bits = 0;
    memcpy(&bits, (const char *)data + index * kind->element_size, kind->element_size);
    return bits;
}

static void check_arrays(const struct arguments *actual, const struct arguments *expected) {
    for (int k = 0; k < ARRAY_COUNT; k++)
        for (int i = 0; i < actual->lengths[k]; i++) {
            unsigned long long bits = bits_at(&kinds[k], actual->arrays[k].data, i);
            unsigned long long right = bits_at(&kinds[k], expected->arrays[k].data, i);
            if (bits != right)
                fail_msg("%s[%d] is %#llx instead of %#llx, with n = %d", kinds[k].name, i, bits,
                         right, actual->n);
        }
}

static void agrees_with_reference(void **state) {
    static struct possible_faults faults;
    const struct random_kernel *kernel = *state;
    setenv("WEFT_SPECIALIZE", is_specialized(kernel) ? "always" : "never", 1);
    setenv("WEFT_CPU_WAY", refills_lanes(kernel->seed) || kernel->seed % 2 ? "refill" : "", 1);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct arguments expected = make_arguments(kernel, trial);
        struct arguments actual = make_arguments(kernel, trial);
        run_reference(kernel, call_natively, &expected, &faults);
        if (faults.count == 0) {
            assert_ok(launch(&actual));
            check_arrays(&actual, &expected);
        } else {
            assert_status(launch(&actual), WEFT_ERROR_FAULT);
            check_fault(&faults);
        }
        for (int k = 0; k < ARRAY_COUNT; k++) {
            guarded_free(expected.arrays[k]);
            guarded_free(actual.arrays[k]);
        }
    }
}

int main(void) {
    puts("`make sweep FIRST=seed COUNT=1` leaves one kernel's source and program in build/sweep.");
    struct CMUnitTest tests[random_kernel_count];
    for (int k = 0; k < random_kernel_count; k++)
        tests[k] = seeded_test(&random_kernels[k], agrees_with_reference);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
