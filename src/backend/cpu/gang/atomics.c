/* Atomics, which go one lane at a time unless the lanes can be combined first. */
#include "backend/cpu/gang/access.h"
#include "base/numbers.h"
#include "ir/builtins.h"
#include "passes/aliasing.h"

static const struct {
    LLVMAtomicRMWBinOp modify;
    LLVMOpcode opcode;     /* what combines two values, */
    const char *intrinsic; /* or else this */
    const char *reduction;
} OPERATIONS[ATOMIC_OPERATION_COUNT] = {
    [ATOMIC_EXCHANGE] = {LLVMAtomicRMWBinOpXchg, 0, NULL, NULL},
    [ATOMIC_ADD] = {LLVMAtomicRMWBinOpAdd, LLVMAdd, NULL, "llvm.vector.reduce.add"},
    [ATOMIC_MIN] = {LLVMAtomicRMWBinOpMin, 0, "llvm.smin", "llvm.vector.reduce.smin"},
    [ATOMIC_MAX] = {LLVMAtomicRMWBinOpMax, 0, "llvm.smax", "llvm.vector.reduce.smax"},
    [ATOMIC_UNSIGNED_MIN] = {LLVMAtomicRMWBinOpUMin, 0, "llvm.umin", "llvm.vector.reduce.umin"},
    [ATOMIC_UNSIGNED_MAX] = {LLVMAtomicRMWBinOpUMax, 0, "llvm.umax", "llvm.vector.reduce.umax"},
    [ATOMIC_AND] = {LLVMAtomicRMWBinOpAnd, LLVMAnd, NULL, "llvm.vector.reduce.and"},
    [ATOMIC_OR] = {LLVMAtomicRMWBinOpOr, LLVMOr, NULL, "llvm.vector.reduce.or"},
    [ATOMIC_XOR] = {LLVMAtomicRMWBinOpXor, LLVMXor, NULL, "llvm.vector.reduce.xor"},
};

struct atomic {
    enum atomic_operation operation;
    LLVMTypeRef type;
    bool is_real;
    bool is_local; /* only this thread can touch the memory */
    bool is_tally; /* the same, if the task owns its tallies */
    LLVMValueRef address, value, expected;
};

static struct atomic describe_atomic(const struct gang *gang, LLVMValueRef call) {
    const struct item *item = gang->item;
    struct buffer_set set =
        buffers_of(gang->unit, item->kernel->image, LLVMGetOperand(call, ATOMIC_ADDRESS));
    struct atomic atomic = {.operation = builtin_selector(call),
                            .type = LLVMTypeOf(call),
                            .is_real = LLVMGetTypeKind(LLVMTypeOf(call)) != LLVMIntegerTypeKind,
                            .is_local = !set.has_other};
    for (size_t w = 0; w < COUNT_OF(set.members); w++)
        atomic.is_local &= !(set.members[w] & ~item->variant->local[w]);
    for (size_t t = 0; t < item->tallies.count; t++)
        atomic.is_tally |= bits_has(set.members, item->tallies.items[t].parameter);
    return atomic;
}

static LLVMValueRef combine(const struct gang *gang, const struct atomic *atomic, LLVMValueRef old,
                            LLVMValueRef value) {
    LLVMBuilderRef builder = gang->builder;
    if (atomic->is_real && atomic->operation == ATOMIC_ADD)
        return LLVMBuildFAdd(builder, old, value, "");
    if (atomic->operation == ATOMIC_COMPARE_EXCHANGE)
        return LLVMBuildSelect(
            builder, LLVMBuildICmp(builder, LLVMIntEQ, old, atomic->expected, ""), value, old, "");
    if (OPERATIONS[atomic->operation].intrinsic)
        return build_simple_intrinsic(gang->unit, OPERATIONS[atomic->operation].intrinsic,
                                      (LLVMValueRef[]){old, value});
    LLVMOpcode opcode = OPERATIONS[atomic->operation].opcode;
    return opcode ? LLVMBuildBinOp(builder, opcode, old, value, "") : value;
}

static LLVMValueRef perform_alone(const struct gang *gang, const struct atomic *atomic) {
    LLVMValueRef old = LLVMBuildLoad2(gang->builder, atomic->type, atomic->address, "");
    if (atomic->operation != ATOMIC_LOAD)
        LLVMBuildStore(gang->builder, combine(gang, atomic, old, atomic->value), atomic->address);
    return old;
}

/* On x86, relaxing the order would change no instruction. */
static LLVMValueRef perform_shared(const struct gang *gang, const struct atomic *atomic) {
    LLVMBuilderRef builder = gang->builder;
    switch (atomic->operation) {
    case ATOMIC_LOAD: {
        LLVMValueRef load = LLVMBuildLoad2(builder, atomic->type, atomic->address, "");
        LLVMSetOrdering(load, LLVMAtomicOrderingAcquire);
        return load;
    }
    case ATOMIC_STORE:
        LLVMSetOrdering(LLVMBuildStore(builder, atomic->value, atomic->address),
                        LLVMAtomicOrderingRelease);
        return atomic->value;
    case ATOMIC_COMPARE_EXCHANGE:
        return LLVMBuildExtractValue(builder,
                                     LLVMBuildAtomicCmpXchg(builder, atomic->address,
                                                            atomic->expected, atomic->value,
                                                            LLVMAtomicOrderingAcquireRelease,
                                                            LLVMAtomicOrderingAcquire, false),
                                     0, "");
    default:
        return LLVMBuildAtomicRMW(builder,
                                  atomic->is_real && atomic->operation == ATOMIC_ADD
                                      ? LLVMAtomicRMWBinOpFAdd
                                      : OPERATIONS[atomic->operation].modify,
                                  atomic->address, atomic->value, LLVMAtomicOrderingAcquireRelease,
                                  false);
    }
}

/* Most attempts on a minimum or maximum change nothing, and need not take its cache line. */
static void perform_unless_idle(const struct gang *gang, const struct atomic *atomic) {
    LLVMBuilderRef builder = gang->builder;
    struct atomic load = *atomic;
    load.operation = ATOMIC_LOAD;
    LLVMValueRef old = perform_shared(gang, &load);
    LLVMBasicBlockRef change = append_block(gang->unit, ""), done = append_block(gang->unit, "");
    LLVMBuildCondBr(
        builder,
        LLVMBuildICmp(builder, LLVMIntNE, combine(gang, atomic, old, atomic->value), old, ""),
        change, done);
    LLVMPositionBuilderAtEnd(builder, change);
    perform_shared(gang, atomic);
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, done);
}

static LLVMValueRef perform_on_buffer(const struct gang *gang, const struct atomic *atomic) {
    bool is_relaxed = !gang->item->kernel->traits.orders_atomics;
    if (!is_relaxed || !OPERATIONS[atomic->operation].intrinsic)
        return perform_shared(gang, atomic);
    perform_unless_idle(gang, atomic);
    return NULL;
}

static LLVMValueRef owns_tallies(const struct gang *gang) {
    return LLVMBuildIsNotNull(gang->builder,
                              item_parameter(gang->item, gang->function, ITEM_OWNS_TALLIES), "");
}

/* May return null if nothing uses the previous value. */
static LLVMValueRef perform(const struct gang *gang, const struct atomic *atomic) {
    LLVMBuilderRef builder = gang->builder;
    if (!atomic->is_tally)
        return atomic->is_local ? perform_alone(gang, atomic) : perform_on_buffer(gang, atomic);
    LLVMBasicBlockRef own = append_block(gang->unit, ""), shared = append_block(gang->unit, "");
    LLVMBasicBlockRef done = append_block(gang->unit, "");
    build_cold_branch(gang->unit, LLVMBuildNot(builder, owns_tallies(gang), ""), shared, own);
    LLVMPositionBuilderAtEnd(builder, own);
    perform_alone(gang, atomic);
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, shared);
    perform_on_buffer(gang, atomic);
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, done);
    return NULL;
}

/* Rounding shows any other grouping, so the lanes are added one by one, but published at once. */
static void add_reals_in_order(const struct gang *gang, LLVMValueRef call,
                               const struct atomic *atomic) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMTypeRef bits = atomic->type == unit->f32 ? unit->i32 : unit->i64;
    LLVMValueRef address = scalar_of(gang, LLVMGetOperand(call, ATOMIC_ADDRESS));
    LLVMValueRef nothing = splat(gang, LLVMConstReal(atomic->type, -0.0));
    LLVMBasicBlockRef attempt = append_block(unit, "attempt"), done = append_block(unit, "");
    LLVMBuildBr(builder, attempt);

    LLVMPositionBuilderAtEnd(builder, attempt);
    LLVMValueRef old = LLVMBuildLoad2(builder, bits, address, "");
    LLVMSetOrdering(old, LLVMAtomicOrderingMonotonic);
    LLVMValueRef sum = LLVMBuildBitCast(builder, old, atomic->type, "");
    FOR_EACH_PART (part, gang) {
        LLVMValueRef values =
            blend(gang, gang->mask.part[part],
                  vector_of(gang, LLVMGetOperand(call, ATOMIC_VALUE), part), nothing);
        sum = build_intrinsic(unit, "llvm.vector.reduce.fadd", (LLVMTypeRef[]){LLVMTypeOf(values)},
                              1, (LLVMValueRef[]){sum, values});
    }
    LLVMValueRef outcome =
        LLVMBuildAtomicCmpXchg(builder, address, old, LLVMBuildBitCast(builder, sum, bits, ""),
                               LLVMAtomicOrderingAcquireRelease, LLVMAtomicOrderingAcquire, false);
    LLVMBuildCondBr(builder, LLVMBuildExtractValue(builder, outcome, 1, ""), done, attempt);
    LLVMPositionBuilderAtEnd(builder, done);
}

static void perform_combined(const struct gang *gang, LLVMValueRef call, struct atomic *atomic) {
    int64_t identity = atomic_identity(atomic->operation, type_size(gang->unit, atomic->type));
    LLVMValueRef nothing = lane_sequence(gang, atomic->type, identity, 0), all = nothing;
    FOR_EACH_PART (part, gang) {
        LLVMValueRef values = vector_of(gang, LLVMGetOperand(call, ATOMIC_VALUE), part);
        all = combine(gang, atomic, all, blend(gang, gang->mask.part[part], values, nothing));
    }
    atomic->address = scalar_of(gang, LLVMGetOperand(call, ATOMIC_ADDRESS));
    atomic->value =
        build_simple_intrinsic(gang->unit, OPERATIONS[atomic->operation].reduction, &all);
    perform(gang, atomic);
}

/* Each lane's sum of itself and those before it. */
static LLVMValueRef running_sums(const struct gang *gang, LLVMValueRef values) {
    for (unsigned gap = 1; gap < gang->lanes; gap *= 2) {
        int sources[MAX_PART_LANES];
        for (unsigned lane = 0; lane < gang->lanes; lane++)
            sources[lane] = (int)(gang->lanes + lane - gap);
        LLVMValueRef earlier = build_shuffle(gang->unit, LLVMConstNull(LLVMTypeOf(values)), values,
                                             sources, gang->lanes);
        values = LLVMBuildAdd(gang->builder, values, earlier, "");
    }
    return values;
}

/* One addition claims the whole gang's share, which the lanes then take in turn. */
static struct vectors add_in_turn(const struct gang *gang, LLVMValueRef call,
                                  struct atomic *atomic) {
    LLVMBuilderRef builder = gang->builder;
    struct vectors earlier = {0};
    atomic->value = LLVMConstNull(atomic->type);
    FOR_EACH_PART (part, gang) {
        LLVMValueRef values = vector_of(gang, LLVMGetOperand(call, ATOMIC_VALUE), part);
        values = blend(gang, gang->mask.part[part], values, LLVMConstNull(LLVMTypeOf(values)));
        LLVMValueRef sums =
            LLVMBuildAdd(builder, running_sums(gang, values), splat(gang, atomic->value), "");
        earlier.part[part] = LLVMBuildSub(builder, sums, values, "");
        atomic->value =
            LLVMBuildExtractElement(builder, sums, const_i32(gang->unit, gang->lanes - 1), "");
    }
    atomic->address = scalar_of(gang, LLVMGetOperand(call, ATOMIC_ADDRESS));
    LLVMValueRef old = splat(gang, perform(gang, atomic));
    FOR_EACH_PART (part, gang)
        earlier.part[part] = LLVMBuildAdd(builder, earlier.part[part], old, "");
    return earlier;
}

/* ---- One lane at a time ---- */

struct turns {
    const struct gang *gang;
    LLVMValueRef call;
    struct atomic *atomic;
    struct vectors operands[3];   /* by spill slot; null for a uniform one */
    struct indexed_address lanes; /* has a base if the first are indices, and not addresses */
    bool counts_from_start;       /* of the buffer, so that no index is negative */
};

static void find_operands(struct turns *turns) {
    const struct gang *gang = turns->gang;
    struct access_plan plan =
        plan_access(gang->unit, gang->item, gang->divergence, gang->target, turns->call);
    for (unsigned slot = plan.narrow; slot < COUNT_OF(turns->operands); slot++) {
        LLVMValueRef value = LLVMGetOperand(turns->call, ATOMIC_ADDRESS + slot);
        if (!is_uniform(gang->divergence, value))
            turns->operands[slot] = vectors_of(gang, value);
    }
    turns->counts_from_start = !plan.address.constant;
    for (unsigned part = 0; plan.narrow && part < gang->parts; part++) {
        struct access access = access_for_part(gang, turns->call, &plan, part);
        turns->lanes = index_lanes(gang, &access);
        turns->operands[SPILL_FIRST].part[part] = turns->lanes.index;
    }
}

/* A lane that is no constant finds its operands spilled. */
static LLVMValueRef lane_operand(const struct turns *turns, unsigned operand, LLVMValueRef lane) {
    const struct gang *gang = turns->gang;
    enum spill_slot slot = operand - ATOMIC_ADDRESS;
    const LLVMValueRef *parts = turns->operands[slot].part;
    if (!parts[0])
        return scalar_of(gang, LLVMGetOperand(turns->call, operand));
    LLVMTypeRef type = LLVMGetElementType(LLVMTypeOf(parts[0]));
    int64_t number;
    LLVMValueRef value =
        is_constant_int(lane, &number)
            ? LLVMBuildExtractElement(gang->builder, parts[number / gang->lanes],
                                      const_i32(gang->unit, number % gang->lanes), "")
            : LLVMBuildLoad2(gang->builder, type, spilled_lane(gang, slot, type, lane), "");
    if (slot != SPILL_FIRST || !turns->lanes.base)
        return value;
    if (turns->counts_from_start) /* which saves an instruction in each lane */
        value = LLVMBuildZExt(gang->builder, value, gang->unit->i64, "");
    return address_at(gang, turns->lanes, value);
}

static void take_turn(const struct turns *turns, LLVMValueRef lane,
                      LLVMValueRef (*act)(const struct gang *, const struct atomic *)) {
    const struct gang *gang = turns->gang;
    struct atomic *atomic = turns->atomic;
    atomic->address = lane_operand(turns, ATOMIC_ADDRESS, lane);
    atomic->value = lane_operand(turns, ATOMIC_VALUE, lane);
    atomic->expected = lane_operand(turns, ATOMIC_EXPECTED, lane);
    LLVMValueRef old = act(gang, atomic);
    if (LLVMGetFirstUse(turns->call))
        LLVMBuildStore(gang->builder, old, spilled_lane(gang, SPILL_RESULT, atomic->type, lane));
}

/* Where every lane is on and no lock is needed, a loop would take as long as the work. */
static void offer_straight_turns(const struct turns *turns, LLVMValueRef on,
                                 LLVMBasicBlockRef done) {
    const struct gang *gang = turns->gang;
    LLVMBuilderRef builder = gang->builder;
    unsigned width = gang->lanes * gang->parts;
    LLVMValueRef all = LLVMConstAllOnes(LLVMIntTypeInContext(gang->unit->context, width));
    LLVMValueRef is_straight = LLVMBuildICmp(
        builder, LLVMIntEQ, LLVMBuildTruncOrBitCast(builder, on, LLVMTypeOf(all), ""), all, "");
    if (!turns->atomic->is_local)
        is_straight = LLVMBuildAnd(builder, is_straight, owns_tallies(gang), "");
    LLVMBasicBlockRef straight = append_block(gang->unit, "straight");
    LLVMBasicBlockRef other = append_block(gang->unit, "");
    LLVMBuildCondBr(builder, is_straight, straight, other);
    LLVMPositionBuilderAtEnd(builder, straight);
    for (unsigned lane = 0; lane < width; lane++)
        take_turn(turns, const_i64(gang->unit, lane), perform_alone);
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, other);
}

static struct vectors perform_by_lane(const struct gang *gang, LLVMValueRef call,
                                      struct atomic *atomic) {
    LLVMBuilderRef builder = gang->builder;
    struct unit *unit = gang->unit;
    struct turns turns = {.gang = gang, .call = call, .atomic = atomic};
    find_operands(&turns);
    LLVMValueRef on = mask_bits(gang, gang->mask);
    LLVMTypeRef set = LLVMTypeOf(on);
    LLVMBasicBlockRef body = append_block(unit, "lane"), done = append_block(unit, "");
    if (atomic->is_local || atomic->is_tally)
        offer_straight_turns(&turns, on, done);
    for (unsigned slot = 0; slot < COUNT_OF(turns.operands); slot++)
        if (turns.operands[slot].part[0])
            spill(gang, slot, turns.operands[slot]);
    LLVMValueRef waiting = build_variable(unit, set);
    LLVMBuildStore(builder, on, waiting);
    LLVMBuildBr(builder, body);

    LLVMPositionBuilderAtEnd(builder, body);
    LLVMValueRef bits = LLVMBuildLoad2(builder, set, waiting, "");
    take_turn(&turns, lowest_lane(gang, bits), perform);
    bits = LLVMBuildAnd(builder, bits, LLVMBuildAdd(builder, bits, LLVMConstAllOnes(set), ""), "");
    LLVMBuildStore(builder, bits, waiting);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, bits, ""), done, body);

    LLVMPositionBuilderAtEnd(builder, done);
    struct vectors results = {0};
    FOR_EACH_PART (part, gang) {
        LLVMValueRef place =
            spilled_lane(gang, SPILL_RESULT, atomic->type, const_i64(unit, part * gang->lanes));
        results.part[part] = LLVMBuildLoad2(builder, vector_type(gang, atomic->type), place, "");
        LLVMSetAlignment(results.part[part], 1);
    }
    return results;
}

bool atomic_goes_by_lane(const struct divergence *divergence, LLVMValueRef call) {
    bool adds = builtin_selector(call) == ATOMIC_ADD;
    bool is_integer = LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMIntegerTypeKind;
    return !is_uniform(divergence, LLVMGetOperand(call, ATOMIC_ADDRESS)) ||
           !(atomic_combines(call) || (adds && (is_integer || !LLVMGetFirstUse(call))));
}

void emit_atomic(struct gang *gang, LLVMValueRef call) {
    LLVMValueRef address = LLVMGetOperand(call, ATOMIC_ADDRESS);
    struct atomic atomic = describe_atomic(gang, call);
    struct gang_value *result = define_value(gang, call);
    if (atomic.is_tally)
        remark(gang->unit, call, REMARK_PRIVATE_ATOMIC);
    bool to_one_cell = is_uniform(gang->divergence, address) && !LLVMGetFirstUse(call);
    if (is_uniform(gang->divergence, call)) {
        atomic.address = scalar_of(gang, address);
        atomic.value = scalar_of(gang, LLVMGetOperand(call, ATOMIC_VALUE));
        atomic.expected = scalar_of(gang, LLVMGetOperand(call, ATOMIC_EXPECTED));
        result->scalar = perform(gang, &atomic);
    } else if (to_one_cell && atomic_combines(call)) {
        remark(gang->unit, call, REMARK_COMBINED_ATOMIC);
        perform_combined(gang, call, &atomic);
    } else if (to_one_cell && atomic.operation == ATOMIC_ADD) {
        remark(gang->unit, call, REMARK_COMBINED_ATOMIC);
        add_reals_in_order(gang, call, &atomic);
    } else if (!atomic_goes_by_lane(gang->divergence, call)) {
        remark(gang->unit, call, REMARK_COMBINED_ATOMIC);
        result->vectors = add_in_turn(gang, call, &atomic);
    } else {
        remark(gang->unit, call, REMARK_BY_LANE);
        result->vectors = perform_by_lane(gang, call, &atomic);
    }
}
