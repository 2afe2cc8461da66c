/* A straight-line program over ranges: recorded when a kernel is analysed, run at each launch.
 *
 * A recording folds constants and shares equal steps. What the results need is then selected from
 * it, in the order that they ask, and renumbered into a tape. */
#pragma once

#include "base/intern.h"
#include "passes/footprint/footprint.h"
#include "passes/footprint/range.h"

/* What a launch gives. The first seven are those of ir/builtins.h, in its order. */
enum input {
    INPUT_GLOBAL_ID,
    INPUT_GLOBAL_SIZE,
    INPUT_LOCAL_ID,
    INPUT_LOCAL_SIZE,
    INPUT_GROUP_ID,
    INPUT_GROUP_COUNT,
    INPUT_PASS,
    INPUT_GROUP_START, /* the global id less the local id */
    INPUT_SLOT,
    INPUT_IS_NULL, /* of the buffer at a slot */
};

/* `index` is a dimension or a slot. */
struct range input_range(const struct footprint_query *query, enum input input, unsigned index,
                         unsigned width);

/* ---- Recording ---- */

struct node;

struct recording {
    struct arena *arena;
    struct intern_table nodes;
};

const struct node *record_constant(struct recording *recording, struct range range);
const struct node *record_input(struct recording *recording, enum input input, unsigned index,
                                unsigned width);
/* `b` is null for an operation with one operand. */
const struct node *record(struct recording *recording, enum operation operation, unsigned width,
                          unsigned detail, const struct node *a, const struct node *b);
const struct node *record_preimage(struct recording *recording, unsigned width,
                                   const struct node *a, unsigned image_width,
                                   const struct node *image, int64_t factor);

/* Null unless the node's range is the same at every launch. */
const struct range *node_constant(const struct node *node);
bool node_is_full(const struct node *node, unsigned width);

/* ---- Selecting and running ---- */

/* Bounds the time that a launch spends here, and the stack that its ranges take (64 KiB). */
enum { MAX_STEPS = 4096 };

/* A place is the number of a step, or FIRST_CONSTANT plus that of a constant. */
enum { FIRST_CONSTANT = 1 << 14 };

struct step {
    struct action action;
    uint16_t operands[3]; /* places, but for an input's index */
};

struct tape {
    LIST(struct step) steps;
    LIST(struct range) constants;
};

struct selection {
    struct arena *arena;
    struct tape tape;
    struct map places;
};

/* Adds the node and what it needs, and gives its place. False if the tape is full. */
bool select_node(struct selection *selection, const struct node *node, uint16_t *place);

/* The ranges at a tape's places, for one launch. */
struct results {
    const struct range *of_steps, *constants;
};

static inline const struct range *result_at(struct results results, unsigned place) {
    return &(place & FIRST_CONSTANT ? results.constants : results.of_steps)[place % FIRST_CONSTANT];
}

/* Runs the first `count` steps, into `room`. */
struct results tape_run(const struct tape *tape, size_t count, const struct footprint_query *query,
                        struct range *room);
