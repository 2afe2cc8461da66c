/* Kernel IR to OpenCL C 1.2, and what the host must know to run the result. It needs no driver. */
#pragma once

#include "passes/pipeline.h"

#define SOURCE_ENTRY_NAME "weft_entry"

/* OpenCL 1.2 has no pointer that may point anywhere, so an address is a number: a region in its
 * high bits, and an offset in the low ones. Region 0 holds null. The regions below the first
 * buffer's are a kernel's own: its local memory, its tables and each private variable. */
enum { REGION_SHIFT = 40, FIRST_BUFFER_REGION = 1 << 20, REGION_COUNT = 1 << 24 };

static inline uint64_t region_start(uint64_t region) {
    return region << REGION_SHIFT;
}

static inline uint64_t offset_in_region(uint64_t address) {
    return address % region_start(1);
}

/* The entry's parameters: these, then the slots that the kernel uses. */
enum source_parameter {
    SOURCE_FAULT,       /* a buffer with a struct fault */
    SOURCE_TABLES,      /* a buffer with the program's tables, or null */
    SOURCE_LOCAL,       /* local memory */
    SOURCE_LOCAL_BYTES, /* int32_t */
    SOURCE_PASS,        /* int32_t */
    SOURCE_SIZE,        /* this and the rest are four int32_t, of which the last is 0 */
    SOURCE_ORIGIN,
    SOURCE_BEGIN, /* the box that the work-groups cover */
    SOURCE_END,
    SOURCE_SLOTS,
};

/* How a slot is passed: not at all, as a buffer followed by the address, or else as so many bytes.
 */
enum { SLOT_UNUSED = 0, SLOT_BUFFER = 255 };

/* What OpenCL 1.2 leaves to each device. */
enum opencl_feature {
    FEATURE_DOUBLES = 1,
    FEATURE_SUBNORMALS = 2,
    FEATURE_ROUNDED_DIVISION = 4,
    FEATURE_LONG_ATOMICS = 8,
    FEATURE_INDEPENDENT_ITEMS = 16,
};

/* Compiled code, as it is stored: this, the tables, and the source, which ends with a zero byte. */
struct source_program {
    uint64_t table_bytes;
    uint32_t needs; /* features */
    /* If not 0, each work-group is one group, with this many items in a row along x. If 0,
     * work-groups may have any shape, and may overhang the box. */
    uint32_t group_items;
    bool can_fault;
    uint8_t slots[MAX_SLOTS];
};

static inline const char *source_tables(const struct source_program *program) {
    return (const char *)(program + 1);
}

static inline const char *source_text(const struct source_program *program) {
    return source_tables(program) + program->table_bytes;
}

/* Takes a unit from specialize_kernel. `code` holds a struct source_program. */
weft_status source_compile(struct unit *unit, const struct prepared_kernel *kernel,
                           const struct variant *variant, bool for_cpu, struct bytes *code);
