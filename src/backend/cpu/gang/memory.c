/* Loads and stores: as scalars, as whole vectors, or as the other files of access.h do them. */
#include "backend/cpu/gang/access.h"
#include "backend/cpu/local_registers.h"
#include "base/numbers.h"
#include "passes/aliasing.h"

struct access access_for_part(const struct gang *gang, LLVMValueRef load_or_store,
                              const struct access_plan *plan, unsigned part) {
    struct access access = {.original = load_or_store,
                            .plan = plan,
                            .type = accessed_type(load_or_store),
                            .part = part,
                            .mask = gang->mask.part[part]};
    access.size = (int64_t)type_size(gang->unit, access.type);
    if (LLVMIsAStoreInst(load_or_store))
        access.stored = vector_of(gang, LLVMGetOperand(load_or_store, 0), part);
    return access;
}

LLVMValueRef tagged(const struct gang *gang, const struct access *access,
                    LLVMValueRef instruction) {
    copy_alias_region(gang->unit, access->original, instruction);
    return instruction;
}

LLVMValueRef masked_access(const struct gang *gang, const struct access *access,
                           const char *intrinsic, LLVMTypeRef type, LLVMValueRef address,
                           LLVMValueRef mask, LLVMValueRef stored) {
    LLVMTypeRef overloads[] = {type, LLVMTypeOf(address)};
    LLVMValueRef alignment =
        const_i32(gang->unit, MIN(access->size, LLVMGetAlignment(access->original)));
    LLVMValueRef arguments[] = {stored, address, alignment, mask, LLVMConstNull(type)};
    return tagged(gang, access,
                  build_intrinsic(gang->unit, intrinsic, overloads, 2, arguments + !stored));
}

LLVMValueRef contiguous_access(const struct gang *gang, const struct access *access,
                               LLVMValueRef start, LLVMValueRef mask, LLVMValueRef stored) {
    LLVMTypeRef type = LLVMVectorType(access->type, LLVMGetVectorSize(LLVMTypeOf(mask)));
    if (!mask_is_full(mask))
        return masked_access(gang, access, stored ? "llvm.masked.store" : "llvm.masked.load", type,
                             start, mask, stored);
    LLVMValueRef plain = stored ? LLVMBuildStore(gang->builder, stored, start)
                                : LLVMBuildLoad2(gang->builder, type, start, "");
    LLVMSetAlignment(plain, 1);
    /* LLVM would shuffle a whole group's loads, and the processor then prefetches less. */
    if (gang->parts > MAX_PARTS && is_invariant_load(gang->unit, access->original))
        LLVMSetVolatile(plain, true);
    return tagged(gang, access, plain);
}

LLVMValueRef first_lane_address(const struct gang *gang, const struct access *access) {
    LLVMBuilderRef builder = gang->builder;
    const struct access_plan *plan = access->plan;
    /* The index of a lane that is off may have wrapped, but only above the low 32 bits. */
    LLVMTypeRef type = plan->narrow && !gang->all_lanes ? gang->unit->i32 : gang->unit->i64;
    LLVMValueRef offset = const_int(type, plan->address.constant);
    for (size_t t = 0; t < plan->address.terms.count; t++) {
        struct address_term term = plan->address.terms.items[t];
        LLVMValueRef index =
            LLVMBuildIntCast2(builder, scalar_of(gang, term.index), type, true, "");
        offset = LLVMBuildAdd(
            builder, LLVMBuildMul(builder, index, const_int(type, term.scale), ""), offset, "");
    }
    return build_byte_offset(
        gang->unit, build_byte_offset(gang->unit, scalar_of(gang, plan->address.base), offset),
        const_i64(gang->unit, plan->step * access->size * access->part * gang->lanes));
}

LLVMValueRef buffer_bytes(const struct gang *gang, LLVMValueRef buffer) {
    if (LLVMIsAGlobalVariable(buffer))
        return const_i64(gang->unit,
                         (int64_t)type_size(gang->unit, LLVMGlobalGetValueType(buffer)));
    const struct kernel_image *image = gang->item->kernel->image;
    unsigned slot = argument_number(buffer);
    uint32_t element_size = image->parameters[parameter_at_slot(image, slot)].element_size;
    return LLVMBuildMul(gang->builder, LLVMGetParam(gang->function, slot + 1),
                        const_i64(gang->unit, element_size), "");
}

bool is_in_registers(const struct gang *gang, LLVMValueRef load_or_store) {
    return gang->is_group && has_fixed_place(gang->unit, load_or_store);
}

static LLVMValueRef emit_part(struct gang *gang, const struct access *access) {
    if (access->plan->lookup != LOOKUP_NONE && fits_windows(gang)) {
        bool is_table = access->plan->lookup == LOOKUP_TABLE;
        remark(gang->unit, access->original, is_table ? REMARK_SCATTERED : REMARK_LIKELY_REGULAR);
        return is_table ? table_load(gang, access) : window_load(gang, access);
    }
    switch (access->plan->pattern) {
    case ACCESS_UNIFORM: /* lanes race to store, unless just one is on */
        return masked_access(gang, access, "llvm.masked.scatter", vector_type(gang, access->type),
                             vector_of(gang, accessed_pointer(access->original), access->part),
                             access->mask, access->stored);
    case ACCESS_REGULAR: return regular_access(gang, access, first_lane_address(gang, access));
    case ACCESS_LIKELY:
    case ACCESS_EXCHANGED:
        remark(gang->unit, access->original, REMARK_LIKELY_REGULAR);
        return tested_access(gang, access);
    case ACCESS_TILED:
        remark(gang->unit, access->original, REMARK_TILED);
        return access->stored ? tiled_store(gang, access) : tiled_load(gang, access);
    default:
        if (!is_in_registers(gang, access->original))
            remark(gang->unit, access->original, REMARK_SCATTERED);
        return scattered_access(gang, access, index_lanes(gang, access));
    }
}

void emit_access(struct gang *gang, LLVMValueRef load_or_store) {
    if (is_uniform(gang->divergence, load_or_store)) {
        LLVMValueRef scalar = emit_scalar(gang, load_or_store);
        define_value(gang, load_or_store)->scalar = scalar;
        /* Private memory is no longer as aligned as its alloca was. */
        unsigned size = (unsigned)type_size(gang->unit, accessed_type(load_or_store));
        LLVMSetAlignment(scalar, MIN(size, LLVMGetAlignment(load_or_store)));
        return;
    }
    struct access_plan plan =
        plan_access(gang->unit, gang->item, gang->divergence, gang->target, load_or_store);
    if (is_in_registers(gang, load_or_store)) /* the shortest code will do */
        plan = (struct access_plan){ACCESS_SCATTERED, .address = plan.address, .narrow = true};
    if (emit_in_bundle(gang, load_or_store, &plan))
        return;
    if (plan.pattern == ACCESS_REGULAR && may_stream(gang, load_or_store, &plan)) {
        store_or_stream(gang, load_or_store, &plan);
        return;
    }
    struct gang_value *value = define_value(gang, load_or_store);
    FOR_EACH_PART (part, gang) {
        struct access access = access_for_part(gang, load_or_store, &plan, part);
        value->vectors.part[part] = emit_part(gang, &access);
    }
}
