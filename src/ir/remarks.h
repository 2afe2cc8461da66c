/* What the compiler tells `weft explain` as it decides. Nobody listens to an ordinary compilation,
 * where a remark costs one test. */
#pragma once

#include "ir/unit.h"

/* src/cli/explain/findings.c has the words and the advice for each. */
enum remark {
    REMARK_SCATTERED,        /* a gather or a scatter */
    REMARK_LIKELY_REGULAR,   /* the same, but only where a test at run time fails */
    REMARK_STRIDED,          /* a vector access with gaps between the lanes */
    REMARK_RECORD,           /* each lane loads its neighbouring fields at once */
    REMARK_TILED,            /* each lane moves a stretch of its row at once */
    REMARK_BY_LANE,          /* done for one lane at a time */
    REMARK_COMBINED_ATOMIC,  /* one atomic for all lanes */
    REMARK_PRIVATE_ATOMIC,   /* on the thread's own copy */
    REMARK_DIVERGENT_BRANCH, /* both sides run, under masks */
    REMARK_DIVERGENT_LOOP,   /* it runs until its last lane leaves */
    REMARK_GUESSED,          /* taken to be alike in all lanes, with slower code for when not */
    REMARK_COUNT,
};

struct listener {
    void (*remark)(struct unit *, LLVMValueRef instruction, enum remark);
    void (*summary)(struct unit *, const char *text);
    weft_status (*code)(struct unit *, LLVMTargetMachineRef); /* as unit_emit begins */
    bool is_muted;
};

/* The instruction is the kernel's own, whose source line is known, and not one made from it. */
static inline void remark(struct unit *unit, LLVMValueRef instruction, enum remark what) {
    if (unit->listener && !unit->listener->is_muted)
        unit->listener->remark(unit, instruction, what);
}

/* A choice for the whole kernel, as a phrase that a user understands. */
#define remark_on_kernel(unit, ...)                                                                \
    ((unit)->listener ? (unit)->listener->summary(unit, arena_format((unit)->arena, __VA_ARGS__))  \
                      : (void)0)

/* Silences remarks on instructions, while a copy of the kernel is made that few items will run. */
static inline void mute_remarks(const struct unit *unit, bool muted) {
    if (unit->listener)
        unit->listener->is_muted = muted;
}
