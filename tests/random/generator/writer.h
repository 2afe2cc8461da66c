/* Writes a random kernel to the standard output. Its result is defined, because:
 *  - an item stores only to cells of its own, and reads others' only between two barriers that
 *    have no such store between them;
 *  - each shared counter takes one kind of atomic operation, whose order does not matter;
 *  - a barrier comes only where control has depended on uniform values alone;
 *  - expressions have no effects, and a line has at most one operation that can fault.
 * Variables are folded into the digest `h` as their scope ends, so that a wrong value shows. */
#pragma once

#include "../layout.h"
#include "../random.h"

/* How a value may differ between the items of a group. Each shape includes those before it. */
enum shape { UNIFORM, LINEAR, VARYING };

enum { MAX_VARIABLES = 256, OUTPUT_COUNT = 6 };

/* It is written as "v" and its number. */
struct variable {
    int number;
    enum shape shape;
    int length; /* of an array; 0 for a scalar */
    bool is_float;
    bool is_read_only;
    bool is_convergent; /* declared where a barrier could be, so its shape is a promise */
};

struct writer {
    struct random random;
    int seed;
    int dimensions, size[3], origin[3], group[3], passes;
    bool has_groups, has_barriers, may_fault, may_spin;
    int output_layouts[OUTPUT_COUNT];
    int helper_count; /* written so far */
    bool helper_has_barriers;

    struct variable variables[MAX_VARIABLES]; /* those in scope */
    int variable_count;
    int next_number; /* for variables and labels */
    int statements_left;
    int indent;
    bool is_exchanging; /* others' shared cells may be read, and none written */
};

static inline bool chance(struct writer *writer, int percent) {
    return random_chance(&writer->random, percent);
}

/* Writes `text` with something random for each placeholder.
 *
 *   $i $f $c  an integer, a floating value, a condition; of at most `shape`
 *   $u $l     a uniform integer, a linear one
 *   $x        an index into the inputs      $s  a number of one of the item's cells in an output
 *   $o $O     an integer or a floating output cell of the item's own
 *   $t        an integer type               $K  a notable constant
 *
 * These stand for the same thing throughout one text:
 *
 *   $v        an integer variable           $k  a digit from 1 to 9
 *   $W $F     a type of 32 or 64 bits, integer or floating */
void expand(struct writer *writer, enum shape shape, const char *text);

/* Returns null if there is none in scope. */
struct variable *pick_variable(struct writer *writer, enum shape shape, bool is_float,
                               bool is_array);

/* The definitions of `x`, `item`, `items` and the like, which start each function. */
void write_ids(struct writer *writer);

void write_helper(struct writer *writer);
void write_kernel(struct writer *writer);
