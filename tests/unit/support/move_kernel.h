/* One kernel for tests of the runtime's engine, whose scalars give it many footprints:
 *
 *     out[to + stride * i + step * pass] = in[from + i] + 1, for each item i, over ints */
#pragma once

#include "../../device/harness.h"

#include "runtime/launch.h"

enum { MOVE_READ_SITE, MOVE_WRITE_SITE };

struct move {
    struct device *device;
    weft_range range;
    struct value in, out;
    int32_t from, to, step;
    bool every_other; /* a stride of 2 instead of 1 */
    const struct host_access *access;
    struct kernel_fault fault;
};

extern struct kernel *move_kernel;

/* A cmocka set-up and tear-down, which make and free move_kernel. */
int create_move_kernel(void **state);
int free_move_kernel(void **state);

weft_status run_move(struct move *move);

struct device *cpu_device(void);

static inline struct value host_ints(void *handle, int64_t count) {
    return (struct value){
        .kind = VALUE_HOST, .handle = handle, .count = count, .element_size = sizeof(int)};
}

static inline struct value buffer_value(weft_buffer *buffer) {
    return (struct value){.kind = VALUE_BUFFER, .buffer = buffer};
}

static inline void count_from(int first, int *array, int count) {
    for (int i = 0; i < count; i++)
        array[i] = first + i;
}
