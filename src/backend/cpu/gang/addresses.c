#include "backend/cpu/gang/addresses.h"

#include <stdlib.h>

enum { LONGEST_STEP = 8 };

struct shape offset_shape(const struct divergence *divergence, const struct address *address) {
    struct shape shape = shape_of(divergence, address->base);
    for (size_t t = 0; t < address->terms.count; t++) {
        struct address_term term = address->terms.items[t];
        shape = shape_sum(shape, shape_scaled(shape_of(divergence, term.index), term.scale));
    }
    return shape;
}

struct access_plan plan_access(struct unit *unit, const struct item *item,
                               const struct divergence *divergence, const struct cpu_target *target,
                               LLVMValueRef load_or_store) {
    LLVMValueRef pointer = accessed_pointer(load_or_store);
    if (is_uniform(divergence, pointer))
        return (struct access_plan){.pattern = ACCESS_UNIFORM};

    struct access_plan plan = {ACCESS_SCATTERED, 0, decompose_address(unit, pointer), false};
    plan.narrow = !item->variant->wide_buffers && is_uniform(divergence, plan.address.base) &&
                  points_to_start(unit, plan.address.base);
    struct shape shape = offset_shape(divergence, &plan.address);
    int64_t size = (int64_t)type_size(unit, accessed_type(load_or_store));
    if (shape.kind != SHAPE_LINEAR || shape.stride % size)
        return plan;

    plan.step = shape.stride / size;
    int64_t longest = size >= target->least_masked_bytes ? LONGEST_STEP : 1;
    if (llabs(plan.step) > longest || (!plan.step && LLVMIsAStoreInst(load_or_store)))
        return plan;
    bool exact = plan.step && shape.exact_bits >= (plan.narrow ? 32 : 64);
    plan.pattern = exact ? ACCESS_REGULAR : ACCESS_LIKELY;
    return plan;
}
