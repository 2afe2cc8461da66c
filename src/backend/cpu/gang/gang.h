/* What the vectorizer's files share.
 *
 * Each value of the item is kept as its shape allows (analysis/shape.h). A uniform value is one
 * scalar. A varying value is a vector for each part. A linear value has lane 0's scalar if any of
 * its bits are exact, and vectors unless all are.
 *
 * Each block runs under a mask of the lanes that are in it. A mask is never poison, and promises
 * that no other lane's memory is touched; what those lanes compute is arbitrary. A block runs only
 * if some lane is on, unless all it does is harmless with none, so uniform work needs no mask. */
#pragma once

#include "backend/cpu/gang/vectorize.h"
#include "ir/remarks.h"
#include "ir/values.h"

struct vectors {
    LLVMValueRef part[MAX_GROUP_PARTS];
};

struct gang_value {
    LLVMValueRef scalar;
    struct vectors vectors;
};

enum spill_slot { SPILL_FIRST, SPILL_SECOND, SPILL_THIRD, SPILL_RESULT, SPILL_SLOT_COUNT };

struct gang {
    struct unit *unit;
    LLVMBuilderRef builder;
    const struct item *item;
    const struct divergence *divergence;
    const struct cpu_target *target;
    unsigned lanes, parts;
    bool is_group;
    LLVMValueRef function;
    struct map values;    /* from the item's values */
    struct map divisions; /* see division.c */
    struct map bundles;   /* from accesses that go together: see bundles.c */
    struct map tables;    /* from buffers that are kept in registers: see windows.c */
    LIST(const struct filling_tile *) filling_tiles; /* see tiles.c */
    LLVMValueRef spills[SPILL_SLOT_COUNT];
    struct vectors entry_mask;

    /* In the block that is being written. */
    struct vectors mask;
    bool all_lanes; /* the mask is the entry mask, so lane 0 is on */
};

#define FOR_EACH_PART(part, gang) for (unsigned part = 0; part < (gang)->parts; part++)

/* ---- lanes.c: the forms of values, and masks ---- */

bool has_scalar(const struct gang *gang, LLVMValueRef value);
bool has_vectors(const struct gang *gang, LLVMValueRef value);
struct gang_value *define_value(struct gang *gang, LLVMValueRef value);
LLVMValueRef scalar_of(const struct gang *gang, LLVMValueRef value);
/* For a value of any shape. */
LLVMValueRef vector_of(const struct gang *gang, LLVMValueRef value, unsigned part);
struct vectors vectors_of(const struct gang *gang, LLVMValueRef value);

LLVMTypeRef vector_type(const struct gang *gang, LLVMTypeRef type);
LLVMValueRef splat(const struct gang *gang, LLVMValueRef scalar);
/* A constant of the same type as the vector `like`. */
LLVMValueRef splat_real(const struct gang *gang, LLVMValueRef like, double value);
/* The constant first, first + step, and so on. */
LLVMValueRef lane_sequence(const struct gang *gang, LLVMTypeRef type, int64_t first, int64_t step);
/* The `count` vectors end to end, where that is a power of two and any but the first may be null.
 */
LLVMValueRef join_vectors(struct unit *unit, const LLVMValueRef *vectors, unsigned count);
/* A select that also takes the pairs of overflow intrinsics. */
LLVMValueRef blend(const struct gang *gang, LLVMValueRef mask, LLVMValueRef on, LLVMValueRef off);

bool mask_is_full(LLVMValueRef mask);
/* The condition may be poison in lanes that are off. */
LLVMValueRef mask_and(const struct gang *gang, LLVMValueRef mask, LLVMValueRef condition);
LLVMValueRef any_in_part(const struct gang *gang, LLVMValueRef mask);
LLVMValueRef any_lane(const struct gang *gang, struct vectors mask);
/* At least an i64, with a bit for each lane; and the number of the lowest that is set. */
LLVMValueRef mask_bits(const struct gang *gang, struct vectors mask);
LLVMValueRef lowest_lane(const struct gang *gang, LLVMValueRef bits);

/* A mask of that length, with the first `count` lanes on. */
LLVMValueRef first_lanes(struct unit *unit, unsigned length, LLVMValueRef count);

LLVMValueRef load_variable(const struct gang *gang, LLVMValueRef variable);
/* A function that gangs call, and that stays one. Leaves the builder in its first block. */
LLVMValueRef begin_helper(struct unit *unit, const char *name, LLVMTypeRef type,
                          enum memory_effects effects);

/* Code that takes one lane at a time goes through the stack. */
void spill(const struct gang *gang, enum spill_slot slot, struct vectors vectors);
LLVMValueRef spilled_lane(const struct gang *gang, enum spill_slot slot, LLVMTypeRef type,
                          LLVMValueRef lane);

/* ---- Each of these writes one of the item's instructions at the builder. ---- */

/* operations.c */
void emit_operation(struct gang *gang, LLVMValueRef instruction);
/* A copy that works on the operands' scalars. */
LLVMValueRef emit_scalar(struct gang *gang, LLVMValueRef instruction);
/* The operation on the operands' vectors, whatever its own shape. */
struct vectors emit_vectors(struct gang *gang, LLVMValueRef instruction);

/* division.c */
struct vectors emit_division(struct gang *gang, LLVMValueRef instruction);

/* guesses.c, for an operation that has just been written */
void test_guess(struct gang *gang, LLVMValueRef instruction);

/* memory.c */
void emit_access(struct gang *gang, LLVMValueRef load_or_store);

/* See backend/cpu/local_registers.h. */
bool is_in_registers(const struct gang *gang, LLVMValueRef load_or_store);
/* tiles.c, at the start of each block */
void write_tiles_of_ended_loops(const struct gang *gang, const struct block *block);
/* atomics.c */
void emit_atomic(struct gang *gang, LLVMValueRef call);

/* queues.c */
void emit_enqueue(struct gang *gang, LLVMValueRef call);

/* faults.c */
LLVMValueRef task_field(const struct gang *gang, size_t offset);
void emit_check(struct gang *gang, LLVMValueRef call);
void emit_barrier(struct gang *gang, LLVMValueRef call);
void emit_poll(struct gang *gang);
/* Leaves the builder in a block that runs if the condition holds, and returns the other way. */
LLVMBasicBlockRef begin_stop(const struct gang *gang, LLVMValueRef condition);
/* Ends that block with GANG_GUESSED_WRONG, and goes on in the other. */
void give_up(const struct gang *gang, LLVMBasicBlockRef rest);
