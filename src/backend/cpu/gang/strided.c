/* Accesses whose lanes lie a few elements apart, as the fields of an array of structs do. Each lane
 * has a record of `step` elements. The accesses in a block to one record's fields form a bundle,
 * which moves the records as whole vectors and sorts the fields out by shuffles. */
#include "backend/cpu/gang/access.h"
#include "base/numbers.h"
#include "ir/builtins.h"
#include "passes/aliasing.h"

#include <stdlib.h>

enum { FARTHEST_MEMBER = 200 }; /* in instructions, which keeps the search linear */

/* ---- Moving records ---- */

struct records {
    const struct gang *gang;
    const struct access *access;
    int64_t step;
    unsigned fields; /* from the first that is used to the last */
    LLVMValueRef start;
};

static unsigned record_length(const struct records *records) {
    return (unsigned)llabs(records->step);
}

static unsigned lane_of_record(const struct records *records, unsigned record) {
    return records->step > 0 ? record : records->gang->lanes - 1 - record;
}

/* Which places in memory belong to lanes that are on, and to fields in `used` if that is given. */
static LLVMValueRef mask_of_places(const struct records *records, const LLVMValueRef *used) {
    const struct gang *gang = records->gang;
    unsigned length = record_length(records), count = gang->lanes * length;
    int *sources = ARENA_NEW(gang->unit->arena, int, count);
    for (unsigned place = 0; place < count; place++) {
        unsigned field = place % length;
        bool is_used = field < records->fields && (!used || used[field]);
        sources[place] = (int)(is_used ? lane_of_record(records, place / length) : gang->lanes);
    }
    LLVMValueRef mask = records->access->mask;
    return build_shuffle(gang->unit, mask, LLVMConstNull(LLVMTypeOf(mask)), sources, count);
}

static LLVMValueRef load_elements(const struct records *records, unsigned first, unsigned count) {
    struct unit *unit = records->gang->unit;
    LLVMValueRef start =
        build_byte_offset(unit, records->start, const_i64(unit, first * records->access->size));
    return contiguous_access(records->gang, records->access, start,
                             LLVMConstAllOnes(LLVMVectorType(unit->i1, count)), NULL);
}

/* What lies between two lanes that are on is inside the buffer, and harmless to read. Masked loads
 * do not set the prefetcher going, so two plain ones that overlap are better. */
static void load_fields(const struct records *records, LLVMValueRef *fields) {
    const struct gang *gang = records->gang;
    unsigned length = record_length(records);
    unsigned count = (gang->lanes - 1) * length + records->fields, piece = gang->lanes * length;
    LLVMValueRef head, tail = NULL;
    if (mask_is_full(records->access->mask)) {
        unsigned in_register = gang->target->register_bytes / (unsigned)records->access->size;
        piece = count <= in_register ? 1U << (31 - __builtin_clz(count))
                                     : (unsigned)round_up((count + 1) / 2, in_register);
        head = load_elements(records, 0, piece);
        tail = load_elements(records, count - piece, piece);
    } else {
        head = contiguous_access(gang, records->access, records->start,
                                 mask_of_places(records, NULL), NULL);
    }
    for (unsigned field = 0; field < records->fields; field++) {
        int sources[MAX_PART_LANES];
        for (unsigned record = 0; record < gang->lanes; record++) {
            unsigned place = record * length + field;
            sources[lane_of_record(records, record)] =
                (int)(place < piece ? place : place + 2 * piece - count);
        }
        fields[field] = build_shuffle(gang->unit, head, tail, sources, gang->lanes);
    }
}

/* The `count` vectors end to end, where that is a power of two and any but the first may be null.
 */
static LLVMValueRef concatenate(struct unit *unit, const LLVMValueRef *vectors, unsigned count) {
    if (count == 1 || !vectors[0])
        return vectors[0];
    LLVMValueRef first = concatenate(unit, vectors, count / 2);
    unsigned length = 2 * LLVMGetVectorSize(LLVMTypeOf(first));
    int *sources = ARENA_NEW(unit->arena, int, length);
    for (unsigned i = 0; i < length; i++)
        sources[i] = (int)i;
    return build_shuffle(unit, first, concatenate(unit, vectors + count / 2, count / 2), sources,
                         length);
}

static void store_fields(const struct records *records, const LLVMValueRef *fields) {
    const struct gang *gang = records->gang;
    LLVMValueRef present[LONGEST_STEP] = {0};
    unsigned rank[LONGEST_STEP] = {0}, present_count = 0, padded = 1;
    for (unsigned field = 0; field < records->fields; field++) {
        rank[field] = present_count;
        if (fields[field])
            present[present_count++] = fields[field];
    }
    while (padded < present_count)
        padded *= 2;
    unsigned length = record_length(records), count = gang->lanes * length;
    int *sources = ARENA_NEW(gang->unit->arena, int, count);
    for (unsigned place = 0; place < count; place++) {
        unsigned field = place % length, lane = lane_of_record(records, place / length);
        bool is_stored = field < records->fields && fields[field];
        sources[place] = is_stored ? (int)(rank[field] * gang->lanes + lane) : -1;
    }
    LLVMValueRef all = concatenate(gang->unit, present, padded);
    contiguous_access(gang, records->access, records->start, mask_of_places(records, fields),
                      build_shuffle(gang->unit, all, NULL, sources, count));
}

/* Loads all the fields, or stores those that are not null. */
static void move_fields(const struct gang *gang, const struct access *access,
                        LLVMValueRef first_lane, LLVMValueRef *fields, unsigned count) {
    int64_t step = access->plan->step, lowest = step < 0 ? step * (gang->lanes - 1) : 0;
    struct records records = {
        gang, access, step, count,
        build_byte_offset(gang->unit, first_lane, const_i64(gang->unit, lowest * access->size))};
    if (access->stored)
        store_fields(&records, fields);
    else
        load_fields(&records, fields);
}

LLVMValueRef regular_access(const struct gang *gang, const struct access *access,
                            LLVMValueRef first_lane) {
    if (access->plan->step == 1)
        return contiguous_access(gang, access, first_lane, access->mask, access->stored);
    LLVMValueRef field = access->stored;
    move_fields(gang, access, first_lane, &field, 1);
    return field;
}

/* ---- Bundles ---- */

struct bundle {
    LLVMValueRef anchor; /* at which it is done: the first load, or the last store */
    /* By distance in elements from the first member, which is at LONGEST_STEP. */
    LLVMValueRef members[2 * LONGEST_STEP];
    int low, high, anchor_place;
};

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

/* Where the access would be among a bundle's members, or 0 if it has nothing to do with them. */
static int place_beside(struct unit *unit, LLVMValueRef first, const struct access_plan *plan,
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

/* Later loads move up to the first and earlier stores down to the last, but never past a check, or
 * past an access that might be to the same place. */
static struct bundle *gather_bundle(struct gang *gang, LLVMValueRef first,
                                    const struct access_plan *plan) {
    struct unit *unit = gang->unit;
    struct bundle *bundle = ARENA_NEW(unit->arena, struct bundle, 1);
    bundle->low = bundle->high = bundle->anchor_place = LONGEST_STEP;
    bundle->anchor = bundle->members[LONGEST_STEP] = first;
    bool stores = access_writes(first), is_overwritten[2 * LONGEST_STEP] = {0};
    LLVMValueRef next = LLVMGetNextInstruction(first);
    for (int n = 0; next && n < FARTHEST_MEMBER; n++, next = LLVMGetNextInstruction(next)) {
        if (builtin_called(next) != NOT_A_BUILTIN)
            break;
        if (!accessed_pointer(next) || regions_differ(unit, first, next))
            continue;
        int place = place_beside(unit, first, plan, next);
        if (stores ? !place || bundle->members[place] : !place && access_writes(next))
            break;
        int low = MIN(bundle->low, place), high = MAX(bundle->high, place);
        bool joins = place && access_writes(next) == stores && high - low < plan->step &&
                     !bundle->members[place] && !is_overwritten[place] &&
                     !map_get(&gang->bundles, next);
        is_overwritten[place] |= access_writes(next);
        if (!joins)
            continue;
        bundle->members[place] = next;
        bundle->low = low;
        bundle->high = high;
        map_put(unit->arena, &gang->bundles, next, bundle);
        if (stores) {
            bundle->anchor = next;
            bundle->anchor_place = place;
        }
    }
    return bundle;
}

static void move_part(struct gang *gang, const struct bundle *bundle, const struct access *access) {
    LLVMValueRef fields[LONGEST_STEP] = {0};
    const LLVMValueRef *members = bundle->members + bundle->low;
    unsigned count = (unsigned)(bundle->high - bundle->low) + 1;
    for (unsigned f = 0; access->stored && f < count; f++)
        if (members[f])
            fields[f] = LLVMBuildBitCast(
                gang->builder, vector_of(gang, LLVMGetOperand(members[f], 0), access->part),
                LLVMTypeOf(access->stored), "");
    LLVMValueRef back = const_i64(gang->unit, (bundle->low - bundle->anchor_place) * access->size);
    move_fields(gang, access, build_byte_offset(gang->unit, first_lane_address(gang, access), back),
                fields, count);
    for (unsigned f = 0; !access->stored && f < count; f++) {
        if (!members[f])
            continue;
        struct gang_value *value =
            access->part ? map_get(&gang->values, members[f]) : define_value(gang, members[f]);
        value->vectors.part[access->part] = LLVMBuildBitCast(
            gang->builder, fields[f], vector_type(gang, LLVMTypeOf(members[f])), "");
    }
}

void emit_strided(struct gang *gang, LLVMValueRef load_or_store, const struct access_plan *plan) {
    const struct bundle *bundle = map_get(&gang->bundles, load_or_store);
    if (!bundle)
        bundle = gather_bundle(gang, load_or_store, plan);
    if (bundle->anchor != load_or_store)
        return;
    FOR_EACH_PART (part, gang) {
        struct access access = access_for_part(gang, load_or_store, plan, part);
        move_part(gang, bundle, &access);
    }
}
