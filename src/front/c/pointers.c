#include "front/c/pointers.h"

#include "base/numbers.h"
#include "front/c/scaling.h"
#include "front/c/steps.h"
#include "front/c/texts.h"

static const char DIFFERENT_ARRAYS[] = "subtracted pointers into different arrays";

static struct unit *unit_of(const struct pointers *pointers) {
    return pointers->origins.translation->unit;
}

static LLVMValueRef const_size(const struct unit *unit, uint64_t size) {
    return const_i64(unit, (int64_t)size);
}

static LLVMValueRef add(struct unit *unit, LLVMValueRef a, LLVMValueRef b) {
    if (LLVMIsNull(a) || LLVMIsNull(b))
        return LLVMIsNull(a) ? b : a;
    return LLVMBuildAdd(unit->builder, a, b, "");
}

static struct pointer null_pointer(const struct unit *unit, const struct origin *origin) {
    LLVMValueRef zero = const_i64(unit, 0);
    return (struct pointer){origin, LLVMConstNull(unit->pointer), zero, zero, zero};
}

static LLVMValueRef recount(struct unit *unit, LLVMValueRef count, uint64_t from, uint64_t to) {
    return from == to ? count : LLVMBuildMul(unit->builder, count, const_size(unit, from / to), "");
}

static struct pointer start_of(struct unit *unit, const struct root *root,
                               const struct origin *origin) {
    return (struct pointer){
        origin, root->address, const_i64(unit, root->id),
        recount(unit, root->count, type_size(unit, root->element), origin->element),
        const_i64(unit, 0)};
}

struct pointer pointer_of(const struct pointers *pointers, LLVMValueRef value) {
    const struct pointer *pointer = map_get(&pointers->by_value, value);
    return pointer ? *pointer
                   : null_pointer(unit_of(pointers), origin_of(&pointers->origins, value));
}

static void record(struct pointers *pointers, LLVMValueRef value, struct pointer pointer) {
    struct arena *arena = unit_of(pointers)->arena;
    map_put(arena, &pointers->by_value, value, arena_copy(arena, &pointer, sizeof pointer));
}

/* The value, moved by some bytes and restated for an origin that covers the result. */
static struct pointer restate(struct pointers *pointers, LLVMValueRef value, int64_t bytes,
                              const struct origin *origin) {
    struct unit *unit = unit_of(pointers);
    struct pointer pointer = pointer_of(pointers, value);
    const struct origin *old = pointer.origin;
    if (!old->roots.count)
        return null_pointer(unit, origin);
    uint64_t size = origin_unit(origin);
    bytes += (int64_t)origin_remainder(old) - (int64_t)origin_remainder(origin);
    LLVMValueRef offset = build_scaled(pointers->origins.translation, pointer.offset,
                                       const_size(unit, origin_unit(old) / size));
    pointer.origin = origin;
    pointer.count = recount(unit, pointer.count, old->element, origin->element);
    pointer.offset = add(unit, offset, const_i64(unit, bytes / (int64_t)size));
    return pointer;
}

static struct pointer trace_step(struct pointers *pointers, LLVMValueRef gep,
                                 const struct origin *origin) {
    struct unit *unit = unit_of(pointers);
    struct step step = step_of(unit, gep);
    struct pointer pointer = restate(pointers, LLVMGetOperand(gep, 0), step.constant, origin);
    for (size_t i = 0; i < step.subscripts.count; i++) {
        const struct subscript *subscript = &step.subscripts.items[i];
        LLVMValueRef index =
            LLVMBuildIntCast2(unit->builder, subscript->index, unit->i64, true, "");
        LLVMValueRef scale = const_size(unit, subscript->scale / origin_unit(origin));
        pointer.offset =
            add(unit, pointer.offset, build_scaled(pointers->origins.translation, index, scale));
    }
    return pointer;
}

static LLVMValueRef choose(struct unit *unit, LLVMValueRef condition, LLVMValueRef a,
                           LLVMValueRef b) {
    return a == b ? a : LLVMBuildSelect(unit->builder, condition, a, b, "");
}

static struct pointer choose_pointer(struct unit *unit, LLVMValueRef condition, struct pointer a,
                                     struct pointer b) {
    a.root = choose(unit, condition, a.root, b.root);
    a.id = choose(unit, condition, a.id, b.id);
    a.count = choose(unit, condition, a.count, b.count);
    a.offset = choose(unit, condition, a.offset, b.offset);
    return a;
}

static struct pointer trace_phi(struct unit *unit, const struct origin *origin) {
    struct pointer pointer = {.origin = origin};
    const struct root *root = origin_only_root(origin);
    if (root) {
        pointer = start_of(unit, root, origin);
    } else {
        pointer.root = LLVMBuildPhi(unit->builder, unit->pointer, "");
        pointer.id = LLVMBuildPhi(unit->builder, unit->i64, "");
        pointer.count = LLVMBuildPhi(unit->builder, unit->i64, "");
    }
    pointer.offset = LLVMBuildPhi(unit->builder, unit->i64, "");
    return pointer;
}

void trace_pointer(struct pointers *pointers, LLVMValueRef instruction) {
    struct unit *unit = unit_of(pointers);
    const struct origin *origin = origin_of(&pointers->origins, instruction);
    if (!origin->roots.count) /* pointer_of gives null */
        return;
    struct pointer pointer;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMGetElementPtr: pointer = trace_step(pointers, instruction, origin); break;
    case LLVMPHI: pointer = trace_phi(unit, origin); break;
    case LLVMSelect:
        pointer = restate(pointers, LLVMGetOperand(instruction, 1), 0, origin);
        pointer = choose_pointer(unit, LLVMGetOperand(instruction, 0), pointer,
                                 restate(pointers, LLVMGetOperand(instruction, 2), 0, origin));
        break;
    default: pointer = start_of(unit, origin->roots.items[0], origin);
    }
    record(pointers, instruction, pointer);
}

void complete_traced_phi(struct pointers *pointers, LLVMValueRef phi) {
    struct pointer merged = pointer_of(pointers, phi);
    for (unsigned i = 0; merged.origin->roots.count && i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMPositionBuilderBefore(unit_of(pointers)->builder, LLVMGetBasicBlockTerminator(from));
        struct pointer incoming = restate(pointers, LLVMGetIncomingValue(phi, i), 0, merged.origin);
        if (phi_value_from(merged.offset, from)) { /* another edge of the same switch */
            incoming.offset = phi_value_from(merged.offset, from);
            if (!origin_only_root(merged.origin))
                incoming.count = phi_value_from(merged.count, from);
        }
        LLVMAddIncoming(merged.offset, &incoming.offset, &from, 1);
        if (origin_only_root(merged.origin))
            continue;
        LLVMAddIncoming(merged.root, &incoming.root, &from, 1);
        LLVMAddIncoming(merged.id, &incoming.id, &from, 1);
        LLVMAddIncoming(merged.count, &incoming.count, &from, 1);
    }
}

LLVMValueRef build_byte_count(struct unit *unit, struct pointer pointer) {
    return add(unit, recount(unit, pointer.offset, origin_unit(pointer.origin), 1),
               const_size(unit, origin_remainder(pointer.origin)));
}

static LLVMValueRef encode_parts(struct pointers *pointers, LLVMValueRef value) {
    struct unit *unit = unit_of(pointers);
    LLVMBuilderRef builder = unit->builder;
    struct pointer pointer = pointer_of(pointers, value);
    uint64_t size = origin_unit(pointer.origin), limit = UINT64_C(1) << (OFFSET_BITS - 1);
    build_magnitude_check(pointers->origins.translation, pointer.offset,
                          const_size(unit, limit / size));
    LLVMValueRef bytes = build_byte_count(unit, pointer);
    LLVMValueRef low = LLVMBuildAnd(builder, bytes, const_size(unit, 2 * limit - 1), "");
    return LLVMBuildOr(builder, LLVMBuildShl(builder, pointer.id, const_i64(unit, OFFSET_BITS), ""),
                       low, "");
}

static LLVMValueRef begin_encoded_phi(struct pointers *pointers, LLVMValueRef phi) {
    struct unit *unit = unit_of(pointers);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMPositionBuilderBefore(builder, phi);
    LLVMValueRef encoded = LLVMBuildPhi(builder, unit->i64, "");
    LLVMDisposeBuilder(builder);
    map_put(unit->arena, &pointers->encodings, phi, encoded);
    LIST_PUSH(unit->arena, pointers->encoded_phis, phi);
    return encoded;
}

LLVMValueRef encode_pointer(struct pointers *pointers, LLVMValueRef value) {
    LLVMValueRef known = map_get(&pointers->encodings, value);
    if (known)
        return known;
    if (is_pointer_pun(value))
        return LLVMGetOperand(value, 0);
    /* Whatever was decoded may be null. */
    bool may_be_decoded = origin_of(&pointers->origins, value)->may_be_null;
    if (may_be_decoded && LLVMIsAPHINode(value))
        return begin_encoded_phi(pointers, value);
    if (!may_be_decoded || !LLVMIsASelectInst(value))
        return encode_parts(pointers, value);
    LLVMValueRef first = encode_pointer(pointers, LLVMGetOperand(value, 1));
    return choose(unit_of(pointers), LLVMGetOperand(value, 0), first,
                  encode_pointer(pointers, LLVMGetOperand(value, 2)));
}

void complete_encoded_phis(struct pointers *pointers) {
    for (size_t n = 0; n < pointers->encoded_phis.count; n++) {
        LLVMValueRef phi = pointers->encoded_phis.items[n];
        LLVMValueRef merged = map_get(&pointers->encodings, phi);
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
            LLVMPositionBuilderBefore(unit_of(pointers)->builder,
                                      LLVMGetBasicBlockTerminator(from));
            LLVMValueRef incoming = phi_value_from(merged, from); /* another edge of a switch */
            if (!incoming)
                incoming = encode_pointer(pointers, LLVMGetIncomingValue(phi, i));
            LLVMAddIncoming(merged, &incoming, &from, 1);
        }
    }
}

/* Rounds to an offset that the origin allows, on which the alignment of accesses rests. */
static LLVMValueRef decode_offset(struct unit *unit, const struct origin *origin,
                                  LLVMValueRef encoded) {
    LLVMBuilderRef builder = unit->builder;
    int64_t whole_units = origin->rest - (int64_t)origin_remainder(origin);
    LLVMValueRef first = const_i64(unit, whole_units / (int64_t)origin_unit(origin));
    if (!origin->stride)
        return first;
    LLVMValueRef shift = const_i64(unit, ID_BITS);
    LLVMValueRef bytes =
        LLVMBuildAShr(builder, LLVMBuildShl(builder, encoded, shift, ""), shift, "");
    bytes = LLVMBuildSub(builder, bytes, const_i64(unit, origin->rest), "");
    LLVMValueRef strides =
        origin->stride == lowest_bit(origin->stride)
            ? LLVMBuildAShr(builder, bytes, const_i64(unit, __builtin_ctzll(origin->stride)), "")
            : LLVMBuildSDiv(builder, bytes, const_size(unit, origin->stride), "");
    return add(unit, recount(unit, strides, origin->stride, origin_unit(origin)), first);
}

void decode_pointer(struct pointers *pointers, LLVMValueRef load, LLVMValueRef encoded) {
    struct unit *unit = unit_of(pointers);
    const struct origin *origin = origin_of(&pointers->origins, load);
    LLVMValueRef id = LLVMBuildLShr(unit->builder, encoded, const_i64(unit, OFFSET_BITS), "");
    struct pointer pointer = null_pointer(unit, origin);
    for (size_t i = 0; i < origin->roots.count; i++) {
        const struct root *root = origin->roots.items[i];
        struct pointer start = start_of(unit, root, origin);
        if (root->starts) {
            start.id = id;
            build_text_lookup(unit, root, id, &start.root, &start.count);
        }
        pointer = choose_pointer(unit, build_is_root(unit, root, id), start, pointer);
    }
    pointer.offset = decode_offset(unit, origin, encoded);
    record(pointers, load, pointer);
    if (LLVMIsALoadInst(load))
        map_put(unit->arena, &pointers->encodings, load, encoded);
}

LLVMValueRef build_address(struct unit *unit, struct pointer pointer, LLVMTypeRef type) {
    uint64_t size = origin_unit(pointer.origin);
    if (type_size(unit, type) != size)
        type = LLVMArrayType2(unit->i8, size);
    LLVMValueRef address = LLVMBuildGEP2(unit->builder, type, pointer.root, &pointer.offset, 1, "");
    return advance_pointer(unit, address, origin_remainder(pointer.origin));
}

/* Restates two pointers so that their offsets count the same unit from the same remainder. */
static void align_pair(struct pointers *pointers, LLVMValueRef a, LLVMValueRef b,
                       struct pointer pair[2]) {
    struct arena *arena = unit_of(pointers)->arena;
    struct origin *both = ARENA_NEW(arena, struct origin, 1);
    origin_include(arena, both, origin_of(&pointers->origins, a));
    origin_include(arena, both, origin_of(&pointers->origins, b));
    pair[0] = restate(pointers, a, 0, both);
    pair[1] = restate(pointers, b, 0, both);
}

static LLVMIntPredicate as_signed(LLVMIntPredicate predicate) {
    switch (predicate) {
    case LLVMIntUGT: return LLVMIntSGT;
    case LLVMIntUGE: return LLVMIntSGE;
    case LLVMIntULT: return LLVMIntSLT;
    case LLVMIntULE: return LLVMIntSLE;
    default: return predicate;
    }
}

LLVMValueRef compare_pointers(struct pointers *pointers, LLVMValueRef comparison) {
    struct unit *unit = unit_of(pointers);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    LLVMValueRef a = LLVMGetOperand(comparison, 0), b = LLVMGetOperand(comparison, 1);
    struct pointer pair[] = {pointer_of(pointers, a), pointer_of(pointers, b)};
    if (!pair[0].origin->roots.count || !pair[1].origin->roots.count) {
        /* Only a buffer can be null, which LLVM would not know of the other roots. */
        const struct root *root = origin_only_root(pair[pair[1].origin->roots.count != 0].origin);
        return root && root->kind != ROOT_BUFFER
                   ? LLVMBuildICmp(unit->builder, predicate, pair[0].id, pair[1].id, "")
                   : LLVMBuildICmp(unit->builder, predicate, pair[0].root, pair[1].root, "");
    }
    align_pair(pointers, a, b, pair);
    if (origin_only_root(pair[0].origin))
        return LLVMBuildICmp(unit->builder, as_signed(predicate), pair[0].offset, pair[1].offset,
                             "");
    /* Two buffers may overlap. */
    LLVMValueRef first = build_address(unit, pair[0], unit->i8);
    return LLVMBuildICmp(unit->builder, predicate, first, build_address(unit, pair[1], unit->i8),
                         "");
}

/* Dividing bytes back into elements would hide a plain index from the optimizer. */
static void replace_divisions(struct unit *unit, LLVMValueRef subtraction, LLVMValueRef difference,
                              uint64_t size) {
    FOR_EACH_USE (use, subtraction) {
        LLVMValueRef user = LLVMGetUser(use);
        if (opcode_of(user) == LLVMSDiv && LLVMGetOperand(user, 1) == const_size(unit, size))
            LLVMReplaceAllUsesWith(user, difference);
    }
}

static bool leads_into_one_buffer(struct pointer pointer) {
    const struct root *root = origin_only_root(pointer.origin);
    return root && root->kind == ROOT_BUFFER;
}

/* The bytes from one root up to another. Kernel IR can only compare addresses, so this bisects. */
static LLVMValueRef build_gap(struct unit *unit, LLVMValueRef low, LLVMValueRef high) {
    LLVMValueRef gap = const_i64(unit, 0);
    for (uint64_t bit = UINT64_C(1) << (OFFSET_BITS - 2); bit; bit /= 2) {
        LLVMValueRef wider = add(unit, gap, const_size(unit, bit));
        LLVMValueRef fits =
            LLVMBuildICmp(unit->builder, LLVMIntULE, build_byte_offset(unit, low, wider), high, "");
        gap = choose(unit, fits, wider, gap);
    }
    return gap;
}

/* Only arguments that overlap are the same distance apart on every device. */
static LLVMValueRef subtract_across_buffers(struct translation *translation, struct pointer a,
                                            struct pointer b) {
    struct unit *unit = translation->unit;
    LLVMBuilderRef builder = unit->builder;
    a.count = recount(unit, a.count, a.origin->element, 1);
    b.count = recount(unit, b.count, b.origin->element, 1);
    LLVMValueRef is_above = LLVMBuildICmp(builder, LLVMIntUGE, a.root, b.root, "");
    struct pointer low = choose_pointer(unit, is_above, b, a);
    struct pointer high = choose_pointer(unit, is_above, a, b);
    LLVMValueRef gap = build_gap(unit, low.root, high.root);
    LLVMValueRef overlaps =
        LLVMBuildAnd(builder, LLVMBuildICmp(builder, LLVMIntULT, gap, low.count, ""),
                     LLVMBuildIsNotNull(builder, high.count, ""), "");
    build_requirement(translation, overlaps, SITE_FAILURE, DIFFERENT_ARRAYS);
    return add(unit, choose(unit, is_above, gap, LLVMBuildNeg(builder, gap, "")),
               LLVMBuildSub(builder, build_byte_count(unit, a), build_byte_count(unit, b), ""));
}

weft_status subtract_pointers(struct pointers *pointers, LLVMValueRef subtraction) {
    struct translation *translation = pointers->origins.translation;
    struct unit *unit = translation->unit;
    LLVMValueRef a = LLVMGetOperand(LLVMGetOperand(subtraction, 0), 0);
    LLVMValueRef b = LLVMGetOperand(LLVMGetOperand(subtraction, 1), 0);
    struct pointer pair[] = {pointer_of(pointers, a), pointer_of(pointers, b)};
    if (leads_into_one_buffer(pair[0]) && leads_into_one_buffer(pair[1]) &&
        pair[0].root != pair[1].root) {
        LLVMReplaceAllUsesWith(subtraction, subtract_across_buffers(translation, pair[0], pair[1]));
        return WEFT_OK;
    }
    align_pair(pointers, a, b, pair);
    LLVMValueRef same = LLVMBuildICmp(unit->builder, LLVMIntEQ, pair[0].id, pair[1].id, "");
    if (LLVMIsNull(same))
        return refuse(translation, "pass one array and an index into it",
                      "this subtracts pointers into different arrays");
    build_requirement(translation, same, SITE_FAILURE, DIFFERENT_ARRAYS);
    uint64_t size = origin_unit(pair[0].origin);
    LLVMValueRef difference = LLVMBuildSub(unit->builder, pair[0].offset, pair[1].offset, "");
    replace_divisions(unit, subtraction, difference, size);
    LLVMReplaceAllUsesWith(subtraction, recount(unit, difference, size, 1));
    return WEFT_OK;
}
