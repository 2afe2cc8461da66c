/* A result that outgrows the cache is stored around it, which saves reading its lines first. */
#include "backend/cpu/gang/access.h"
#include "base/numbers.h"
#include "base/os/machine.h"

enum {
    CACHE_BYTES = 32 << 20, /* about what one core can count on; systems report the whole chip's */
};

bool may_stream(const struct gang *gang, LLVMValueRef store, const struct access_plan *plan) {
    int64_t part_bytes = (int64_t)type_size(gang->unit, accessed_type(store)) * gang->lanes;
    const struct item *item = gang->item;
    LLVMValueRef base = plan->address.base;
    if (!access_writes(store) || plan->step != 1 || !mask_is_full(gang->mask.part[0]) ||
        part_bytes * gang->parts < CACHE_LINE_BYTES || gang->divergence->cfg->loops.count ||
        !LLVMIsAArgument(base) || argument_number(base) >= item->slot_count)
        return false;
    size_t parameter = parameter_at_slot(item->kernel->image, argument_number(base));
    return !bits_has(item->kernel->traits.read, parameter) &&
           !bits_has(item->variant->aliased, parameter) &&
           !bits_has(item->variant->local, parameter);
}

void store_or_stream(const struct gang *gang, LLVMValueRef store, const struct access_plan *plan) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    struct access first = access_for_part(gang, store, plan, 0);
    LLVMValueRef address =
        LLVMBuildPtrToInt(builder, first_lane_address(gang, &first), unit->i64, "");
    LLVMValueRef is_small =
        LLVMBuildICmp(builder, LLVMIntULT, buffer_bytes(gang, plan->address.base),
                      const_i64(unit, CACHE_BYTES), "");
    /* As one test, since LLVM would copy the whole loop to take out the second. */
    address = LLVMBuildOr(
        builder, address,
        LLVMBuildFreeze(builder, LLVMBuildZExt(builder, is_small, unit->i64, ""), ""), "");
    LLVMValueRef misfit = LLVMBuildAnd(builder, address, const_i64(unit, CACHE_LINE_BYTES - 1), "");
    LLVMBasicBlockRef ways[] = {append_block(unit, ""), append_block(unit, "stream")};
    LLVMBasicBlockRef join = append_block(unit, "");
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, misfit, ""), ways[1], ways[0]);
    for (size_t streams = 0; streams < 2; streams++) {
        LLVMPositionBuilderAtEnd(builder, ways[streams]);
        FOR_EACH_PART (part, gang) {
            struct access access = access_for_part(gang, store, plan, part);
            LLVMValueRef plain = regular_access(gang, &access, first_lane_address(gang, &access));
            if (!streams)
                continue;
            LLVMSetAlignment(plain, (unsigned)MIN(access.size * gang->lanes, CACHE_LINE_BYTES));
            LLVMMetadataRef one = LLVMValueAsMetadata(const_i32(unit, 1));
            set_metadata(unit, plain, "nontemporal", LLVMMDNodeInContext2(unit->context, &one, 1));
        }
        if (streams)
            LLVMBuildStore(builder, const_i32(unit, true),
                           task_field(gang, offsetof(struct task, has_streamed)));
        LLVMBuildBr(builder, join);
    }
    LLVMPositionBuilderAtEnd(builder, join);
}
