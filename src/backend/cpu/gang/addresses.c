#include "backend/cpu/gang/addresses.h"

#include "backend/cpu/gang/patterns.h"
#include "passes/aliasing.h"

#include <stdlib.h>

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

bool is_unchanging(struct unit *unit, LLVMValueRef access, const struct access_plan *plan) {
    return is_invariant_load(unit, access) || LLVMIsAGlobalVariable(plan->address.base);
}

static bool moves_whole_elements(struct unit *unit, LLVMValueRef access) {
    LLVMTypeRef type = accessed_type(access);
    return is_load_or_store(access) && type != unit->pointer &&
           has_aligned_offset(unit, accessed_pointer(access), type_size(unit, type));
}

/* A buffer or table that is readable from end to end. */
static bool is_plain_array(const struct item *item, LLVMValueRef base) {
    return LLVMIsAGlobalVariable(base) ||
           (LLVMIsAArgument(base) && argument_number(base) < item->slot_count);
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
    struct access_plan plan = {.pattern = ACCESS_UNIFORM,
                               .address = decompose_address(unit, pointer)};
    if (is_uniform(divergence, pointer))
        return plan;

    plan.pattern = ACCESS_SCATTERED;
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
    bool is_plain = is_plain_array(item, plan.address.base);
    if (item->variant->wide_buffers || !moves_whole_elements(unit, load_or_store) ||
        !(is_plain || is_row_start(unit, plan.address.base)))
        return plan;
    if (may_tile(unit, item, divergence->cfg, target, load_or_store, &plan))
        plan.pattern = ACCESS_TILED;
    else if (is_plain && LLVMIsALoadInst(load_or_store) && target->set == ISA_AVX512)
        plan.lookup = choose_lookup(unit, item, divergence, load_or_store, &plan);
    plan.reach = lookup_reach(unit, &plan.address, size);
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
