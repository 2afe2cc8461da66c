/* Loads whose lanes all fall within a few registers' worth of memory, and so are a permutation of
 * it. That is so for a small table, and often for an index that follows the id smoothly, as in
 * scaling an image or clamping at its edge. A test at run time falls back to a gather. */
#include "backend/cpu/gang/access.h"

enum { REGISTER_BYTES = 64, REGISTER_WORDS = 16, TABLE_REGISTERS = 4 };

struct window {
    LLVMValueRef registers[TABLE_REGISTERS];
    unsigned count;
    LLVMValueRef holds_all; /* of a table */
};

static LLVMValueRef permute(struct unit *unit, const LLVMValueRef *registers, unsigned count,
                            LLVMValueRef words) {
    if (count == 1)
        return build_intrinsic(unit, "llvm.x86.avx512.permvar.si.512", NULL, 0,
                               (LLVMValueRef[]){registers[0], words});
    return build_intrinsic(unit, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0,
                           (LLVMValueRef[]){registers[0], words, registers[1]});
}

static LLVMValueRef look_up(const struct gang *gang, const struct access *access,
                            const struct window *window, LLVMValueRef offsets) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef words = LLVMBuildLShr(builder, offsets, lane_sequence(gang, unit->i32, 2, 0), "");
    LLVMValueRef found = permute(unit, window->registers, window->count, words);
    if (window->count > 2) {
        LLVMValueRef is_high =
            LLVMBuildICmp(builder, LLVMIntUGE, offsets,
                          lane_sequence(gang, unit->i32, INT64_C(2) * REGISTER_BYTES, 0), "");
        found = blend(gang, is_high, permute(unit, window->registers + 2, 2, words), found);
    }
    return element_in_word(gang, access, found, offsets);
}

/* It is read once, where the gang starts, and as zeros if it is too large. */
static const struct window *table_of(struct gang *gang, const struct access *access) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef base = access->plan->address.base;
    struct window *table = map_get(&gang->tables, base);
    if (table)
        return table;
    table = ARENA_NEW(unit->arena, struct window, 1);
    map_put(unit->arena, &gang->tables, base, table);
    LLVMBasicBlockRef here = LLVMGetInsertBlock(builder);
    LLVMPositionBuilderBefore(builder,
                              LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(gang->function)));
    LLVMValueRef bytes = buffer_bytes(gang, base);
    int64_t known, most = (int64_t)TABLE_REGISTERS * REGISTER_BYTES;
    table->count = is_constant_int(bytes, &known) && known <= most / 2 ? 2 : TABLE_REGISTERS;
    table->holds_all = LLVMBuildICmp(builder, LLVMIntULE, bytes, const_i64(unit, most), "");
    bytes = LLVMBuildSelect(builder, table->holds_all, bytes, const_i64(unit, 0), "");
    for (unsigned r = 0; r < table->count; r++) {
        LLVMValueRef first = const_i64(unit, (int64_t)r * REGISTER_BYTES);
        LLVMTypeRef type = LLVMVectorType(unit->i8, REGISTER_BYTES);
        LLVMValueRef mask =
            build_intrinsic(unit, "llvm.get.active.lane.mask",
                            (LLVMTypeRef[]){LLVMVectorType(unit->i1, REGISTER_BYTES), unit->i16}, 2,
                            (LLVMValueRef[]){LLVMBuildTrunc(builder, first, unit->i16, ""),
                                             LLVMBuildTrunc(builder, bytes, unit->i16, "")});
        LLVMValueRef loaded =
            masked_access(gang, access, "llvm.masked.load", type,
                          build_byte_offset(unit, scalar_of(gang, base), first), mask, NULL);
        table->registers[r] = LLVMBuildBitCast(builder, loaded, vector_type(gang, unit->i32), "");
    }
    LLVMPositionBuilderAtEnd(builder, here);
    return table;
}

bool fits_windows(const struct gang *gang) {
    return gang->lanes == REGISTER_WORDS;
}

LLVMValueRef table_is_in_registers(struct gang *gang, const struct access *access) {
    return table_of(gang, access)->holds_all;
}

LLVMValueRef look_up_in_table(struct gang *gang, const struct access *access, int64_t shift) {
    return look_up(gang, access, table_of(gang, access), byte_offsets(gang, access, shift));
}

LLVMValueRef table_load(struct gang *gang, const struct access *access) {
    LLVMValueRef is_large = LLVMBuildNot(gang->builder, table_is_in_registers(gang, access), "");
    struct shortcut shortcut = begin_shortcut(gang, is_large, false);
    return end_shortcut(gang, access, &shortcut, look_up_in_table(gang, access, 0));
}

LLVMValueRef window_load(const struct gang *gang, const struct access *access) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    const struct access_plan *plan = access->plan;
    bool is_short = plan->step && plan->step * access->size * REGISTER_WORDS <= REGISTER_BYTES;
    struct window window = {.count = is_short ? 1 : 2};
    int64_t span = (int64_t)window.count * REGISTER_BYTES;

    LLVMValueRef offsets = byte_offsets(gang, access, 0);
    LLVMValueRef start = LLVMBuildExtractElement(builder, offsets, const_i32(unit, 0), "");
    offsets = LLVMBuildSub(builder, offsets, splat(gang, start), "");
    start = LLVMBuildZExt(builder, start, unit->i64, "");
    LLVMValueRef strays =
        LLVMBuildICmp(builder, LLVMIntUGE, offsets, lane_sequence(gang, unit->i32, span, 0), "");
    LLVMValueRef passes_end =
        LLVMBuildICmp(builder, LLVMIntUGT, LLVMBuildAdd(builder, start, const_i64(unit, span), ""),
                      buffer_bytes(gang, plan->address.base), "");
    struct shortcut shortcut =
        begin_shortcut(gang,
                       LLVMBuildOr(builder, passes_end,
                                   any_in_part(gang, mask_and(gang, access->mask, strays)), ""),
                       true);

    LLVMValueRef address = build_byte_offset(unit, scalar_of(gang, plan->address.base), start);
    for (unsigned r = 0; r < window.count; r++) {
        LLVMValueRef load = LLVMBuildLoad2(
            builder, vector_type(gang, unit->i32),
            build_byte_offset(unit, address, const_i64(unit, (int64_t)r * REGISTER_BYTES)), "");
        LLVMSetAlignment(load, 1);
        window.registers[r] = tagged(gang, access, load);
    }
    return end_shortcut(gang, access, &shortcut, look_up(gang, access, &window, offsets));
}
