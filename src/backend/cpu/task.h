/* The interface between generated CPU code and the C that calls it. */
#pragma once

#include "backend/backend.h"
#include "backend/cpu/tallies.h"

#define ENTRY_FUNCTION_NAME "weft_entry"
#define ROW_LENGTH_FUNCTION_NAME "weft_row_length"

enum { SCRATCH_ALIGNMENT = 64 };

/* The ways in which a kernel may be compiled to run. Where it has several, see trial.h. */
enum way {
    WAY_VECTOR,
    WAY_SCALAR,
    WAY_REFILL, /* in batches of BATCH_ITEMS along a row: see refill/refill.h */
    WAY_COUNT,
};

enum { BATCH_ITEMS = 1024 };

static inline bool has_way(uint32_t ways, enum way way) {
    return ways >> way & 1;
}

/* One thread's work on one launch. */
struct task {
    const uint64_t *slots;
    struct geometry geometry;
    struct box box;   /* in a folded range: of columns and rows, which reach beyond `whole` */
    struct box whole; /* the launch's */
    int32_t row_length;
    int32_t pass;
    uint32_t local_bytes;
    enum way way;
    int32_t owns_tallies;                /* the slots point at this thread's copies */
    int32_t has_streamed;                /* some stores, which only a fence makes visible */
    void *local_memory, *private_memory; /* the thread's own, at SCRATCH_ALIGNMENT */
    const _Atomic int32_t *stop;         /* other than 0 once any thread has faulted */
    struct fault fault;                  /* filled in, but not raised, when the entry fails */
};

/* Runs the task's box, which is not empty. Returns other than 0 after a fault, or on seeing `stop`.
 */
typedef int32_t task_entry(struct task *task);

/* What a folded range's kernel divides its id by, without a sign (fold.h). */
typedef uint64_t row_length_function(const uint64_t *slots, const int32_t *range_size);

/* A task's box has the dimension of the lanes first, and x in that one's place. */
static inline unsigned swapped_axis(unsigned lane_axis, unsigned dimension) {
    return dimension == lane_axis ? 0 : dimension ? dimension : lane_axis;
}

struct traversal {
    /* Neighbouring rows use the same cache lines, which going down the columns finds still there.
     */
    uint32_t columns_first;
    /* The buffer whose vectors most deserve not to straddle cache lines, if the size is not 0. */
    uint32_t aligned_slot, aligned_element_size;
};

/* What a caller must know about compiled code. It is stored ahead of the object file. */
struct code_header {
    int32_t cell[3]; /* the items that a box is best cut into, and must be if it is a group */
    uint32_t private_bytes;
    uint32_t ways;        /* a bit for each */
    uint32_t has_atomics; /* so the order of its items may show */
    uint32_t has_loops;   /* so an item may be heavy */
    uint32_t is_folded, lane_axis;
    struct traversal traversal;
    struct tallies tallies;
};
