#include "backend/cpu/gang/addresses.h"

#include "base/numbers.h"
#include "passes/aliasing.h"

#include <stdlib.h>

enum { DEEPEST_INDEX = 8 };

struct shape offset_shape(const struct divergence *divergence, const struct address *address) {
    struct shape shape = shape_of(divergence, address->base);
    for (size_t t = 0; t < address->terms.count; t++) {
        struct address_term term = address->terms.items[t];
        shape = shape_sum(shape, shape_scaled(shape_of(divergence, term.index), term.scale));
    }
    return shape;
}

/* Whether the value is a rising index with some bits flipped, perhaps extended or moved along. */
static bool is_exchange(const struct divergence *divergence, LLVMValueRef value) {
    if (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value))
        return is_exchange(divergence, LLVMGetOperand(value, 0));
    if (opcode_of(value) != LLVMXor && !is_addition(value))
        return false;
    unsigned first_is_uniform = is_uniform(divergence, LLVMGetOperand(value, 0));
    LLVMValueRef index = LLVMGetOperand(value, first_is_uniform);
    if (!is_uniform(divergence, LLVMGetOperand(value, !first_is_uniform)))
        return false;
    return is_addition(value) ? is_exchange(divergence, index)
                              : shape_of(divergence, index).stride == 1;
}

static bool has_exchange(const struct divergence *divergence, const struct address *address,
                         int64_t size) {
    for (size_t t = 0; t < address->terms.count; t++)
        if (address->terms.items[t].scale == size &&
            is_exchange(divergence, address->terms.items[t].index))
            return true;
    return false;
}

/* The index is likely to change by the result's stride in each round of the loop. */
static struct shape shape_over_rounds(const struct cfg *cfg, const struct loop *loop,
                                      LLVMValueRef index, int depth) {
    const struct block *block = cfg_block_of(cfg, index);
    if (!loop_contains(loop, block))
        return UNIFORM_SHAPE;
    if (LLVMIsAPHINode(index) && block == loop->header) {
        LLVMValueRef next = phi_value_from(index, loop->latch->ref);
        int64_t step;
        bool counts = is_addition(next) && LLVMGetOperand(next, 0) == index &&
                      is_constant_int(LLVMGetOperand(next, 1), &step) && step == (int16_t)step;
        return counts ? (struct shape){SHAPE_LINEAR, 32, step} : VARYING_SHAPE;
    }
    if (!depth || !(LLVMIsABinaryOperator(index) || LLVMIsACastInst(index)))
        return VARYING_SHAPE;
    struct shape operands[2];
    unsigned count = (unsigned)LLVMGetNumOperands(index);
    for (unsigned i = 0; i < count; i++)
        operands[i] = shape_over_rounds(cfg, loop, LLVMGetOperand(index, i), depth - 1);
    return shape_of_operation(index, operands, count);
}

static bool walks_along_row(const struct cfg *cfg, LLVMValueRef load, const struct address *address,
                            int64_t size) {
    const struct block *block = cfg_block_of(cfg, load);
    if (!block->loop || !block_dominates(block, block->loop->latch))
        return false;
    struct shape shape = UNIFORM_SHAPE;
    for (size_t t = 0; t < address->terms.count; t++) {
        struct address_term term = address->terms.items[t];
        shape = shape_sum(
            shape, shape_scaled(shape_over_rounds(cfg, block->loop, term.index, DEEPEST_INDEX),
                                term.scale));
    }
    return shape.stride == size;
}

/* Whether the load is of whole elements of a buffer or table that is readable from end to end. */
static bool may_read_around(struct unit *unit, const struct item *item, LLVMValueRef load,
                            const struct access_plan *plan) {
    const struct address *address = &plan->address;
    return LLVMIsALoadInst(load) && !is_pointer(load) && plan->narrow &&
           has_aligned_offset(unit, accessed_pointer(load), type_size(unit, LLVMTypeOf(load))) &&
           (LLVMIsAGlobalVariable(address->base) ||
            (LLVMIsAArgument(address->base) && argument_number(address->base) < item->slot_count));
}

/* Whether the index is worked out from the lane's number by steps that keep neighbours near. */
static bool is_smooth(const struct divergence *divergence, LLVMValueRef index, int depth) {
    if (is_uniform(divergence, index) || shape_of(divergence, index).kind == SHAPE_LINEAR)
        return llabs(shape_of(divergence, index).stride) <= LONGEST_STEP;
    int64_t factor;
    if (!depth || LLVMIsALoadInst(index) || LLVMIsAPHINode(index) || opcode_of(index) == LLVMXor ||
        builtin_called(index) != NOT_A_BUILTIN)
        return false;
    if ((opcode_of(index) == LLVMMul || opcode_of(index) == LLVMShl) &&
        !(is_constant_int(LLVMGetOperand(index, 1), &factor) && factor > 0 && factor <= 4))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(index); i++)
        if (!is_smooth(divergence, LLVMGetOperand(index, i), depth - 1))
            return false;
    return true;
}

static bool has_smooth_index(const struct divergence *divergence, const struct address *address) {
    for (size_t t = 0; t < address->terms.count; t++) {
        struct address_term term = address->terms.items[t];
        if (!is_uniform(divergence, term.index) &&
            (term.scale > LONGEST_STEP || !is_smooth(divergence, term.index, DEEPEST_INDEX)))
            return false;
    }
    return true;
}

/* The most that a value can be as an unsigned number, if its last few steps show that. */
static uint64_t greatest_value(LLVMValueRef value, int depth) {
    const uint64_t unknown = UINT32_MAX;
    int64_t constant;
    if (is_constant_int(value, &constant))
        return MIN((uint64_t)constant, unknown);
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    uint64_t any = bits < 32 ? (UINT64_C(1) << bits) - 1 : unknown;
    LLVMOpcode opcode = is_addition(value) ? LLVMAdd : opcode_of(value);
    if (!depth || !(opcode == LLVMZExt || opcode == LLVMSExt || LLVMIsABinaryOperator(value)))
        return any;
    LLVMValueRef first = LLVMGetOperand(value, 0);
    uint64_t a = greatest_value(first, depth - 1);
    if (opcode == LLVMZExt || opcode == LLVMSExt)
        return opcode == LLVMZExt || !(a >> (LLVMGetIntTypeWidth(LLVMTypeOf(first)) - 1)) ? a : any;
    uint64_t b = greatest_value(LLVMGetOperand(value, 1), depth - 1);
    switch (opcode) {
    case LLVMAdd: return MIN(a + b, any);
    case LLVMAnd: return MIN(a, b);
    case LLVMURem: return b < unknown ? MIN(a, b - 1) : any;
    case LLVMLShr:
        return is_constant_int(LLVMGetOperand(value, 1), &constant) && b < bits && bits - b < 32
                   ? (UINT64_C(1) << (bits - b)) - 1
                   : any;
    default: return any;
    }
}

/* How many bytes from the start of its buffer a narrow load is sure to stay within. */
static uint64_t reach_of(struct unit *unit, const struct address *address, int64_t size) {
    uint64_t whole = LLVMIsAGlobalVariable(address->base)
                         ? type_size(unit, LLVMGlobalGetValueType(address->base))
                         : UINT64_MAX;
    if (address->terms.count != 1 || address->constant < 0 || address->terms.items[0].scale != size)
        return whole;
    uint64_t index = greatest_value(address->terms.items[0].index, DEEPEST_INDEX);
    return MIN(whole, (uint64_t)address->constant + (index + 1) * (uint64_t)size);
}

/* An index such as `i % 3` is smooth, but comes back to the start of a table. */
static bool has_short_period(const struct address *address) {
    LLVMValueRef index = address->terms.count == 1 ? address->terms.items[0].index : NULL;
    index = LLVMIsACastInst(index) ? LLVMGetOperand(index, 0) : index;
    LLVMOpcode opcode = index ? opcode_of(index) : 0;
    return (opcode == LLVMAnd || opcode == LLVMSRem || opcode == LLVMURem) &&
           constant_period(index);
}

static void plan_to_read_around(struct unit *unit, const struct item *item,
                                const struct divergence *divergence,
                                const struct cpu_target *target, LLVMValueRef load,
                                struct access_plan *plan) {
    int64_t size = (int64_t)type_size(unit, LLVMTypeOf(load));
    bool is_scattered = plan->pattern == ACCESS_SCATTERED;
    /* What is read early must not change. At a barrier it would have to be saved. */
    bool may_keep = (is_invariant_load(unit, load) || LLVMIsAGlobalVariable(plan->address.base)) &&
                    !item->kernel->traits.has_barriers;
    if (is_scattered && may_keep && target->set != ISA_SSE2 &&
        walks_along_row(divergence->cfg, load, &plan->address, size))
        plan->pattern = ACCESS_TILED;
    else if (target->set != ISA_AVX512 || size > (int64_t)sizeof(int32_t))
        return;
    else if (is_scattered
                 ? has_smooth_index(divergence, &plan->address) && !has_short_period(&plan->address)
                 : plan->pattern == ACCESS_LIKELY && plan->step > 0 &&
                       plan->step * size <= LONGEST_STEP)
        plan->lookup = LOOKUP_WINDOW;
    else if (is_scattered && may_keep)
        plan->lookup = LOOKUP_TABLE;
    plan->reach = reach_of(unit, &plan->address, size);
}

/* A lane that is on has an index from 0 to INT32_MAX, so a rising one cannot wrap between them. */
static bool drop_harmless_extension(const struct divergence *divergence, struct address *address) {
    struct address_term *moving = NULL;
    for (size_t t = 0; t < address->terms.count; t++) {
        if (is_uniform(divergence, address->terms.items[t].index))
            continue;
        if (moving)
            return false;
        moving = &address->terms.items[t];
    }
    if (!moving || !LLVMIsAZExtInst(moving->index) || !LLVMGetNNeg(moving->index))
        return false;
    LLVMValueRef index = LLVMGetOperand(moving->index, 0);
    struct shape shape = shape_of(divergence, index);
    if (shape.stride <= 0 || shape.exact_bits != 32 || LLVMGetIntTypeWidth(LLVMTypeOf(index)) != 32)
        return false;
    moving->index = index;
    return true;
}

struct access_plan plan_access(struct unit *unit, const struct item *item,
                               const struct divergence *divergence, const struct cpu_target *target,
                               LLVMValueRef load_or_store) {
    LLVMValueRef pointer = accessed_pointer(load_or_store);
    if (is_uniform(divergence, pointer))
        return (struct access_plan){.pattern = ACCESS_UNIFORM};

    struct access_plan plan = {.pattern = ACCESS_SCATTERED,
                               .address = decompose_address(unit, pointer)};
    bool has_one_base = is_uniform(divergence, plan.address.base);
    plan.narrow =
        !item->variant->wide_buffers && has_one_base && points_to_start(unit, plan.address.base);
    struct shape shape = offset_shape(divergence, &plan.address);
    int64_t size = (int64_t)type_size(unit, accessed_type(load_or_store));
    int64_t step = shape.stride / size;
    int64_t longest = size >= target->least_masked_bytes ? LONGEST_STEP : 1;
    if (shape.kind == SHAPE_LINEAR && shape.stride % size == 0 && llabs(step) <= longest &&
        (step || LLVMIsALoadInst(load_or_store))) {
        bool exact = step && (shape.exact_bits >= (plan.narrow ? 32 : 64) ||
                              drop_harmless_extension(divergence, &plan.address));
        plan.pattern = exact ? ACCESS_REGULAR : ACCESS_LIKELY;
        plan.step = step;
    }
    if (plan.pattern != ACCESS_REGULAR && plan.step >= 0 && has_one_base &&
        has_exchange(divergence, &plan.address, size))
        plan.pattern = ACCESS_EXCHANGED;
    if (may_read_around(unit, item, load_or_store, &plan))
        plan_to_read_around(unit, item, divergence, target, load_or_store, &plan);
    return plan;
}

/* Offsets in a narrow buffer are right modulo 2^32, so constants can be taken out of indices. */
static struct address plainest_address(struct unit *unit, LLVMValueRef access, bool narrow) {
    struct address address = decompose_address(unit, accessed_pointer(access));
    for (size_t t = 0; narrow && t < address.terms.count; t++) {
        struct address_term *term = &address.terms.items[t];
        LLVMValueRef inner =
            LLVMIsACastInst(term->index) ? LLVMGetOperand(term->index, 0) : term->index;
        if (LLVMTypeOf(inner) == unit->i32)
            term->index = inner;
        int64_t constant;
        if (type_size(unit, LLVMTypeOf(term->index)) >= sizeof(int32_t) &&
            is_addition(term->index) &&
            is_constant_int(LLVMGetOperand(term->index, 1), &constant)) {
            address.constant =
                (int64_t)((uint64_t)address.constant + (uint64_t)constant * (uint64_t)term->scale);
            term->index = LLVMGetOperand(term->index, 0);
        }
    }
    return address;
}

int place_beside(struct unit *unit, LLVMValueRef first, const struct access_plan *plan,
                 LLVMValueRef other) {
    struct address a = plainest_address(unit, first, plan->narrow);
    struct address b = plainest_address(unit, other, plan->narrow);
    int64_t size = (int64_t)type_size(unit, accessed_type(first));
    int64_t bytes = (int64_t)((uint64_t)b.constant - (uint64_t)a.constant);
    if (a.base != b.base || a.terms.count != b.terms.count || bytes % size ||
        bytes / size <= -LONGEST_STEP || bytes / size >= LONGEST_STEP ||
        type_size(unit, accessed_type(other)) != (uint64_t)size ||
        LLVMGetTypeKind(accessed_type(first)) == LLVMPointerTypeKind ||
        LLVMGetTypeKind(accessed_type(other)) == LLVMPointerTypeKind)
        return 0;
    for (size_t t = 0; t < a.terms.count; t++)
        if (a.terms.items[t].index != b.terms.items[t].index ||
            a.terms.items[t].scale != b.terms.items[t].scale)
            return 0;
    return LONGEST_STEP + (int)(bytes / size);
}
