/* Loads whose lanes all fall within a few registers' worth of memory, and so are a permutation of
 * it. That is so for a small table, and often for an index that follows the id smoothly, as in
 * scaling an image or clamping at its edge. A test at run time falls back to a gather. */
#include "backend/cpu/gang/access.h"

enum {
    REGISTER_BYTES = 64,
    REGISTER_WORDS = 16,
    SMALL_TABLE_REGISTERS = 4,
    TABLE_REGISTERS = 16, /* 256 words: the last size at which this beats a gather */
};

struct window {
    LLVMValueRef registers[TABLE_REGISTERS];
    LLVMValueRef is_small; /* whether a table fits the first SMALL_TABLE_REGISTERS */
};

/* The word at each byte offset, from a number of registers that is a power of two. */
static LLVMValueRef permute(const struct gang *gang, const LLVMValueRef *registers, unsigned count,
                            LLVMValueRef offsets) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    if (count > 2) {
        LLVMValueRef bit = lane_sequence(gang, unit->i32, (int64_t)count / 2 * REGISTER_BYTES, 0);
        LLVMValueRef low = permute(gang, registers, count / 2, offsets);
        LLVMValueRef high = permute(gang, registers + count / 2, count / 2, offsets);
        return blend(gang, LLVMBuildIsNull(builder, LLVMBuildAnd(builder, offsets, bit, ""), ""),
                     low, high);
    }
    LLVMValueRef words = LLVMBuildLShr(builder, offsets, lane_sequence(gang, unit->i32, 2, 0), "");
    if (count == 1)
        return build_intrinsic(unit, "llvm.x86.avx512.permvar.si.512", NULL, 0,
                               (LLVMValueRef[]){registers[0], words});
    return build_intrinsic(unit, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0,
                           (LLVMValueRef[]){registers[0], words, registers[1]});
}

static LLVMValueRef look_up(const struct gang *gang, const struct access *access,
                            const struct window *window, unsigned count, LLVMValueRef offsets) {
    return element_in_word(gang, access, permute(gang, window->registers, count, offsets), offsets);
}

/* <16 x i32> (ptr table, i64 bytes, i64 first): a register's worth, with zeros past the table's
 * end. The table never changes, so this counts as pure, and LLVM moves calls out of every loop. */
static LLVMValueRef register_loader(const struct gang *gang) {
    static const char NAME[] = "load_table_register";
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, NAME);
    if (function)
        return function;
    LLVMTypeRef words = vector_type(gang, unit->i32),
                type = LLVMVectorType(unit->i8, REGISTER_BYTES);
    LLVMTypeRef parameters[] = {unit->pointer, unit->i64, unit->i64};
    function =
        begin_helper(unit, NAME, LLVMFunctionType(words, parameters, 3, false), EFFECTS_NONE);

    LLVMValueRef first = LLVMGetParam(function, 2);
    LLVMValueRef left = build_simple_intrinsic(unit, "llvm.usub.sat",
                                               (LLVMValueRef[]){LLVMGetParam(function, 1), first});
    left = build_simple_intrinsic(unit, "llvm.umin",
                                  (LLVMValueRef[]){left, const_i64(unit, REGISTER_BYTES)});
    LLVMValueRef mask =
        first_lanes(unit, REGISTER_BYTES, LLVMBuildTrunc(builder, left, unit->i8, ""));
    LLVMValueRef arguments[] = {build_byte_offset(unit, LLVMGetParam(function, 0), first),
                                const_i32(unit, 1), mask, LLVMConstNull(type)};
    LLVMValueRef loaded = build_intrinsic(unit, "llvm.masked.load",
                                          (LLVMTypeRef[]){type, unit->pointer}, 2, arguments);
    LLVMBuildRet(builder, LLVMBuildBitCast(builder, loaded, words, ""));
    return function;
}

/* The start of the buffer. The registers that nothing uses are dropped later. */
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
    LLVMValueRef loader = register_loader(gang);
    LLVMPositionBuilderBefore(builder,
                              LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(gang->function)));
    LLVMValueRef bytes = buffer_bytes(gang, base);
    table->is_small =
        LLVMBuildICmp(builder, LLVMIntULE, bytes,
                      const_i64(unit, (int64_t)SMALL_TABLE_REGISTERS * REGISTER_BYTES), "");
    for (int64_t r = 0; r < TABLE_REGISTERS; r++)
        table->registers[r] = build_call(
            unit, loader,
            (LLVMValueRef[]){scalar_of(gang, base), bytes, const_i64(unit, r * REGISTER_BYTES)});
    LLVMPositionBuilderAtEnd(builder, here);
    return table;
}

/* How many hold all that the access can reach, or 0 if that is too many. */
static unsigned registers_for_reach(const struct access *access) {
    for (unsigned count = 1; count <= TABLE_REGISTERS; count *= 2)
        if (access->plan->reach <= (uint64_t)count * REGISTER_BYTES)
            return count;
    return 0;
}

bool fits_windows(const struct gang *gang) {
    return gang->lanes == REGISTER_WORDS;
}

LLVMValueRef table_is_small(struct gang *gang, const struct access *access) {
    return table_of(gang, access)->is_small;
}

LLVMValueRef look_up_in_small_table(struct gang *gang, const struct access *access, int64_t shift) {
    return look_up(gang, access, table_of(gang, access), SMALL_TABLE_REGISTERS,
                   byte_offsets(gang, access, shift));
}

LLVMValueRef table_load(struct gang *gang, const struct access *access) {
    unsigned count = registers_for_reach(access);
    if (count)
        return look_up(gang, access, table_of(gang, access), count, byte_offsets(gang, access, 0));
    LLVMValueRef is_large = LLVMBuildNot(gang->builder, table_is_small(gang, access), "");
    struct shortcut shortcut = begin_shortcut(gang, is_large, false);
    return end_shortcut(gang, access, &shortcut, look_up_in_small_table(gang, access, 0));
}

LLVMValueRef window_load(const struct gang *gang, const struct access *access) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    const struct access_plan *plan = access->plan;
    bool is_short = plan->step && plan->step * access->size * REGISTER_WORDS <= REGISTER_BYTES;
    unsigned count = is_short ? 1 : 2;
    int64_t span = (int64_t)count * REGISTER_BYTES;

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
    struct window window;
    for (unsigned r = 0; r < count; r++) {
        LLVMValueRef load = LLVMBuildLoad2(
            builder, vector_type(gang, unit->i32),
            build_byte_offset(unit, address, const_i64(unit, (int64_t)r * REGISTER_BYTES)), "");
        LLVMSetAlignment(load, 1);
        window.registers[r] = tagged(gang, access, load);
    }
    return end_shortcut(gang, access, &shortcut, look_up(gang, access, &window, count, offsets));
}
