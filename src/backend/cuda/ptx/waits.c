/* A loop that only waits for an atomic to change sleeps for longer and longer between its tries.
 * Otherwise thousands of waiting threads would crowd out the one that holds a lock. */
#include "analysis/cfg.h"
#include "analysis/pointers.h"
#include "backend/cuda/ptx/lowering.h"

/* In nanoseconds. Any waiter can take a free lock, but one that only reads may be the only one for
 * which the change is meant, and loads crowd less. */
enum { FIRST_SLEEP = 32, LONGEST_READING_SLEEP = 256, LONGEST_WRITING_SLEEP = 16384 };

/* 0 unless each round is like the last, and a failed one changes nothing. */
static int longest_sleep(const struct cfg *cfg, const struct loop *loop) {
    int sleep = 0;
    block_list blocks = loop_blocks(cfg, loop);
    for (size_t b = 0; b < blocks.count; b++) {
        FOR_EACH_INSTRUCTION (instruction, blocks.items[b]->ref) {
            enum builtin builtin = builtin_called(instruction);
            bool tries = builtin == BUILTIN_ATOMIC &&
                         builtin_selector(instruction) <= ATOMIC_COMPARE_EXCHANGE &&
                         builtin_selector(instruction) != ATOMIC_STORE;
            if (LLVMIsAPHINode(instruction) || builtin == BUILTIN_BARRIER ||
                (accessed_pointer(instruction) && !tries))
                return 0;
            if (tries && sleep != LONGEST_WRITING_SLEEP)
                sleep = builtin_selector(instruction) == ATOMIC_LOAD ? LONGEST_READING_SLEEP
                                                                     : LONGEST_WRITING_SLEEP;
        }
    }
    return sleep;
}

static void add_sleep(struct unit *unit, const struct loop *loop, int longest) {
    LLVMBuilderRef builder = unit->builder;
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(loop->header->ref));
    LLVMValueRef zero = const_i32(unit, 0);
    LLVMValueRef planned = LLVMBuildPhi(builder, unit->i32, "delay");
    LLVMValueRef were_waiting = LLVMBuildPhi(builder, unit->i32, "lanes");
    LLVMValueRef waiting = build_ptx(unit, "activemask.b32 $0;", PTX_VOLATILE, unit->i32, NULL, 0);
    /* A lane that has left may hold the lock, and its warp's sleep would hold it up. */
    LLVMValueRef delay = LLVMBuildSelect(
        builder, LLVMBuildICmp(builder, LLVMIntEQ, waiting, were_waiting, ""), planned, zero, "");
    build_ptx(unit, "{ .reg .pred again; setp.ne.u32 again, $0, 0; @again nanosleep.u32 $0; }",
              PTX_VOLATILE, unit->void_type, &delay, 1);
    LLVMValueRef longer = LLVMBuildAdd(builder, LLVMBuildAdd(builder, delay, delay, ""),
                                       const_i32(unit, FIRST_SLEEP), "");
    longer = build_simple_intrinsic(unit, "llvm.umin",
                                    (LLVMValueRef[]){longer, const_i32(unit, longest)});
    for (size_t p = 0; p < loop->header->predecessors.count; p++) {
        struct block *from = loop->header->predecessors.items[p];
        LLVMAddIncoming(planned, loop_contains(loop, from) ? &longer : &zero, &from->ref, 1);
        LLVMAddIncoming(were_waiting, loop_contains(loop, from) ? &waiting : &zero, &from->ref, 1);
    }
}

void back_off_in_waits(struct lowering *lowering) {
    const struct cfg *cfg = cfg_build(lowering->unit, lowering->function);
    for (size_t i = 0; i < cfg->loops.count; i++) {
        int longest = longest_sleep(cfg, cfg->loops.items[i]);
        if (longest)
            add_sleep(lowering->unit, cfg->loops.items[i], longest);
    }
}
