/* Atomics, as inline PTX: LLVM 19's NVPTX target ignores or aborts on their orderings. */
#include "analysis/pointers.h"
#include "backend/cuda/ptx/lowering.h"
#include "base/numbers.h"
#include "passes/aliasing.h"

/* The kinds of memory that a pointer may be in, as a set. */
enum { IN_GLOBAL = 1, IN_LOCAL = 2, IN_PRIVATE = 4 };

static const struct {
    const char *ptx; /* the operation and its type, less the width */
    LLVMAtomicRMWBinOp llvm;
} OPERATIONS[ATOMIC_OPERATION_COUNT] = {
    [ATOMIC_LOAD] = {NULL, LLVMAtomicRMWBinOpOr}, /* with 0 */
    [ATOMIC_STORE] = {NULL, LLVMAtomicRMWBinOpXchg},
    [ATOMIC_EXCHANGE] = {"exch.b", LLVMAtomicRMWBinOpXchg},
    [ATOMIC_COMPARE_EXCHANGE] = {.ptx = "cas.b"},
    [ATOMIC_ADD] = {"add.u", LLVMAtomicRMWBinOpAdd},
    [ATOMIC_MIN] = {"min.s", LLVMAtomicRMWBinOpMin},
    [ATOMIC_MAX] = {"max.s", LLVMAtomicRMWBinOpMax},
    [ATOMIC_UNSIGNED_MIN] = {"min.u", LLVMAtomicRMWBinOpUMin},
    [ATOMIC_UNSIGNED_MAX] = {"max.u", LLVMAtomicRMWBinOpUMax},
    [ATOMIC_AND] = {"and.b", LLVMAtomicRMWBinOpAnd},
    [ATOMIC_OR] = {"or.b", LLVMAtomicRMWBinOpOr},
    [ATOMIC_XOR] = {"xor.b", LLVMAtomicRMWBinOpXor},
};

const char *atomic_operation_text(enum atomic_operation operation) {
    return OPERATIONS[operation].ptx;
}

static unsigned memories_of(const struct lowering *lowering, LLVMValueRef pointer) {
    struct unit *unit = lowering->unit;
    struct buffer_set buffers = buffers_of(unit, lowering->kernel->image, pointer);
    unsigned memories = 0;
    for (size_t w = 0; w < COUNT_OF(buffers.members); w++) {
        memories |= buffers.members[w] & lowering->variant->local[w] ? IN_LOCAL : 0;
        memories |= buffers.members[w] & ~lowering->variant->local[w] ? IN_GLOBAL : 0;
    }
    value_list roots = pointer_roots(unit, pointer);
    for (size_t i = 0; i < roots.count; i++)
        if (!LLVMIsAArgument(roots.items[i]))
            memories |= LLVMIsAAllocaInst(roots.items[i]) ? IN_PRIVATE : IN_GLOBAL;
    return memories;
}

/* atom.add.f32 flushes subnormal inputs and results to zero. Beside an addend of 2^-101 or more, a
 * subnormal is lost in rounding anyway, and no sum is one. Smaller addends take a loop, which a
 * relaxed sum that would change nothing skips. */
static const char *float_add_text(struct unit *unit, bool ordered, const char *order,
                                  const char *place) {
    return arena_format(unit->arena,
                        "{\n"
                        ".reg .b32 seen, old, sum;\n"
                        ".reg .pred tiny, same;\n"
                        "abs.f32 sum, $2;\n"
                        "setp.lt.f32 tiny, sum, 0f0D000000;\n"
                        "@tiny bra exact;\n"
                        "atom.%s.%s.add.f32 $0, [$1], $2;\n"
                        "bra done;\n"
                        "exact: ld.relaxed.%s.b32 seen, [$1];\n"
                        "retry: mov.b32 old, seen;\n"
                        "add.rn.f32 sum, old, $2;\n"
                        "%s"
                        "atom.%s.%s.cas.b32 seen, [$1], old, sum;\n"
                        "setp.eq.b32 same, seen, old;\n"
                        "@!same bra retry;\n"
                        "mov.b32 $0, old;\n"
                        "done:\n"
                        "}",
                        order, place, place,
                        ordered ? "" : "setp.eq.b32 same, sum, old;\n@same bra done;\n", order,
                        place);
}

/* $0 is the result, $1 the address, $2 the value and $3 what is expected. `place` is a scope and,
 * if it is known, a state space. */
static const char *atomic_text(const struct lowering *lowering, LLVMValueRef call,
                               const char *place) {
    struct unit *unit = lowering->unit;
    enum atomic_operation operation = builtin_selector(call);
    LLVMTypeRef type = LLVMTypeOf(call);
    int bits = 8 * (int)type_size(unit, type);
    bool ordered = lowering->kernel->traits.orders_atomics;
    const char *order = ordered ? "acq_rel" : "relaxed";
    if (operation == ATOMIC_LOAD)
        return arena_format(unit->arena, "ld.%s.%s.b%d $0, [$1];", ordered ? "acquire" : "relaxed",
                            place, bits);
    if (operation == ATOMIC_STORE)
        return arena_format(unit->arena, "st.%s.%s.b%d [$1], $2;", ordered ? "release" : "relaxed",
                            place, bits);
    if (type == unit->f32)
        return float_add_text(unit, ordered, order, place);
    return arena_format(unit->arena, "atom.%s.%s.%s%d $0, [$1], %s;", order, place,
                        type == unit->f64 ? "add.f" : OPERATIONS[operation].ptx, bits,
                        operation == ATOMIC_COMPARE_EXCHANGE ? "$3, $2" : "$2");
}

static LLVMValueRef build_visible_atomic(const struct lowering *lowering, LLVMValueRef call,
                                         unsigned memories) {
    struct unit *unit = lowering->unit;
    LLVMValueRef address = LLVMGetOperand(call, ATOMIC_ADDRESS);
    const char *place = "gpu";
    if (memories == IN_GLOBAL || memories == IN_LOCAL) {
        place = memories == IN_GLOBAL ? "gpu.global" : "cta.shared";
        LLVMTypeRef type = LLVMPointerTypeInContext(
            unit->context, memories == IN_GLOBAL ? SPACE_GLOBAL : SPACE_SHARED);
        address = LLVMBuildAddrSpaceCast(unit->builder, address, type, "");
    }
    LLVMValueRef operands[] = {address, LLVMGetOperand(call, ATOMIC_VALUE),
                               LLVMGetOperand(call, ATOMIC_EXPECTED)};
    return build_ptx(unit, atomic_text(lowering, call, place), PTX_ORDERS_MEMORY, LLVMTypeOf(call),
                     operands, 3);
}

/* PTX has no atomics on private memory, and needs none: the pass lower-atomic makes these plain. */
static LLVMValueRef build_private_atomic(struct unit *unit, LLVMValueRef call) {
    const LLVMAtomicOrdering order = LLVMAtomicOrderingMonotonic;
    enum atomic_operation operation = builtin_selector(call);
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef address = LLVMGetOperand(call, ATOMIC_ADDRESS);
    LLVMValueRef value =
        operation == ATOMIC_LOAD ? LLVMConstNull(type) : LLVMGetOperand(call, ATOMIC_VALUE);
    if (operation == ATOMIC_COMPARE_EXCHANGE) {
        LLVMValueRef pair =
            LLVMBuildAtomicCmpXchg(unit->builder, address, LLVMGetOperand(call, ATOMIC_EXPECTED),
                                   value, order, order, true);
        return LLVMBuildExtractValue(unit->builder, pair, 0, "");
    }
    bool is_float = type == unit->f32 || type == unit->f64;
    return LLVMBuildAtomicRMW(unit->builder,
                              is_float ? LLVMAtomicRMWBinOpFAdd : OPERATIONS[operation].llvm,
                              address, value, order, true);
}

static LLVMValueRef build_either_atomic(const struct lowering *lowering, LLVMValueRef call,
                                        unsigned memories) {
    struct unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    split_block_before(unit, call);
    LLVMBasicBlockRef join = LLVMGetInstructionParent(call);
    LLVMBasicBlockRef ways[] = {append_block(unit, "private"), append_block(unit, "visible")};
    LLVMValueRef is_private =
        build_intrinsic(unit, "llvm.nvvm.isspacep.local", NULL, 0,
                        (LLVMValueRef[]){LLVMGetOperand(call, ATOMIC_ADDRESS)});
    LLVMBuildCondBr(builder, is_private, ways[0], ways[1]);

    LLVMValueRef results[2];
    LLVMPositionBuilderAtEnd(builder, ways[0]);
    results[0] = build_private_atomic(unit, call);
    LLVMBuildBr(builder, join);
    LLVMPositionBuilderAtEnd(builder, ways[1]);
    results[1] = build_visible_atomic(lowering, call, memories & ~(unsigned)IN_PRIVATE);
    LLVMBuildBr(builder, join);

    LLVMPositionBuilderBefore(builder, call);
    LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(call), "");
    LLVMAddIncoming(result, results, ways, 2);
    return result;
}

void lower_atomics(struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    value_list calls = list_builtin_calls(lowering, BUILTIN_ATOMIC);
    for (size_t i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i];
        unsigned memories = memories_of(lowering, LLVMGetOperand(call, ATOMIC_ADDRESS));
        LLVMPositionBuilderBefore(unit->builder, call);
        if (memories == IN_PRIVATE)
            replace_instruction(call, build_private_atomic(unit, call));
        else if (memories & IN_PRIVATE)
            replace_instruction(call, build_either_atomic(lowering, call, memories));
        else
            replace_instruction(call, build_visible_atomic(lowering, call, memories));
    }
}
