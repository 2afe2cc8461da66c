/* Gives each block a copy of the tallies (passes/tallies.h) in shared memory, whose atomics are far
 * faster. The host decides for each launch: with no shared memory, atomics go to the buffers. */
#include "analysis/pointers.h"
#include "backend/cuda/ptx/lowering.h"
#include "ir/loops.h"

static LLVMValueRef build_has_copies(struct unit *unit) {
    LLVMValueRef bytes =
        build_ptx(unit, "mov.u32 $0, %dynamic_smem_size;", PTX_PURE, unit->i32, NULL, 0);
    return LLVMBuildIsNotNull(unit->builder, bytes, "");
}

/* `first_slot` is the parameter of the function at hand that holds slot 0. */
static LLVMValueRef build_bytes(const struct lowering *lowering, const struct tally *tally,
                                unsigned first_slot) {
    struct unit *unit = lowering->unit;
    LLVMValueRef count = LLVMGetParam(lowering->function, first_slot + tally->slot + 1);
    return LLVMBuildMul(unit->builder, LLVMBuildTrunc(unit->builder, count, unit->i32, ""),
                        const_i32(unit, tally->element_size), "");
}

/* As tally_copy_bytes lays them out. */
static LLVMValueRef build_copy_start(const struct lowering *lowering, const struct tally *tally,
                                     unsigned first_slot) {
    struct unit *unit = lowering->unit;
    LLVMValueRef start = lowering->shared;
    for (const struct tally *earlier = lowering->traits.tallies.items; earlier < tally; earlier++) {
        LLVMValueRef padded =
            LLVMBuildAdd(unit->builder, build_bytes(lowering, earlier, first_slot),
                         const_i32(unit, TALLY_ALIGNMENT - 1), "");
        start = build_byte_offset(
            unit, start,
            LLVMBuildAnd(unit->builder, padded, const_i32(unit, -TALLY_ALIGNMENT), ""));
    }
    return start;
}

static const char *reduction(struct unit *unit, const struct tally *tally, const char *place) {
    return arena_format(unit->arena, "red.relaxed.%s.%s%u", place,
                        atomic_operation_text(tally->operation), 8 * tally->cell_size);
}

static void redirect_atomic(const struct lowering *lowering, const struct tally *tally,
                            LLVMValueRef call) {
    struct unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMPositionBuilderBefore(builder, call);
    LLVMValueRef address = LLVMGetOperand(call, ATOMIC_ADDRESS);
    LLVMValueRef offset = LLVMBuildPtrDiff2(builder, unit->i8, address,
                                            LLVMGetParam(lowering->function, tally->slot), "");
    LLVMValueRef operands[] = {
        LLVMBuildZExt(builder, build_has_copies(unit), unit->i32, ""),
        build_byte_offset(unit, build_copy_start(lowering, tally, 0), offset),
        LLVMBuildAddrSpaceCast(builder, address,
                               LLVMPointerTypeInContext(unit->context, SPACE_GLOBAL), ""),
        LLVMGetOperand(call, ATOMIC_VALUE)};
    const char *text =
        arena_format(unit->arena,
                     "{ .reg .pred copy; setp.ne.u32 copy, $0, 0;\n"
                     "@copy %s [$1], $3;\n"
                     "@!copy %s [$2], $3; }",
                     reduction(unit, tally, "cta.shared"), reduction(unit, tally, "gpu.global"));
    /* Nothing else in an item touches the tally, so loads may pass this. */
    build_ptx(unit, text, PTX_VOLATILE, unit->void_type, operands, 4);
    LLVMInstructionEraseFromParent(call);
}

void redirect_tallies(struct lowering *lowering) {
    value_list calls = list_builtin_calls(lowering, BUILTIN_ATOMIC);
    for (size_t i = 0; i < calls.count; i++) {
        value_list roots = pointer_roots(lowering->unit, accessed_pointer(calls.items[i]));
        for (size_t t = 0; t < lowering->traits.tallies.count; t++)
            if (roots.count == 1 &&
                roots.items[0] ==
                    LLVMGetParam(lowering->function, lowering->traits.tallies.items[t].slot))
                redirect_atomic(lowering, &lowering->traits.tallies.items[t], calls.items[i]);
    }
}

/* Deals the copy's cells to the block's threads. The counter is a cell's offset. */
static struct counted_loop begin_cells(const struct lowering *lowering, const struct tally *tally) {
    struct unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef thread = const_i32(unit, 0), stride = const_i32(unit, tally->cell_size);
    for (unsigned d = 0; d < 3; d++) {
        thread = LLVMBuildAdd(builder, thread,
                              LLVMBuildMul(builder, read_register(unit, "tid", d), stride, ""), "");
        stride = LLVMBuildMul(builder, stride, read_register(unit, "ntid", d), "");
    }
    LLVMValueRef end =
        LLVMBuildSelect(builder, build_has_copies(unit), build_bytes(lowering, tally, ENTRY_SLOTS),
                        const_i32(unit, 0), "");
    struct counted_loop loop = begin_counted_loop(unit, thread, end, 0);
    loop.step = stride;
    return loop;
}

static void end_cells(struct unit *unit, const struct counted_loop *loop) {
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(unit->builder);
    end_counted_loop(unit, loop);
    request_unrolling(unit, LLVMGetBasicBlockTerminator(latch), 1);
}

static LLVMValueRef identity_of(struct unit *unit, const struct tally *tally) {
    return const_int(LLVMIntTypeInContext(unit->context, 8 * tally->cell_size),
                     atomic_identity(tally->operation, tally->cell_size));
}

/* Threads come to it from different places. */
static void wait_for_block(struct unit *unit) {
    build_ptx(unit, "barrier.sync 0;", PTX_MEETS_GROUP, unit->void_type, NULL, 0);
}

void open_tally_copies(const struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    for (size_t t = 0; t < lowering->traits.tallies.count; t++) {
        const struct tally *tally = &lowering->traits.tallies.items[t];
        LLVMValueRef start = build_copy_start(lowering, tally, ENTRY_SLOTS);
        struct counted_loop loop = begin_cells(lowering, tally);
        LLVMBuildStore(unit->builder, identity_of(unit, tally),
                       build_byte_offset(unit, start, loop.counter));
        end_cells(unit, &loop);
    }
    if (lowering->traits.tallies.count)
        wait_for_block(unit);
}

void fold_tally_copies(const struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    if (lowering->traits.tallies.count)
        wait_for_block(unit);
    for (size_t t = 0; t < lowering->traits.tallies.count; t++) {
        const struct tally *tally = &lowering->traits.tallies.items[t];
        LLVMValueRef start = build_copy_start(lowering, tally, ENTRY_SLOTS);
        LLVMValueRef buffer = LLVMGetParam(lowering->function, ENTRY_SLOTS + tally->slot);
        LLVMValueRef identity = identity_of(unit, tally);
        struct counted_loop loop = begin_cells(lowering, tally);
        LLVMValueRef value = LLVMBuildLoad2(unit->builder, LLVMTypeOf(identity),
                                            build_byte_offset(unit, start, loop.counter), "");
        const char *text = arena_format(
            unit->arena, "{ .reg .pred used; setp.ne.b%u used, $1, $2; @used %s [$0], $1; }",
            8 * tally->cell_size, reduction(unit, tally, "gpu.global"));
        build_ptx(unit, text, PTX_VOLATILE, unit->void_type,
                  (LLVMValueRef[]){build_byte_offset(unit, buffer, loop.counter), value, identity},
                  3);
        end_cells(unit, &loop);
    }
}
