/* Fields of records that lie anywhere, as in `points[index]`. Each lane loads its whole record, and
 * shuffles sort the fields out. That costs little more than a gather of one field. */
#include "backend/cpu/gang/access.h"

static LLVMValueRef load_record(const struct gang *gang, const struct access *access,
                                LLVMValueRef offsets, unsigned lane, unsigned count) {
    struct unit *unit = gang->unit;
    LLVMValueRef offset =
        LLVMBuildExtractElement(gang->builder, offsets, const_i32(unit, lane), "");
    LLVMValueRef start = build_byte_offset(unit, scalar_of(gang, access->plan->address.base),
                                           LLVMBuildZExt(gang->builder, offset, unit->i64, ""));
    return contiguous_access(gang, access, start, LLVMConstAllOnes(LLVMVectorType(unit->i1, count)),
                             NULL);
}

void load_scattered_fields(const struct gang *gang, const struct access *access, int64_t first,
                           LLVMValueRef *fields, unsigned count) {
    struct unit *unit = gang->unit;
    LLVMValueRef offsets = byte_offsets(gang, access, first);
    /* Some lane of the gang has a record in the buffer, so one fits at its start. */
    offsets = blend(gang, access->mask, offsets, LLVMConstNull(LLVMTypeOf(offsets)));

    unsigned padded = 1U << (32 - __builtin_clz(count - 1));
    int sources[MAX_PART_LANES];
    for (unsigned f = 0; f < padded; f++)
        sources[f] = f < count ? (int)f : -1;
    LLVMValueRef records[MAX_PART_LANES];
    for (unsigned lane = 0; lane < gang->lanes; lane++)
        records[lane] = build_shuffle(unit, load_record(gang, access, offsets, lane, count), NULL,
                                      sources, padded);

    LLVMValueRef all = join_vectors(unit, records, gang->lanes);
    for (unsigned f = 0; f < count; f++) {
        for (unsigned lane = 0; lane < gang->lanes; lane++)
            sources[lane] = (int)(lane * padded + f);
        fields[f] = build_shuffle(unit, all, NULL, sources, gang->lanes);
    }
}
