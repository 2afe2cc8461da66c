#include "jni/loan.h"

#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/pool.h"
#include "jni/copies.h"

#include <stdlib.h>
#include <string.h>

/* What is copied on mere suspicion. With many items, a long one would be an exception. */
enum { FEW_ITEMS = 16384, MOST_BYTES_FOR_FEW_ITEMS = 256 << 20, MOST_BYTES = 16 << 20 };

/* A long item is forgotten after short launches have taken this many times as long. */
enum { FORGETTING = 16 };

/* Pinning more rows than these takes a noticeable part of each slice. */
enum { ROWS_FOR_A_SLICE = 16384, NANOSECONDS_TO_PIN = 30 };

/* No experience holds for loops that follow the data, and this much takes no time to copy. */
enum { FEW_BYTES = 4096 };

/* Threads that have not met at an atomic while this much was copied are taken to share none. */
enum { MOST_TENTATIVE_BYTES = 256 << 20 };

struct loan {
    JNIEnv *env;
    const struct binding *binding;
    int64_t (*clock)(void); /* null if its holds are not timed */
    int holds;
    int64_t held_since;
    struct hold_times held;
    int64_t rows_pinned, hold_count; /* in all */
    int64_t worth_of_copying; /* if not 0, what the last hold showed that copies would save */

    bool is_tentative;
    int64_t copying_nanoseconds;
    void *block; /* null while the arrays themselves are lent */
    struct array_copy *copies;
    size_t copy_count;
    size_t first_copy[MAX_PARAMETERS];
};

/* Null unless the value is in a Java array, or stands for rows. */
static void *handle_of(const struct value *value) {
    return value->kind == VALUE_HOST     ? value->handle
           : value->kind == VALUE_BUFFER ? buffer_lent_array(value->buffer)
                                         : NULL;
}

/* The rows whose memory or offsets have the handle, or null. */
static struct rows *rows_with(const struct loan *loan, const void *handle) {
    struct rows *rows = loan->binding->rows;
    while (rows && rows != handle && rows->offsets != handle)
        rows = rows->next;
    return rows;
}

static size_t parameter_count(const struct loan *loan) {
    return loan->binding->program->translated.image.parameter_count;
}

static size_t first_parameter_with(const struct loan *loan, const void *handle) {
    size_t index = 0;
    while (index < parameter_count(loan) && handle_of(&loan->binding->values[index]) != handle)
        index++;
    return index;
}

/* ---- Copying ---- */

static bool is_column(const struct program *program, size_t parameter) {
    return fills_need(&program->translated, &program->translated.sources[parameter], NEED_COLUMN);
}

/* A column's atomics are copies already. */
static bool has_shared_atomics(const struct program *program, size_t parameter) {
    const struct kernel *kernel = program->kernel;
    return bits_has(kernel->prepared.traits.atomic, parameter) && !is_column(program, parameter);
}

/* False if the kernel's atomics could tell a copy from an array that other threads use too. */
static bool describe_use(const struct loan *loan, const void *handle, struct array_copy *model) {
    const struct jvm_program *program = &loan->binding->program->translated;
    const struct kernel *kernel = loan->binding->program->kernel;
    change_set changes = 0;
    bool shares_atomics = false;
    for (size_t i = 0; i < parameter_count(loan); i++) {
        const struct jvm_source *source = &program->sources[i];
        if (handle_of(&loan->binding->values[i]) != handle)
            continue;
        changes |= source->changes;
        shares_atomics |= has_shared_atomics(loan->binding->program, i);
    }
    model->is_written = changes != 0;
    model->is_added_to = shares_atomics && changes == change_by(ATOMIC_ADD);
    return !shares_atomics || (!kernel->prepared.traits.orders_atomics &&
                               (model->is_added_to || !(changes & change_by(ATOMIC_ADD))));
}

static bool list_copies(struct loan *loan, uint64_t most_bytes) {
    JNIEnv *env = loan->env;
    uint64_t bytes = 0;
    for (size_t i = 0; i < parameter_count(loan); i++) {
        const struct value *value = &loan->binding->values[i];
        void *handle = handle_of(value);
        const struct rows *rows = rows_with(loan, handle);
        if (!handle || first_parameter_with(loan, handle) < i || (rows && rows != handle))
            continue;
        struct array_copy copy = {.element_size = (uint32_t)value->element_size};
        if (!describe_use(loan, handle, &copy))
            return false;
        loan->first_copy[i] = loan->copy_count;
        for (jsize row = 0; row < (rows ? rows->count : 1) && bytes <= most_bytes; row++) {
            copy.array = rows ? rows->arrays[row] : *(jarray *)handle;
            copy.size = (size_t)JNI(GetArrayLength, copy.array) * copy.element_size;
            bytes += copy.size;
            loan->copies[loan->copy_count++] = copy;
        }
    }
    return bytes <= most_bytes;
}

/* Nothing is pinned. Where it cannot be done, the arrays themselves serve. */
static void try_copying(struct loan *loan, uint64_t most_bytes) {
    int64_t start = clock_nanoseconds();
    size_t room = parameter_count(loan) + 1;
    for (const struct rows *rows = loan->binding->rows; rows; rows = rows->next)
        room += (size_t)rows->count;
    loan->copies = loan->copies ? loan->copies : malloc(room * sizeof *loan->copies);
    loan->copy_count = 0;
    if (loan->copies && list_copies(loan, most_bytes))
        loan->block = copies_make(loan->env, loan->copies, loan->copy_count);
    loan->copying_nanoseconds += clock_nanoseconds() - start;
    if (loan->block && !java.pins_are_copies && !loan->is_tentative)
        log_line("%s runs on copies of its arrays, which could not stay pinned",
                 loan->binding->program->translated.image.name);
}

/* Copying moves about a byte in a nanosecond, there and back. */
static uint64_t bytes_copied_in(int64_t nanoseconds) {
    return (uint64_t)nanoseconds;
}

/* Null if the array itself is lent, as is one that only fills a buffer's own storage. */
static const struct array_copy *first_copy_of(const struct loan *loan, const void *handle) {
    size_t parameter = loan->block ? first_parameter_with(loan, handle) : parameter_count(loan);
    return parameter < parameter_count(loan) ? &loan->copies[loan->first_copy[parameter]] : NULL;
}

static void *address_of_copy(const struct array_copy *first, struct rows *rows) {
    for (jsize row = 0; rows && row < rows->count; row++)
        rows_place(rows, row, first[row].now);
    return rows ? ROWS_MEMORY : first->now;
}

/* ---- What the engine calls ---- */

static void *acquire(void *context, void *handle) {
    struct loan *loan = context;
    JNIEnv *env = loan->env;
    if (loan->worth_of_copying && !loan->block)
        try_copying(loan, bytes_copied_in(loan->worth_of_copying));
    loan->worth_of_copying = 0;
    struct rows *rows = rows_with(loan, handle);
    const struct array_copy *copy = first_copy_of(loan, handle);
    void *address;
    if (rows && rows != handle)
        address = rows->offsets;
    else if (copy)
        address = address_of_copy(copy, rows);
    else if (rows)
        address = rows_pin(env, rows) ? ROWS_MEMORY : NULL;
    else
        address = JNI(GetPrimitiveArrayCritical, *(jarray *)handle, NULL);
    if (address && !loan->holds++ && loan->clock)
        loan->held_since = loan->clock();
    return address;
}

static void end_hold(struct loan *loan) {
    int64_t count = ++loan->hold_count;
    bool has_doubled = count > 1 && !(count & (count - 1));
    if (has_doubled && loan->rows_pinned > count * ROWS_FOR_A_SLICE)
        loan->worth_of_copying = loan->rows_pinned * NANOSECONDS_TO_PIN;
    if (!loan->clock)
        return;
    int64_t nanoseconds = loan->clock() - loan->held_since;
    if (nanoseconds > LONG_ITEM_NANOSECONDS)
        loan->worth_of_copying += nanoseconds;
    loan->held.total += nanoseconds;
    loan->held.longest = MAX(loan->held.longest, nanoseconds);
}

static void release(void *context, void *handle, void *address, bool written) {
    struct loan *loan = context;
    JNIEnv *env = loan->env;
    const struct rows *rows = rows_with(loan, handle);
    bool is_pinned = !first_copy_of(loan, handle);
    if (is_pinned && !rows) {
        JNI(ReleasePrimitiveArrayCritical, *(jarray *)handle, address, written ? 0 : JNI_ABORT);
    } else if (is_pinned && rows == handle) {
        rows_unpin(env, rows, written);
        loan->rows_pinned += rows->count;
    }
    if (!--loan->holds)
        end_hold(loan);
}

/* ---- Tentative launches ---- */

/* Not if it writes to the engine's own memory. */
static bool can_be_undone(const struct binding *binding) {
    const struct program *program = binding->program;
    for (size_t i = 0; i < program->translated.image.parameter_count; i++) {
        const struct value *value = &binding->values[i];
        if (program->translated.sources[i].changes && value->kind == VALUE_BUFFER &&
            (!handle_of(value) || is_column(program, i)))
            return false;
    }
    return true;
}

static void try_making_tentative(struct loan *loan) {
    struct program *program = loan->binding->program;
    if ((program->tentative_bytes > MOST_TENTATIVE_BYTES && !program->has_conflicted) ||
        !can_be_undone(loan->binding))
        return;
    loan->is_tentative = true;
    try_copying(loan, MOST_TENTATIVE_BYTES);
    loan->is_tentative = loan->block;
    for (size_t i = 0; loan->block && i < loan->copy_count; i++)
        program->tentative_bytes += loan->copies[i].size;
}

/* The columns go back first, since Java finds the atomics' new values in them. */
static weft_status commit_atomics(struct loan *loan) {
    JNIEnv *env = loan->env;
    struct program *program = loan->binding->program;
    for (size_t i = 0; i < parameter_count(loan); i++) {
        if (!is_column(program, i))
            continue;
        struct array_copy *copy = &loan->copies[loan->first_copy[i]];
        TRY(copies_write_back(env, copy, 1));
        copy->is_written = false;
    }
    bool is_committed = JNI(CallBooleanMethod, loan->binding->pools, java.commit_atomics);
    TRY(check_pending(env));
    if (is_committed)
        return WEFT_OK;
    program->has_conflicted = true;
    return fail(WEFT_ERROR_RANGE, "it has to see another thread's changes to an atomic");
}

/* ---- A launch ---- */

static double count_items(const weft_range *range) {
    return (double)range->size[0] * (double)range->size[1] * (double)range->size[2];
}

static uint64_t bytes_worth_copying(const weft_range *range) {
    return count_items(range) <= (double)FEW_ITEMS ? MOST_BYTES_FOR_FEW_ITEMS : MOST_BYTES;
}

bool loan_is_unsafe(const struct binding *binding, const weft_range *range) {
    const struct kernel *kernel = binding->program->kernel;
    const struct kernel_traits *traits = &kernel->prepared.traits;
    if (!traits->orders_atomics || !traits->loops.depth ||
        count_items(range) > (traits->spins ? FEW_ITEMS : pool_thread_count()))
        return false;
    for (size_t i = 0; i < kernel->image.parameter_count; i++)
        if (has_shared_atomics(binding->program, i))
            return true;
    return false;
}

static bool has_few_bytes(const struct loan *loan) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < parameter_count(loan); i++) {
        const struct value *value = &loan->binding->values[i];
        if (handle_of(value))
            bytes += MIN((uint64_t)value->count, FEW_BYTES + 1) * value->element_size;
    }
    return bytes <= FEW_BYTES;
}

/* The copies, if there are any, are written back even after a fault. */
static weft_status run_and_return(struct loan *loan, const struct launch_request *request,
                                  struct kernel_fault *fault) {
    weft_status status = launch_run(request, fault);
    if (loan->block) {
        int64_t start = clock_nanoseconds();
        weft_status returned = loan->is_tentative ? commit_atomics(loan) : WEFT_OK;
        if (returned == WEFT_OK)
            returned = copies_write_back(loan->env, loan->copies, loan->copy_count);
        status = returned == WEFT_OK ? status : returned;
        free(loan->block);
        loan->copying_nanoseconds += clock_nanoseconds() - start;
    }
    free(loan->copies);
    return status;
}

static weft_status run_timed(struct loan *loan, const struct launch_request *request,
                             struct kernel_fault *fault) {
    struct item_times *times = &loan->binding->program->item_times;
    bool is_new = is_beyond_experience(times, request);
    int64_t allowance = times->allowance;
    loan->clock = is_new || allowance > 0 ? clock_nanoseconds : clock_coarse_nanoseconds;
    if (is_new || allowance > 0)
        try_copying(loan, MAX(is_new ? bytes_worth_copying(request->range) : 0,
                              bytes_copied_in(allowance)));
    if (!loan->block && request->kernel->prepared.traits.loops.follows_data && has_few_bytes(loan))
        try_copying(loan, FEW_BYTES);
    weft_status status = run_and_return(loan, request, fault);
    if (is_new && status == WEFT_OK)
        extend_experience(times, request, loan->held);
    if (loan->held.longest > LONG_ITEM_NANOSECONDS)
        times->allowance = loan->held.longest;
    else if (allowance > 0)
        times->allowance = allowance - loan->copying_nanoseconds - loan->held.total / FORGETTING;
    return status;
}

weft_status launch_with_loan(struct binding *binding, struct launch_request request,
                             struct kernel_fault *fault) {
    struct loan loan;
    memset(&loan, 0, offsetof(struct loan, first_copy));
    loan.env = binding->env;
    loan.binding = binding;
    struct host_access access = {acquire, release, &loan};
    request.access = &access;
    if (binding->may_conflict)
        try_making_tentative(&loan);
    if (loan.is_tentative)
        return run_and_return(&loan, &request, fault);
    /* A device with memory of its own has the arrays only while they are copied there. */
    const struct backend *backend = request.device->backend;
    bool may_use_cpu = !backend || backend->shares_host_memory;
    if (may_use_cpu && java.pins_are_copies)
        try_copying(&loan, UINT64_MAX);
    else if (may_use_cpu && request.kernel->prepared.traits.loops.depth)
        return run_timed(&loan, &request, fault);
    return run_and_return(&loan, &request, fault);
}
