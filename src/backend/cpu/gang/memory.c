/* Loads and stores: as scalars, as vectors, or failing that as gathers and scatters. */
#include "backend/cpu/gang/addresses.h"
#include "backend/cpu/gang/gang.h"
#include "base/numbers.h"
#include "passes/aliasing.h"

#include <stdlib.h>

/* A constant offset below this can move into the base with no fear for a narrow index. */
enum { SMALL_OFFSET = 1 << 20 };

/* One part of a load or store. */
struct access {
    LLVMValueRef original;
    const struct access_plan *plan;
    LLVMTypeRef type;
    int64_t size;
    LLVMValueRef mask;
    LLVMValueRef stored; /* null for a load */
};

/* Every lane's address, as base + index * scale. */
struct indexed_address {
    LLVMValueRef base, index;
    int64_t scale;
};

static LLVMValueRef tagged(const struct gang *gang, const struct access *access,
                           LLVMValueRef instruction) {
    copy_alias_region(gang->unit, access->original, instruction);
    return instruction;
}

static LLVMValueRef masked_access(const struct gang *gang, const struct access *access,
                                  const char *intrinsic, LLVMTypeRef type, LLVMValueRef address,
                                  LLVMValueRef mask, LLVMValueRef stored) {
    LLVMTypeRef overloads[] = {type, LLVMTypeOf(address)};
    LLVMValueRef alignment =
        const_i32(gang->unit, MIN(access->size, LLVMGetAlignment(access->original)));
    LLVMValueRef arguments[] = {stored, address, alignment, mask, LLVMConstNull(type)};
    return tagged(gang, access,
                  build_intrinsic(gang->unit, intrinsic, overloads, 2, arguments + !stored));
}

static LLVMValueRef contiguous_access(const struct gang *gang, const struct access *access,
                                      LLVMValueRef start, LLVMValueRef mask, LLVMValueRef stored) {
    LLVMTypeRef type = LLVMVectorType(access->type, LLVMGetVectorSize(LLVMTypeOf(mask)));
    if (!mask_is_full(mask))
        return masked_access(gang, access, stored ? "llvm.masked.store" : "llvm.masked.load", type,
                             start, mask, stored);
    LLVMValueRef plain = stored ? LLVMBuildStore(gang->builder, stored, start)
                                : LLVMBuildLoad2(gang->builder, type, start, "");
    LLVMSetAlignment(plain, 1);
    return tagged(gang, access, plain);
}

/* Puts each lane at its place in memory, with zeros in the gaps. If `fill_gaps`, a gap gets the
 * lane that follows it instead. */
static LLVMValueRef spread(const struct gang *gang, LLVMValueRef vector, int64_t step,
                           bool fill_gaps) {
    unsigned distance = (unsigned)llabs(step), length = gang->lanes * distance;
    LLVMValueRef *sources = ARENA_NEW(gang->unit->arena, LLVMValueRef, length);
    for (unsigned place = 0; place < length; place++) {
        unsigned rank = (place + distance - 1) / distance;
        bool is_zero = rank == gang->lanes || (place % distance && !fill_gaps);
        unsigned lane = step > 0 ? rank : gang->lanes - 1 - rank;
        sources[place] = const_i32(gang->unit, is_zero ? gang->lanes : lane);
    }
    return LLVMBuildShuffleVector(gang->builder, vector, LLVMConstNull(LLVMTypeOf(vector)),
                                  LLVMConstVector(sources, length), "");
}

static LLVMValueRef regular_access(const struct gang *gang, const struct access *access,
                                   LLVMValueRef lane_zero) {
    int64_t step = access->plan->step;
    if (step == 1)
        return contiguous_access(gang, access, lane_zero, access->mask, access->stored);

    if (step != -1)
        remark(gang->unit, access->original, REMARK_STRIDED);
    int64_t lowest = step < 0 ? step * (gang->lanes - 1) : 0;
    LLVMValueRef start =
        build_byte_offset(gang->unit, lane_zero, const_i64(gang->unit, lowest * access->size));
    /* What lies between two lanes that are on is inside the buffer, and harmless to read. */
    LLVMValueRef mask =
        spread(gang, access->mask, step, !access->stored && mask_is_full(access->mask));
    if (access->stored)
        return contiguous_access(gang, access, start, mask,
                                 spread(gang, access->stored, step, false));
    LLVMValueRef loaded = contiguous_access(gang, access, start, mask, NULL);
    return LLVMBuildShuffleVector(gang->builder, loaded, loaded,
                                  lane_sequence(gang, gang->unit->i32, -lowest, step), "");
}

/* Where lane 0 of the whole gang would go, even if it is off. */
static LLVMValueRef lane_zero_address(const struct gang *gang, const struct access_plan *plan) {
    LLVMBuilderRef builder = gang->builder;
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
    return build_byte_offset(gang->unit, scalar_of(gang, plan->address.base), offset);
}

static struct indexed_address index_lanes(const struct gang *gang, const struct access_plan *plan,
                                          unsigned part) {
    LLVMBuilderRef builder = gang->builder;
    const struct address *address = &plan->address;
    bool small =
        !plan->narrow || (address->constant > -SMALL_OFFSET && address->constant < SMALL_OFFSET);
    int64_t outside = small ? address->constant : 0, inside = address->constant - outside;
    uint64_t scales = (uint64_t)inside | 8; /* x86 scales an index by at most 8 */
    for (size_t t = 0; t < address->terms.count; t++)
        scales |= (uint64_t)address->terms.items[t].scale;

    struct indexed_address result = {.scale = (int64_t)(scales & -scales)};
    result.base = is_uniform(gang->divergence, address->base)
                      ? scalar_of(gang, address->base)
                      : vector_of(gang, address->base, part);
    result.base = build_byte_offset(gang->unit, result.base, const_i64(gang->unit, outside));
    LLVMTypeRef type = plan->narrow ? gang->unit->i32 : gang->unit->i64;
    result.index = lane_sequence(gang, type, inside / result.scale, 0);
    for (size_t t = 0; t < address->terms.count; t++) {
        struct address_term term = address->terms.items[t];
        LLVMValueRef index = LLVMBuildIntCast2(builder, vector_of(gang, term.index, part),
                                               vector_type(gang, type), true, "");
        index = LLVMBuildMul(builder, index,
                             lane_sequence(gang, type, term.scale / result.scale, 0), "");
        result.index = LLVMBuildAdd(builder, index, result.index, "");
    }
    return result;
}

static LLVMValueRef address_at(const struct gang *gang, struct indexed_address address,
                               LLVMValueRef index) {
    LLVMTypeRef unit_of_index = LLVMArrayType2(gang->unit->i8, (uint64_t)address.scale);
    return LLVMBuildGEP2(gang->builder, unit_of_index, address.base, &index, 1, "");
}

static LLVMValueRef scattered_access(const struct gang *gang, const struct access *access,
                                     struct indexed_address address) {
    remark(gang->unit, access->original,
           access->plan->pattern == ACCESS_LIKELY ? REMARK_LIKELY_REGULAR : REMARK_SCATTERED);
    return masked_access(gang, access,
                         access->stored ? "llvm.masked.scatter" : "llvm.masked.gather",
                         vector_type(gang, access->type), address_at(gang, address, address.index),
                         access->mask, access->stored);
}

static LLVMValueRef broadcast_load(const struct gang *gang, const struct access *access,
                                   LLVMValueRef address) {
    LLVMValueRef load = LLVMBuildLoad2(gang->builder, access->type, address, "");
    LLVMSetAlignment(load, 1);
    return splat(gang, tagged(gang, access, load));
}

static LLVMValueRef likely_regular_access(const struct gang *gang, const struct access *access,
                                          struct indexed_address address) {
    LLVMBuilderRef builder = gang->builder;
    address.index = LLVMBuildFreeze(builder, address.index, "");
    LLVMValueRef first =
        LLVMBuildExtractElement(builder, address.index, const_i32(gang->unit, 0), "");
    LLVMValueRef steps = lane_sequence(gang, LLVMTypeOf(first), 0,
                                       access->plan->step * access->size / address.scale);
    LLVMValueRef strays = LLVMBuildICmp(builder, LLVMIntNE, address.index,
                                        LLVMBuildAdd(builder, splat(gang, first), steps, ""), "");
    LLVMValueRef irregular = any_in_part(gang, mask_and(gang, access->mask, strays));
    if (!access->plan->step) /* the one address is good only if a lane vouches for it */
        irregular = LLVMBuildOr(builder, irregular,
                                LLVMBuildNot(builder, any_in_part(gang, access->mask), ""), "");

    LLVMBasicBlockRef ways[] = {append_block(gang->unit, "regular"),
                                append_block(gang->unit, "irregular")};
    LLVMBasicBlockRef join = append_block(gang->unit, "");
    build_cold_branch(gang->unit, irregular, ways[1], ways[0]);
    LLVMValueRef results[2];
    LLVMPositionBuilderAtEnd(builder, ways[0]);
    LLVMValueRef lane_zero = address_at(gang, address, first);
    results[0] = access->plan->step ? regular_access(gang, access, lane_zero)
                                    : broadcast_load(gang, access, lane_zero);
    LLVMBuildBr(builder, join);
    LLVMPositionBuilderAtEnd(builder, ways[1]);
    results[1] = scattered_access(gang, access, address);
    LLVMBuildBr(builder, join);

    LLVMPositionBuilderAtEnd(builder, join);
    if (access->stored)
        return NULL;
    LLVMValueRef result = LLVMBuildPhi(builder, vector_type(gang, access->type), "");
    LLVMAddIncoming(result, results, ways, 2);
    return result;
}

static LLVMValueRef emit_part(const struct gang *gang, const struct access *access, unsigned part) {
    const struct access_plan *plan = access->plan;
    switch (plan->pattern) {
    case ACCESS_UNIFORM: /* lanes race to store, unless just one is on */
        return masked_access(gang, access, "llvm.masked.scatter", vector_type(gang, access->type),
                             vector_of(gang, accessed_pointer(access->original), part),
                             access->mask, access->stored);
    case ACCESS_REGULAR: {
        LLVMValueRef skipped =
            const_i64(gang->unit, plan->step * access->size * part * gang->lanes);
        return regular_access(
            gang, access, build_byte_offset(gang->unit, lane_zero_address(gang, plan), skipped));
    }
    case ACCESS_LIKELY: return likely_regular_access(gang, access, index_lanes(gang, plan, part));
    default: return scattered_access(gang, access, index_lanes(gang, plan, part));
    }
}

void emit_access(struct gang *gang, LLVMValueRef load_or_store) {
    struct gang_value *value = define_value(gang, load_or_store);
    struct access access = {.original = load_or_store, .type = accessed_type(load_or_store)};
    access.size = (int64_t)type_size(gang->unit, access.type);
    if (is_uniform(gang->divergence, load_or_store)) {
        value->scalar = emit_scalar(gang, load_or_store);
        /* Private memory is no longer as aligned as its alloca was. */
        LLVMSetAlignment(value->scalar,
                         MIN((unsigned)access.size, LLVMGetAlignment(load_or_store)));
        return;
    }
    struct access_plan plan =
        plan_access(gang->unit, gang->item, gang->divergence, gang->target, load_or_store);
    access.plan = &plan;
    FOR_EACH_PART (part, gang) {
        access.mask = gang->mask.part[part];
        if (LLVMIsAStoreInst(load_or_store))
            access.stored = vector_of(gang, LLVMGetOperand(load_or_store, 0), part);
        value->vectors.part[part] = emit_part(gang, &access, part);
    }
}
