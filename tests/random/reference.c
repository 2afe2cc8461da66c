/* Each item of a group is a coroutine that runs up to its next barrier. One that faults is noted
 * and carries on harmlessly, so that every coroutine ends. */
#include "reference.h"

#include <stdio.h>
#include <ucontext.h>

enum { STACK_BYTES = 64 * 1024, MAX_BATCH = 1000 };

i32 shared_i32[MAX_GROUP], shared_counters[COUNTER_CELLS];
f64 shared_f64[MAX_GROUP];
f32 shared_f32[MAX_GROUP];
u8 shared_u8[MAX_GROUP];

struct item {
    ucontext_t context;
    bool has_ended, is_past_faults;
    _Alignas(16) char stack[STACK_BYTES];
};

static struct item items[MAX_GROUP];

static struct {
    const struct random_kernel *kernel;
    void (*run_item)(void *);
    void *context;
    struct possible_faults *faults;
    ucontext_t scheduler;
    int group_size[3], group_count[3];
    int pass, group, slot; /* of the item that is running */
} launch;

static int coordinate(int index, const int size[3], int dimension) {
    for (int d = 0; d < dimension; d++)
        index /= size[d];
    return index % size[dimension];
}

int weft_global_id(int dimension) {
    return launch.kernel->origin[dimension] +
           weft_group_id(dimension) * weft_local_size(dimension) + weft_local_id(dimension);
}

int weft_global_size(int dimension) {
    return launch.kernel->size[dimension];
}

int weft_local_id(int dimension) {
    return coordinate(launch.slot, launch.group_size, dimension);
}

int weft_local_size(int dimension) {
    return launch.group_size[dimension];
}

int weft_group_id(int dimension) {
    return coordinate(launch.group, launch.group_count, dimension);
}

int weft_group_count(int dimension) {
    return launch.group_count[dimension];
}

int weft_pass(void) {
    return launch.pass;
}

void weft_barrier(void) {
    swapcontext(&items[launch.slot].context, &launch.scheduler);
}

static void note_fault(int line, int index, int length) {
    if (items[launch.slot].is_past_faults)
        return;
    items[launch.slot].is_past_faults = true;
    launch.faults->reports[launch.faults->count++] = (struct fault_report){
        line, {weft_global_id(0), weft_global_id(1), weft_global_id(2)}, index, length};
}

void *reference_element(const void *array, size_t size, int length, int index, int line) {
    static u64 spare[16]; /* for any element */
    if (index >= 0 && index < length)
        return (char *)array + index * size;
    note_fault(line, index, length);
    return spare;
}

#define DEFINE_REFERENCE_ARITHMETIC(T, min, max)                                                   \
    T reference_divide_##T(T a, T b, bool wants_remainder, int line) {                             \
        if (b == 0)                                                                                \
            note_fault(line, 0, 0);                                                                \
        if (b == 0 || (a == (min) && b == (T)~0))                                                  \
            return wants_remainder ? 0 : a;                                                        \
        return wants_remainder ? a % b : a / b;                                                    \
    }                                                                                              \
    T reference_truncate_##T(f64 value) {                                                          \
        if (isnan(value))                                                                          \
            return 0;                                                                              \
        return value <= (f64)(min) ? (min) : value >= (f64)(max) ? (max) : (T)value;               \
    }

DEFINE_REFERENCE_ARITHMETIC(i32, INT32_MIN, INT32_MAX)
DEFINE_REFERENCE_ARITHMETIC(u32, 0, UINT32_MAX)
DEFINE_REFERENCE_ARITHMETIC(i64, INT64_MIN, INT64_MAX)
DEFINE_REFERENCE_ARITHMETIC(u64, 0, UINT64_MAX)

static void run_coroutine(void) {
    launch.run_item(launch.context);
    items[launch.slot].has_ended = true;
}

static void start_item(struct item *item) {
    item->has_ended = item->is_past_faults = false;
    getcontext(&item->context);
    item->context.uc_stack = (stack_t){.ss_sp = item->stack, .ss_size = sizeof item->stack};
    item->context.uc_link = &launch.scheduler;
    makecontext(&item->context, run_coroutine, 0);
}

static void resume_item(int slot) {
    launch.slot = slot;
    swapcontext(&launch.scheduler, &items[slot].context);
}

static void run_group(void) {
    int size = volume(launch.group_size), earlier_faults = launch.faults->count;
    memset(shared_i32, 0, sizeof shared_i32);
    memset(shared_f64, 0, sizeof shared_f64);
    memset(shared_f32, 0, sizeof shared_f32);
    memset(shared_u8, 0, sizeof shared_u8);
    memset(shared_counters, 0, sizeof shared_counters);
    for (int slot = 0; slot < size; slot++)
        start_item(&items[slot]);
    while (!items[0].has_ended) {
        for (int slot = 0; slot < size; slot++)
            resume_item(slot);
        for (int slot = 0; slot < size; slot++) {
            if (items[slot].has_ended != items[0].has_ended)
                fail_msg("the generator wrote a barrier that only part of a group reaches");
            items[slot].is_past_faults = launch.faults->count > earlier_faults;
        }
    }
}

void run_reference(const struct random_kernel *kernel, void (*run_item)(void *), void *context,
                   struct possible_faults *faults) {
    launch.kernel = kernel;
    launch.run_item = run_item;
    launch.context = context;
    launch.faults = faults;
    for (int d = 0; d < 3; d++) {
        launch.group_size[d] = kernel->group[d] ? kernel->group[d] : 1;
        launch.group_count[d] = kernel->size[d] / launch.group_size[d];
    }
    faults->count = 0;
    for (launch.pass = 0; launch.pass < kernel->passes && faults->count == 0; launch.pass++)
        for (launch.group = 0; launch.group < volume(launch.group_count); launch.group++)
            run_group();
}

void check_fault(const struct possible_faults *faults) {
    struct fault_report reported = reported_fault(), first = faults->reports[0];
    for (int k = 0; k < faults->count; k++)
        if (is_same_fault(reported, faults->reports[k]))
            return;
    fail_msg("%s\nThat is none of the %d real faults, such as line %d, item (%d, %d, %d), index %d",
             weft_last_error(), faults->count, first.line, first.item[0], first.item[1],
             first.item[2], (int)first.index);
}

weft_range range_of(const struct random_kernel *kernel) {
    weft_range range = weft_passes(weft_range(1), kernel->passes);
    for (int d = 0; d < 3; d++) {
        range.size[d] = kernel->size[d];
        range.origin[d] = kernel->origin[d];
        range.group[d] = kernel->group[d];
    }
    return range;
}

struct CMUnitTest seeded_test(const struct random_kernel *kernel, CMUnitTestFunction function) {
    static char names[MAX_BATCH][sizeof "seed_2147483647"];
    char *name = names[kernel->seed % MAX_BATCH];
    snprintf(name, sizeof *names, "seed_%d", kernel->seed);
    return (struct CMUnitTest){
        .name = name, .test_func = function, .initial_state = (void *)kernel};
}
