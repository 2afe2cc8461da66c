/* Accesses by a vector of indices: gathers and scatters, and the tests that avoid them. */
#include "backend/cpu/gang/access.h"

/* A constant offset below this can move into the base with no fear for a narrow index. */
enum { SMALL_OFFSET = 1 << 20 };

/* Moves what is the same for all lanes into the base, and leaves the other terms in `address`. A
 * lone i32 then needs no widening, even in a huge buffer. Returns the type of the index. */
static LLVMTypeRef move_uniform_terms(const struct gang *gang, struct address *address,
                                      LLVMValueRef *base) {
    struct unit *unit = gang->unit;
    struct address rest = {0};
    for (size_t t = 0; t < address->terms.count; t++) {
        struct address_term term = address->terms.items[t];
        if (!is_uniform(gang->divergence, term.index)) {
            LIST_PUSH(unit->arena, rest.terms, term);
            continue;
        }
        LLVMValueRef index = scalar_of(gang, term.index);
        index =
            LLVMBuildMul(gang->builder, LLVMBuildSExtOrBitCast(gang->builder, index, unit->i64, ""),
                         const_i64(unit, term.scale), "");
        *base = build_byte_offset(unit, *base, index);
    }
    address->terms = rest.terms;
    if (rest.terms.count != 1)
        return unit->i64;
    struct address_term term = rest.terms.items[0];
    bool keeps_sign =
        LLVMIsASExtInst(term.index) || (LLVMIsAZExtInst(term.index) && LLVMGetNNeg(term.index));
    LLVMValueRef source = keeps_sign ? LLVMGetOperand(term.index, 0) : term.index;
    bool scales_itself = term.scale > 0 && 8 % term.scale == 0;
    return scales_itself && LLVMTypeOf(source) == unit->i32 ? unit->i32 : unit->i64;
}

LLVMValueRef sum_offsets(const struct gang *gang, const struct address *address, unsigned part,
                         LLVMTypeRef type, int64_t scale) {
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef sum = lane_sequence(gang, type, address->constant / scale, 0);
    for (size_t t = 0; t < address->terms.count; t++) {
        struct address_term term = address->terms.items[t];
        LLVMValueRef index = LLVMBuildIntCast2(builder, vector_of(gang, term.index, part),
                                               vector_type(gang, type), true, "");
        index = LLVMBuildMul(builder, index, lane_sequence(gang, type, term.scale / scale, 0), "");
        sum = LLVMBuildAdd(builder, index, sum, "");
    }
    return sum;
}

LLVMValueRef byte_offsets(const struct gang *gang, const struct access *access, int64_t shift) {
    struct address address = access->plan->address;
    address.constant = (int64_t)((uint64_t)address.constant + (uint64_t)shift);
    return LLVMBuildFreeze(gang->builder,
                           sum_offsets(gang, &address, access->part, gang->unit->i32, 1), "");
}

struct indexed_address index_lanes(const struct gang *gang, const struct access *access) {
    struct address address = access->plan->address;
    bool narrow = access->plan->narrow;
    bool small = !narrow || (address.constant > -SMALL_OFFSET && address.constant < SMALL_OFFSET);
    int64_t outside = small ? address.constant : 0;
    address.constant -= outside;
    LLVMValueRef base = is_uniform(gang->divergence, address.base)
                            ? scalar_of(gang, address.base)
                            : vector_of(gang, address.base, access->part);
    base = build_byte_offset(gang->unit, base, const_i64(gang->unit, outside));
    LLVMTypeRef type = narrow ? gang->unit->i32 : move_uniform_terms(gang, &address, &base);

    uint64_t scales = (uint64_t)address.constant | 8; /* x86 scales an index by at most 8 */
    for (size_t t = 0; t < address.terms.count; t++)
        scales |= (uint64_t)address.terms.items[t].scale;
    int64_t scale = (int64_t)(scales & -scales);
    return (struct indexed_address){base, sum_offsets(gang, &address, access->part, type, scale),
                                    scale};
}

LLVMValueRef address_at(const struct gang *gang, struct indexed_address address,
                        LLVMValueRef index) {
    LLVMTypeRef unit_of_index = LLVMArrayType2(gang->unit->i8, (uint64_t)address.scale);
    return LLVMBuildGEP2(gang->builder, unit_of_index, address.base, &index, 1, "");
}

LLVMValueRef element_in_word(const struct gang *gang, const struct access *access,
                             LLVMValueRef words, LLVMValueRef offsets) {
    LLVMBuilderRef builder = gang->builder;
    LLVMTypeRef type = vector_type(gang, access->type);
    if (access->size >= (int64_t)sizeof(int32_t))
        return LLVMBuildBitCast(builder, words, type, "");
    LLVMValueRef three = lane_sequence(gang, gang->unit->i32, 3, 0);
    LLVMValueRef bits = LLVMBuildShl(builder, LLVMBuildAnd(builder, offsets, three, ""), three, "");
    return LLVMBuildTrunc(builder, LLVMBuildLShr(builder, words, bits, ""), type, "");
}

/* x86 gathers nothing smaller than a word, so this takes the aligned word that holds each element.
 * Its other bytes are on the same page, and are dropped. */
static LLVMValueRef gather_from_words(const struct gang *gang, const struct access *access,
                                      struct indexed_address address) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMTypeRef type = access->plan->narrow ? unit->i32 : unit->i64;
    LLVMTypeRef words = vector_type(gang, unit->i32);
    LLVMValueRef skew = LLVMBuildAnd(builder, LLVMBuildPtrToInt(builder, address.base, type, ""),
                                     const_int(type, 3), "");
    LLVMValueRef offsets = LLVMBuildMul(
        builder, LLVMBuildSExtOrBitCast(builder, address.index, vector_type(gang, type), ""),
        lane_sequence(gang, type, address.scale, 0), "");
    offsets = LLVMBuildAdd(builder, offsets, splat(gang, skew), "");

    struct indexed_address word = {
        build_byte_offset(unit, address.base, LLVMBuildNeg(builder, skew, "")),
        LLVMBuildAShr(builder, offsets, lane_sequence(gang, type, 2, 0), ""), 4};
    LLVMValueRef loaded = masked_access(gang, access, "llvm.masked.gather", words,
                                        address_at(gang, word, word.index), access->mask, NULL);
    return element_in_word(gang, access, loaded,
                           LLVMBuildTruncOrBitCast(builder, offsets, words, ""));
}

LLVMValueRef scattered_access(const struct gang *gang, const struct access *access,
                              struct indexed_address address) {
    if (!access->stored && access->size < 4 && gang->target->set != ISA_SSE2 &&
        LLVMGetAlignment(access->original) >= access->size && is_pointer(address.base) &&
        !is_in_registers(gang, access->original))
        return gather_from_words(gang, access, address);
    return masked_access(gang, access,
                         access->stored ? "llvm.masked.scatter" : "llvm.masked.gather",
                         vector_type(gang, access->type), address_at(gang, address, address.index),
                         access->mask, access->stored);
}

/* ---- Patterns that are tested at run time ---- */

struct shortcut begin_shortcut(const struct gang *gang, LLVMValueRef is_barred, bool is_usual) {
    struct shortcut shortcut = {append_block(gang->unit, "shortcut"),
                                append_block(gang->unit, "gather")};
    if (is_usual)
        build_cold_branch(gang->unit, is_barred, shortcut.gather, shortcut.taken);
    else
        LLVMBuildCondBr(gang->builder, is_barred, shortcut.gather, shortcut.taken);
    LLVMPositionBuilderAtEnd(gang->builder, shortcut.taken);
    return shortcut;
}

LLVMValueRef end_shortcut(const struct gang *gang, const struct access *access,
                          const struct shortcut *shortcut, LLVMValueRef loaded) {
    LLVMBuilderRef builder = gang->builder;
    LLVMBasicBlockRef join = append_block(gang->unit, "");
    LLVMBuildBr(builder, join);
    LLVMPositionBuilderAtEnd(builder, shortcut->gather);
    LLVMValueRef gathered = scattered_access(gang, access, index_lanes(gang, access));
    LLVMBuildBr(builder, join);
    LLVMPositionBuilderAtEnd(builder, join);
    if (access->stored)
        return NULL;
    LLVMValueRef result = LLVMBuildPhi(builder, vector_type(gang, access->type), "");
    LLVMAddIncoming(result, (LLVMValueRef[]){loaded, gathered},
                    (LLVMBasicBlockRef[]){shortcut->taken, shortcut->gather}, 2);
    return result;
}

static LLVMValueRef broadcast_load(const struct gang *gang, const struct access *access,
                                   LLVMValueRef address) {
    LLVMValueRef load = LLVMBuildLoad2(gang->builder, access->type, address, "");
    LLVMSetAlignment(load, 1);
    return splat(gang, tagged(gang, access, load));
}

/* Gives lane n what lane n ^ flips had, where `flips` is an i32 below the number of lanes. */
static LLVMValueRef exchange_lanes(const struct gang *gang, LLVMValueRef vector,
                                   LLVMValueRef flips) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMTypeRef type = LLVMTypeOf(vector), words = vector_type(gang, unit->i32);
    bool is_mask = LLVMGetElementType(type) == unit->i1;
    if (gang->target->set != ISA_SSE2 && gang->lanes * 4 == gang->target->register_bytes &&
        (is_mask || type_size(unit, type) == gang->target->register_bytes)) {
        LLVMValueRef arguments[] = {
            LLVMBuildSExtOrBitCast(builder, vector, words, ""),
            LLVMBuildXor(builder, splat(gang, flips), lane_sequence(gang, unit->i32, 0, 1), "")};
        const char *permute = gang->target->set == ISA_AVX512 ? "llvm.x86.avx512.permvar.si.512"
                                                              : "llvm.x86.avx2.permd";
        vector = build_intrinsic(unit, permute, NULL, 0, arguments);
        return is_mask ? LLVMBuildICmp(builder, LLVMIntSLT, vector, LLVMConstNull(words), "")
                       : LLVMBuildBitCast(builder, vector, type, "");
    }
    for (unsigned bit = 1; bit < gang->lanes; bit *= 2) {
        int sources[MAX_PART_LANES];
        for (unsigned lane = 0; lane < gang->lanes; lane++)
            sources[lane] = (int)(lane ^ bit);
        LLVMValueRef is_flipped =
            LLVMBuildIsNotNull(builder, LLVMBuildAnd(builder, flips, const_i32(unit, bit), ""), "");
        vector =
            LLVMBuildSelect(builder, splat(gang, is_flipped),
                            build_shuffle(unit, vector, NULL, sources, gang->lanes), vector, "");
    }
    return vector;
}

static LLVMValueRef exchanged_access(const struct gang *gang, const struct access *access,
                                     struct indexed_address address, LLVMValueRef first) {
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef flips =
        LLVMBuildAnd(builder, first, const_int(LLVMTypeOf(first), gang->lanes - 1), "");
    LLVMValueRef start = address_at(gang, address, LLVMBuildXor(builder, first, flips, ""));
    flips = LLVMBuildTruncOrBitCast(builder, flips, gang->unit->i32, "");
    LLVMValueRef mask =
        mask_is_full(access->mask) ? access->mask : exchange_lanes(gang, access->mask, flips);
    if (access->stored)
        return contiguous_access(gang, access, start, mask,
                                 exchange_lanes(gang, access->stored, flips));
    return exchange_lanes(gang, contiguous_access(gang, access, start, mask, NULL), flips);
}

static LLVMValueRef expected_access(const struct gang *gang, const struct access *access,
                                    struct indexed_address address, LLVMValueRef first) {
    if (access->plan->pattern == ACCESS_EXCHANGED)
        return exchanged_access(gang, access, address, first);
    LLVMValueRef first_lane = address_at(gang, address, first);
    return access->plan->step ? regular_access(gang, access, first_lane)
                              : broadcast_load(gang, access, first_lane);
}

/* In a huge buffer, an index that is linear in all its bits is irregular only where it wraps. */
static bool only_wraps(const struct gang *gang, const struct access *access,
                       struct indexed_address address) {
    return access->plan->pattern == ACCESS_LIKELY && access->plan->step &&
           LLVMTypeOf(address.index) == vector_type(gang, gang->unit->i32) &&
           offset_shape(gang->divergence, &access->plan->address).exact_bits >=
               32 + (unsigned)__builtin_ctzll((uint64_t)address.scale);
}

static LLVMValueRef is_unexpected(const struct gang *gang, const struct access *access,
                                  struct indexed_address address, LLVMValueRef first) {
    LLVMBuilderRef builder = gang->builder;
    bool exchanges = access->plan->pattern == ACCESS_EXCHANGED;
    int64_t step = exchanges ? 1 : access->plan->step * access->size / address.scale;
    LLVMValueRef expected =
        LLVMBuildBinOp(builder, exchanges ? LLVMXor : LLVMAdd, splat(gang, first),
                       lane_sequence(gang, LLVMTypeOf(first), 0, step), "");
    LLVMValueRef strays = LLVMBuildICmp(builder, LLVMIntNE, address.index, expected, "");
    LLVMValueRef any = only_wraps(gang, access, address)
                           ? const_int(gang->unit->i1, false)
                           : any_in_part(gang, mask_and(gang, access->mask, strays));
    if (!step) /* the one address is good only if a lane vouches for it */
        return LLVMBuildOr(builder, any, LLVMBuildNot(builder, any_in_part(gang, access->mask), ""),
                           "");
    if (exchanges || access->plan->narrow || LLVMTypeOf(first) != gang->unit->i32)
        return any;
    /* The lanes' indices may wrap, where the addresses that follow from the first would not. */
    LLVMValueRef limit =
        const_i32(gang->unit, (step > 0 ? INT32_MAX : INT32_MIN) - step * gang->lanes);
    return LLVMBuildOr(builder, any,
                       LLVMBuildICmp(builder, step > 0 ? LLVMIntSGT : LLVMIntSLT, first, limit, ""),
                       "");
}

LLVMValueRef tested_access(const struct gang *gang, const struct access *access) {
    LLVMBuilderRef builder = gang->builder;
    struct indexed_address address = index_lanes(gang, access);
    if (access->plan->pattern == ACCESS_EXCHANGED && address.scale != access->size)
        return scattered_access(gang, access, address);
    if (!only_wraps(gang, access, address))
        address.index = LLVMBuildFreeze(builder, address.index, "");
    LLVMValueRef first =
        LLVMBuildExtractElement(builder, address.index, const_i32(gang->unit, 0), "");

    struct shortcut shortcut =
        begin_shortcut(gang, is_unexpected(gang, access, address, first), true);
    return end_shortcut(gang, access, &shortcut, expected_access(gang, access, address, first));
}
