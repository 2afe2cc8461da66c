/* Checks, polls and barriers: the ways in which a thread leaves early.
 *
 * A thread that faults records it, if it is the first, and exits. The hardware releases a barrier
 * once every thread has arrived at some barrier or exited, so none hangs. Where anyone might be
 * missing, barriers are votes, from which the whole group learns of it and leaves. A kernel that
 * cannot fault pays for none of this. */
#include "analysis/divergence.h"
#include "backend/backend.h"
#include "backend/cuda/ptx/lowering.h"

enum { TOGETHER = 1 }; /* a ticket */

/* The block that records a fault, and its phis. */
struct recorder {
    LLVMBasicBlockRef block;
    LLVMValueRef site, index, length;
};

/* Since the previous barrier, and as of just after an instruction. */
static bool item_may_have_left(LLVMValueRef instruction, bool before) {
    enum builtin builtin = builtin_called(instruction);
    return builtin == BUILTIN_CHECK || builtin == BUILTIN_POLL ||
           (before && builtin != BUILTIN_BARRIER);
}

/* The blocks that an exit can reach with no barrier between, by index. */
static const bool *find_blocks_after_exits(struct unit *unit, const struct cfg *cfg) {
    bool *after_exit = ARENA_NEW(unit->arena, bool, cfg->blocks.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < cfg->blocks.count; i++) {
            const struct block *block = cfg->blocks.items[i];
            bool has_left = after_exit[i];
            FOR_EACH_INSTRUCTION (instruction, block->ref)
                has_left = item_may_have_left(instruction, has_left);
            for (size_t s = 0; has_left && s < block->successors.count; s++) {
                changed |= !after_exit[block->successors.items[s]->index];
                after_exit[block->successors.items[s]->index] = true;
            }
        }
    }
    return after_exit;
}

void find_barriers(struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    const struct divergence *divergence = analyze_divergence(unit, lowering->function, NULL);
    const bool *after_exit = find_blocks_after_exits(unit, divergence->cfg);
    lowering->last_ticket = TOGETHER;
    for (size_t i = 0; i < divergence->cfg->blocks.count; i++) {
        const struct block *block = divergence->cfg->blocks.items[i];
        bool has_left = after_exit[i];
        FOR_EACH_INSTRUCTION (call, block->ref) {
            if (builtin_called(call) == BUILTIN_BARRIER) {
                unsigned ticket =
                    all_lanes_reach(divergence, block) ? TOGETHER : ++lowering->last_ticket;
                LIST_PUSH(unit->arena, lowering->barriers,
                          (struct barrier){call, ticket, has_left});
            }
            has_left = item_may_have_left(call, has_left);
        }
    }
}

static LLVMValueRef stopped_address(const struct lowering *lowering) {
    return LLVMGetParam(lowering->function, ENTRY_STOPPED);
}

static void store_in_fault(const struct lowering *lowering, size_t offset, LLVMValueRef value) {
    struct unit *unit = lowering->unit;
    LLVMValueRef fault = LLVMGetParam(lowering->function, ENTRY_FAULT);
    LLVMBuildStore(unit->builder, value,
                   build_byte_offset(unit, fault, const_i32(unit, (int64_t)offset)));
}

static struct recorder build_recorder(const struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMPositionBuilderAtEnd(builder, lowering->exit);
    struct recorder recorder = {.block = append_block(unit, "fault")};
    LLVMBasicBlockRef first = append_block(unit, "first_fault");

    LLVMPositionBuilderAtEnd(builder, recorder.block);
    recorder.site = LLVMBuildPhi(builder, unit->i32, "site");
    recorder.index = LLVMBuildPhi(builder, unit->i64, "index");
    recorder.length = LLVMBuildPhi(builder, unit->i64, "length");
    LLVMValueRef stopped =
        build_ptx(unit, "atom.relaxed.gpu.global.exch.b32 $0, [$1], 1;", PTX_VOLATILE, unit->i32,
                  (LLVMValueRef[]){stopped_address(lowering)}, 1);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, stopped, ""), first, lowering->exit);

    LLVMPositionBuilderAtEnd(builder, first);
    store_in_fault(lowering, offsetof(struct fault, raised), const_i32(unit, 1));
    store_in_fault(lowering, offsetof(struct fault, site), recorder.site);
    for (size_t d = 0; d < 3; d++)
        store_in_fault(lowering, offsetof(struct fault, item) + d * sizeof(int32_t),
                       lowering->global_id[d]);
    store_in_fault(lowering, offsetof(struct fault, index), recorder.index);
    store_in_fault(lowering, offsetof(struct fault, length), recorder.length);
    LLVMBuildBr(builder, lowering->exit);
    return recorder;
}

/* Branches off just before `instruction`. */
static void leave_if(struct unit *unit, LLVMValueRef instruction, LLVMValueRef condition,
                     LLVMBasicBlockRef target) {
    split_block_before(unit, instruction);
    build_cold_branch(unit, condition, target, LLVMGetInstructionParent(instruction));
}

static void replace_with_fault(struct unit *unit, const struct recorder *recorder,
                               LLVMValueRef call, LLVMValueRef condition, LLVMValueRef index,
                               LLVMValueRef length) {
    LLVMBasicBlockRef from = append_block(unit, "failed");
    leave_if(unit, call, condition, from);
    /* The opaque move keeps this block, and with it the phis' copies, off the usual path. */
    LLVMPositionBuilderAtEnd(unit->builder, from);
    LLVMValueRef site = build_ptx(unit, "mov.u32 $0, $1;", PTX_VOLATILE, unit->i32,
                                  (LLVMValueRef[]){LLVMGetOperand(call, 0)}, 1);
    LLVMBuildBr(unit->builder, recorder->block);
    LLVMAddIncoming(recorder->site, &site, &from, 1);
    LLVMAddIncoming(recorder->index, &index, &from, 1);
    LLVMAddIncoming(recorder->length, &length, &from, 1);
    LLVMInstructionEraseFromParent(call);
}

/* Whether the check compares an int with a count that build_entry has masked to 31 bits. */
static bool is_narrow_check(const struct unit *unit, LLVMValueRef index, LLVMValueRef length) {
    return (opcode_of(index) == LLVMSExt || opcode_of(index) == LLVMZExt) &&
           LLVMTypeOf(LLVMGetOperand(index, 0)) == unit->i32 && opcode_of(length) == LLVMAnd &&
           LLVMGetOperand(length, 1) == const_i64(unit, INT32_MAX);
}

static void lower_check(struct unit *unit, const struct recorder *recorder, LLVMValueRef call) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef index = LLVMGetOperand(call, CHECK_INDEX);
    LLVMValueRef length = LLVMGetOperand(call, CHECK_LENGTH);
    LLVMTypeRef type = is_narrow_check(unit, index, length) ? unit->i32 : unit->i64;
    LLVMPositionBuilderBefore(builder, call);
    LLVMValueRef fails =
        LLVMBuildICmp(builder, LLVMIntUGE, LLVMBuildTrunc(builder, index, type, ""),
                      LLVMBuildTrunc(builder, length, type, ""), "");
    replace_with_fault(unit, recorder, call, fails, index, length);
}

static void leave_if_stopped(const struct lowering *lowering, LLVMValueRef call) {
    struct unit *unit = lowering->unit;
    LLVMPositionBuilderBefore(unit->builder, call);
    LLVMValueRef stopped = build_ptx(unit, "ld.relaxed.gpu.global.b32 $0, [$1];", PTX_VOLATILE,
                                     unit->i32, (LLVMValueRef[]){stopped_address(lowering)}, 1);
    leave_if(unit, call, LLVMBuildIsNotNull(unit->builder, stopped, ""), lowering->exit);
}

/* A barrier that counts the threads that say yes. Not being .aligned, it also meets threads of the
 * same warp that wait at another instruction. */
static LLVMValueRef build_vote(struct unit *unit, bool yes) {
    const char *text = arena_format(
        unit->arena, "{ .reg .pred yes; mov.pred yes, %d; barrier.red.popc.u32 $0, 0, yes; }", yes);
    return build_ptx(unit, text, PTX_MEETS_GROUP, unit->i32, NULL, 0);
}

/* One vote for each bit of the ticket. Unless all are unanimous, someone has another ticket, or
 * has exited and so counts as holding ticket 0. */
static void lower_voting_barrier(const struct lowering *lowering, const struct recorder *recorder,
                                 const struct barrier *barrier) {
    struct unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef broken = const_int(unit->i1, 0);
    for (unsigned bit = 1; bit <= lowering->last_ticket; bit *= 2) {
        bool yes = barrier->ticket & bit;
        LLVMValueRef unanimous = const_i32(unit, yes ? group_items(lowering->variant) : 0);
        LLVMValueRef split =
            LLVMBuildICmp(builder, LLVMIntNE, build_vote(unit, yes), unanimous, "");
        broken = LLVMBuildOr(builder, broken, split, "");
    }
    replace_with_fault(unit, recorder, barrier->call, broken, const_i64(unit, 0),
                       const_i64(unit, 0));
}

static void build_plain_barrier(struct unit *unit) {
    build_intrinsic(unit, "llvm.nvvm.barrier0", NULL, 0, NULL);
}

static void lower_barrier(const struct lowering *lowering, const struct recorder *recorder,
                          const struct barrier *barrier) {
    struct unit *unit = lowering->unit;
    LLVMPositionBuilderBefore(unit->builder, barrier->call);
    /* Left to gather the warp by itself, ptxas may do so ahead of the store that frees a lock for
     * which the rest of the warp is spinning. */
    if (lowering->kernel->traits.orders_atomics)
        build_ptx(unit, "bar.warp.sync -1;", PTX_MEETS_GROUP, unit->void_type, NULL, 0);
    if (recorder && (barrier->follows_exit || lowering->last_ticket > TOGETHER)) {
        lower_voting_barrier(lowering, recorder, barrier);
    } else {
        build_plain_barrier(unit);
        LLVMInstructionEraseFromParent(barrier->call);
    }
}

/* Passes are queued ahead, so those after a fault have to stop themselves. Items that will meet
 * decide it together, which is also their wait for the zeros in local memory. */
static void skip_if_stopped(const struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    LLVMPositionBuilderBefore(unit->builder, lowering->start);
    LLVMValueRef stopped = LLVMBuildLoad2(unit->builder, unit->i32, stopped_address(lowering), "");
    /* Only earlier passes matter, so it may come from the cache that sees no later writes. */
    mark_instruction(unit, stopped, "invariant.load");
    if (lowering->barriers.count || variant_has_local_memory(lowering->variant))
        stopped = build_intrinsic(unit, "llvm.nvvm.barrier0.or", NULL, 0, &stopped);
    leave_if(unit, lowering->start, LLVMBuildIsNotNull(unit->builder, stopped, ""), lowering->exit);
}

void lower_faults(struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    value_list checks = list_builtin_calls(lowering, BUILTIN_CHECK);
    value_list polls = list_builtin_calls(lowering, BUILTIN_POLL);
    bool can_fault = checks.count || lowering->last_ticket > TOGETHER;
    lowering->traits.can_fault = can_fault;
    struct recorder recorder;
    if (can_fault) {
        recorder = build_recorder(lowering);
        skip_if_stopped(lowering);
    } else if (variant_has_local_memory(lowering->variant)) {
        LLVMPositionBuilderBefore(unit->builder, lowering->start);
        build_plain_barrier(unit);
    }
    for (size_t i = 0; i < checks.count; i++)
        lower_check(unit, &recorder, checks.items[i]);
    for (size_t i = 0; i < polls.count; i++) {
        if (can_fault)
            leave_if_stopped(lowering, polls.items[i]);
        LLVMInstructionEraseFromParent(polls.items[i]);
    }
    for (size_t i = 0; i < lowering->barriers.count; i++)
        lower_barrier(lowering, can_fault ? &recorder : NULL, &lowering->barriers.items[i]);
}
