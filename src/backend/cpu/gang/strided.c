/* Accesses whose lanes lie a few elements apart, as the fields of an array of structs do. Each lane
 * has a record of `step` elements. The records move as whole vectors, and shuffles sort the fields
 * out. */
#include "backend/cpu/gang/access.h"

#include "base/numbers.h"

#include <stdlib.h>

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
    LLVMValueRef all = join_vectors(gang->unit, present, padded);
    contiguous_access(gang, records->access, records->start, mask_of_places(records, fields),
                      build_shuffle(gang->unit, all, NULL, sources, count));
}

void move_strided_fields(const struct gang *gang, const struct access *access,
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
    move_strided_fields(gang, access, first_lane, &field, 1);
    return field;
}
