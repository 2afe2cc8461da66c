/* How a value differs between work items that run side by side, in lanes.
 *
 *   uniform  Every lane has the same value.
 *   linear   Lane n has lane 0's value plus n * stride, in its low `exact_bits` bits. With no exact
 *            bits this is only likely, as for a clamped index, and must be tested before use.
 *   varying  Nothing is known.
 *
 * A shape speaks only of the lanes that are active where the value is computed. */
#pragma once

#include "ir/unit.h"

/* A quotient or remainder keeps its pattern across most vectors if its period is this long. */
enum { LONG_PERIOD = 32 };

enum shape_kind { SHAPE_UNKNOWN, SHAPE_UNIFORM, SHAPE_LINEAR, SHAPE_VARYING };

struct shape {
    enum shape_kind kind; /* unknown only while an analysis is under way */
    unsigned exact_bits;
    int64_t stride;
};

static const struct shape UNIFORM_SHAPE = {SHAPE_UNIFORM, 64, 0};
static const struct shape VARYING_SHAPE = {SHAPE_VARYING, 0, 0};

bool shapes_equal(struct shape a, struct shape b);
/* For a value that has one shape or the other in all lanes at once. */
struct shape shape_either(struct shape a, struct shape b);
/* For a value that most often has this shape. */
struct shape shape_likely(struct shape shape);
struct shape shape_sum(struct shape a, struct shape b);
struct shape shape_scaled(struct shape shape, int64_t factor);

/* The positive constant that a division, remainder, shift or mask divides by, or 0. */
int64_t constant_period(LLVMValueRef instruction);

/* Whether the value is a minimum or maximum of integers. */
bool is_clamp(LLVMValueRef call);

/* The result of an instruction that computes from its operands alone, given their shapes. */
struct shape shape_of_operation(LLVMValueRef instruction, const struct shape *operands,
                                unsigned count);
