/* Loads by which each lane walks along a row of its own, as in a matrix times a vector. In place of
 * a gather in each round, a square tile of the rows is read ahead and transposed, and the rounds
 * take its vectors in turn. Each round tests that its indices are the tile's next, so nothing here
 * relies on the loop's shape. Elements smaller than a word are transposed as words. */
#include "backend/cpu/gang/access.h"

enum { PREFETCH_BYTES = 192 };

static void prefetch(struct unit *unit, LLVMValueRef row) {
    LLVMValueRef arguments[] = {build_byte_offset(unit, row, const_i64(unit, PREFETCH_BYTES)),
                                const_i32(unit, 0), const_i32(unit, 3), const_i32(unit, 1)};
    build_simple_intrinsic(unit, "llvm.prefetch", arguments);
}

/* As many perfect shuffles as a lane's number has bits. */
static void transpose(struct unit *unit, LLVMValueRef *rows, unsigned count) {
    for (unsigned round = 1; round < count; round *= 2) {
        LLVMValueRef zipped[MAX_PART_LANES];
        for (unsigned r = 0; r < count; r++) {
            int sources[MAX_PART_LANES];
            for (unsigned i = 0; i < count; i++)
                sources[i] = (int)(r % 2 * count / 2 + i / 2 + i % 2 * count);
            zipped[r] = build_shuffle(unit, rows[r / 2], rows[(r + count) / 2], sources, count);
        }
        for (unsigned r = 0; r < count; r++)
            rows[r] = zipped[r];
    }
}

static LLVMTypeRef cell_type(const struct gang *gang, const struct access *access) {
    return access->size == sizeof(int64_t) ? gang->unit->i64 : gang->unit->i32;
}

static int64_t elements_in_cell(const struct access *access) {
    return access->size < 4 ? 4 / access->size : 1;
}

static int64_t rounds_in_tile(const struct gang *gang, const struct access *access) {
    return gang->lanes * elements_in_cell(access);
}

/* void (ptr tile, ptr base, ptr indices), which all the module's tiles of this shape share. */
static LLVMValueRef fill_function(const struct gang *gang, const struct access *access) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    const char *name = arena_format(unit->arena, "fill_tile_%ux%d", gang->lanes, (int)access->size);
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (function)
        return function;
    LLVMTypeRef parameters[] = {unit->pointer, unit->pointer, unit->pointer};
    function = LLVMAddFunction(unit->module, name,
                               LLVMFunctionType(unit->void_type, parameters, 3, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_function_attribute(function, "nounwind");
    add_function_attribute(function, "noinline");
    LLVMBasicBlockRef caller = LLVMGetInsertBlock(builder);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(unit->context, function, ""));

    LLVMTypeRef element = access->type, type = vector_type(gang, cell_type(gang, access));
    LLVMValueRef rows[MAX_PART_LANES];
    for (unsigned lane = 0; lane < gang->lanes; lane++) {
        LLVMValueRef index = LLVMBuildLoad2(
            builder, unit->i32,
            build_byte_offset(unit, LLVMGetParam(function, 2), const_i64(unit, 4 * (int64_t)lane)),
            "");
        LLVMValueRef row =
            LLVMBuildGEP2(builder, element, LLVMGetParam(function, 1), &index, 1, "");
        rows[lane] = LLVMBuildLoad2(builder, type, row, "");
        LLVMSetAlignment(rows[lane], 1);
        prefetch(unit, row);
    }
    transpose(unit, rows, gang->lanes);
    for (unsigned r = 0; r < gang->lanes; r++) {
        LLVMValueRef place = const_i32(unit, r);
        LLVMBuildStore(builder, rows[r],
                       LLVMBuildGEP2(builder, type, LLVMGetParam(function, 0), &place, 1, ""));
    }
    LLVMBuildRetVoid(builder);
    LLVMPositionBuilderAtEnd(builder, caller);
    return function;
}

struct tile {
    LLVMValueRef vectors;
    LLVMValueRef next;     /* a variable: the number of the next round */
    LLVMValueRef expected; /* a variable: that round's indices */
};

static LLVMValueRef vector_in_tile(const struct gang *gang, const struct access *access,
                                   const struct tile *tile, LLVMValueRef number) {
    number =
        LLVMBuildUDiv(gang->builder, number, const_i32(gang->unit, elements_in_cell(access)), "");
    return LLVMBuildGEP2(gang->builder, vector_type(gang, cell_type(gang, access)), tile->vectors,
                         &number, 1, "");
}

/* Whether a row from any of these indices would reach past the end of the buffer. */
static LLVMValueRef is_near_end(const struct gang *gang, const struct access *access,
                                LLVMValueRef indices) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef bytes = buffer_bytes(gang, access->plan->address.base);
    LLVMValueRef count = LLVMBuildTrunc(
        builder, LLVMBuildUDiv(builder, bytes, const_i64(unit, access->size), ""), unit->i32, "");
    LLVMValueRef last_start =
        LLVMBuildSub(builder, count, const_i32(unit, rounds_in_tile(gang, access)), "");
    return any_in_part(gang,
                       LLVMBuildICmp(builder, LLVMIntSGT, indices, splat(gang, last_start), ""));
}

/* Near the end of the buffer, a gather fills just the tile's last round. */
static void fill_tile(const struct gang *gang, const struct access *access, const struct tile *tile,
                      struct indexed_address address, LLVMBasicBlockRef ready) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMTypeRef type = LLVMTypeOf(address.index);
    LLVMValueRef starts = blend(gang, access->mask, address.index, LLVMConstNull(type));
    LLVMBuildStore(
        builder,
        blend(gang, access->mask, address.index, lane_sequence(gang, unit->i32, INT32_MIN, 0)),
        tile->expected);
    LLVMBasicBlockRef gathered = append_block(unit, ""), transposed = append_block(unit, "");
    build_cold_branch(unit, is_near_end(gang, access, starts), gathered, transposed);

    LLVMPositionBuilderAtEnd(builder, gathered);
    LLVMValueRef last = const_i32(unit, rounds_in_tile(gang, access) - 1);
    LLVMTypeRef cell = cell_type(gang, access);
    LLVMValueRef cells = LLVMBuildShl(
        builder,
        LLVMBuildZExtOrBitCast(builder, scattered_access(gang, access, address),
                               vector_type(gang, cell), ""),
        lane_sequence(gang, cell, 8 * access->size * (elements_in_cell(access) - 1), 0), "");
    LLVMBuildStore(builder, cells, vector_in_tile(gang, access, tile, last));
    LLVMBuildStore(builder, last, tile->next);
    LLVMBuildBr(builder, ready);

    LLVMPositionBuilderAtEnd(builder, transposed);
    LLVMValueRef indices = build_variable(unit, type);
    LLVMBuildStore(builder, starts, indices);
    build_call(unit, fill_function(gang, access),
               (LLVMValueRef[]){tile->vectors, address.base, indices});
    LLVMBuildStore(builder, const_i32(unit, 0), tile->next);
    LLVMBuildBr(builder, ready);
}

LLVMValueRef tiled_load(const struct gang *gang, const struct access *access) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    /* Counted from the buffer's start, so not below 0 in a lane that is on. */
    struct indexed_address address = {
        scalar_of(gang, access->plan->address.base),
        sum_offsets(gang, &access->plan->address, access->part, unit->i32, access->size),
        access->size};
    LLVMTypeRef type = vector_type(gang, cell_type(gang, access)),
                indices = LLVMTypeOf(address.index);
    LLVMValueRef used_up = const_i32(unit, rounds_in_tile(gang, access));
    struct tile tile = {build_variable(unit, LLVMArrayType2(type, gang->lanes)),
                        build_initialized_variable(unit, used_up),
                        build_initialized_variable(unit, LLVMConstNull(indices))};

    LLVMValueRef strays = LLVMBuildICmp(builder, LLVMIntNE, address.index,
                                        LLVMBuildLoad2(builder, indices, tile.expected, ""), "");
    LLVMValueRef is_stale =
        LLVMBuildOr(builder, any_in_part(gang, mask_and(gang, access->mask, strays)),
                    LLVMBuildICmp(builder, LLVMIntEQ,
                                  LLVMBuildLoad2(builder, unit->i32, tile.next, ""), used_up, ""),
                    "");
    LLVMBasicBlockRef stale = append_block(unit, "fill"), ready = append_block(unit, "");
    build_cold_branch(unit, is_stale, stale, ready);
    LLVMPositionBuilderAtEnd(builder, stale);
    fill_tile(gang, access, &tile, address, ready);

    LLVMPositionBuilderAtEnd(builder, ready);
    LLVMValueRef number = LLVMBuildLoad2(builder, unit->i32, tile.next, "");
    LLVMBuildStore(builder, LLVMBuildAdd(builder, number, const_i32(unit, 1), ""), tile.next);
    LLVMBuildStore(builder,
                   LLVMBuildAdd(builder, LLVMBuildLoad2(builder, indices, tile.expected, ""),
                                lane_sequence(gang, unit->i32, 1, 0), ""),
                   tile.expected);
    LLVMValueRef cells =
        LLVMBuildLoad2(builder, type, vector_in_tile(gang, access, &tile, number), "");
    return element_in_word(
        gang, access, cells,
        splat(gang, LLVMBuildMul(builder, number, const_i32(unit, access->size), "")));
}
