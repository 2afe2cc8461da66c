/* Accesses by which each lane walks along a row of its own, as in a matrix times a vector.
 *
 * In place of a gather in each round, a square tile of the rows is read ahead and transposed, and
 * the rounds take its vectors in turn. Each round tests that its indices are the tile's next.
 * Stores fill a tile, which is written out when it is full, a lane falls out of step or the loop
 * ends. Elements smaller than a word are transposed as words. */
#include "backend/cpu/gang/access.h"

#include "base/numbers.h"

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

static LLVMValueRef element_at(struct unit *unit, LLVMTypeRef type, LLVMValueRef array,
                               LLVMValueRef index) {
    return LLVMBuildGEP2(unit->builder, type, array, &index, 1, "");
}

static LLVMValueRef load_numbered(struct unit *unit, LLVMTypeRef type, LLVMValueRef array,
                                  unsigned number) {
    return LLVMBuildLoad2(unit->builder, type,
                          element_at(unit, type, array, const_i32(unit, number)), "");
}

/* The parameters of a function that moves a tile. The last two have an entry for each lane. */
enum { TILE, STARTS, COUNTS };

static LLVMValueRef start_of_row(struct unit *unit, LLVMValueRef function, unsigned lane) {
    return load_numbered(unit, unit->pointer, LLVMGetParam(function, STARTS), lane);
}

static void read_rows(const struct gang *gang, const struct access *access, LLVMValueRef function) {
    struct unit *unit = gang->unit;
    LLVMTypeRef type = vector_type(gang, cell_type(gang, access));
    LLVMValueRef rows[MAX_PART_LANES];
    for (unsigned lane = 0; lane < gang->lanes; lane++) {
        LLVMValueRef row = start_of_row(unit, function, lane);
        rows[lane] = LLVMBuildLoad2(gang->builder, type, row, "");
        LLVMSetAlignment(rows[lane], 1);
        prefetch(unit, row);
    }
    transpose(unit, rows, gang->lanes);
    for (unsigned r = 0; r < gang->lanes; r++)
        LLVMBuildStore(gang->builder, rows[r],
                       element_at(unit, type, LLVMGetParam(function, TILE), const_i32(unit, r)));
}

static void write_rows(const struct gang *gang, const struct access *access,
                       LLVMValueRef function) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef rows[MAX_PART_LANES];
    for (unsigned r = 0; r < gang->lanes; r++) /* of which the last may never have been filled */
        rows[r] = LLVMBuildFreeze(builder,
                                  load_numbered(unit, vector_type(gang, cell_type(gang, access)),
                                                LLVMGetParam(function, TILE), r),
                                  "");
    transpose(unit, rows, gang->lanes);
    unsigned length = (unsigned)rounds_in_tile(gang, access);
    LLVMTypeRef type = LLVMVectorType(access->type, length);
    LLVMTypeRef counter = LLVMIntTypeInContext(unit->context, 8 * (unsigned)MIN(access->size, 4));
    for (unsigned lane = 0; lane < gang->lanes; lane++) {
        LLVMValueRef count = load_numbered(unit, unit->i32, LLVMGetParam(function, COUNTS), lane);
        LLVMValueRef row = start_of_row(unit, function, lane);
        LLVMValueRef arguments[] = {
            LLVMBuildBitCast(builder, rows[lane], type, ""), row, const_i32(unit, 1),
            first_lanes(unit, length, LLVMBuildTrunc(builder, count, counter, ""))};
        build_intrinsic(unit, "llvm.masked.store", (LLVMTypeRef[]){type, unit->pointer}, 2,
                        arguments);
        prefetch(unit, row);
    }
}

/* Calls the function that all the module's tiles of this shape share. A load has no counts. */
static void move_tile(const struct gang *gang, const struct access *access,
                      LLVMValueRef *arguments) {
    struct unit *unit = gang->unit;
    bool stores = access_writes(access->original);
    const char *name = arena_format(unit->arena, "%s_tile_%ux%d", stores ? "write" : "read",
                                    gang->lanes, (int)access->size);
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (!function) {
        LLVMTypeRef parameters[] = {unit->pointer, unit->pointer, unit->pointer};
        LLVMBasicBlockRef caller = LLVMGetInsertBlock(gang->builder);
        function = begin_helper(
            unit, name, LLVMFunctionType(unit->void_type, parameters, COUNTS + stores, false),
            EFFECTS_ANY);
        (stores ? write_rows : read_rows)(gang, access, function);
        LLVMBuildRetVoid(gang->builder);
        LLVMPositionBuilderAtEnd(gang->builder, caller);
    }
    build_call(unit, function, arguments);
}

static LLVMValueRef vector_for_round(const struct gang *gang, const struct access *access,
                                     LLVMValueRef tile, LLVMValueRef round) {
    round =
        LLVMBuildUDiv(gang->builder, round, const_i32(gang->unit, elements_in_cell(access)), "");
    return element_at(gang->unit, vector_type(gang, cell_type(gang, access)), tile, round);
}

static LLVMValueRef new_tile(const struct gang *gang, const struct access *access) {
    return build_variable(gang->unit,
                          LLVMArrayType2(vector_type(gang, cell_type(gang, access)), gang->lanes));
}

/* Counted from the start of the buffer or row, so not below 0 in a lane that is on. */
static LLVMValueRef element_numbers(const struct gang *gang, const struct access *access) {
    return sum_offsets(gang, &access->plan->address, access->part, gang->unit->i32, access->size);
}

/* One for all the lanes, or a vector. */
static LLVMValueRef base_of(const struct gang *gang, const struct access *access) {
    LLVMValueRef base = access->plan->address.base;
    return is_uniform(gang->divergence, base) ? scalar_of(gang, base)
                                              : vector_of(gang, base, access->part);
}

/* A helper takes a vector by its address. */
static LLVMValueRef in_memory(const struct gang *gang, LLVMValueRef vector) {
    LLVMValueRef variable = build_variable(gang->unit, LLVMTypeOf(vector));
    LLVMBuildStore(gang->builder, vector, variable);
    return variable;
}

/* ---- Loads ---- */

struct tile {
    LLVMValueRef vectors;
    LLVMValueRef next;     /* a variable: the number of the next round */
    LLVMValueRef expected; /* a variable: that round's indices */
};

/* The lanes in which a tile from these indices would pass the end of the buffer. */
static LLVMValueRef near_end_of_buffer(const struct gang *gang, const struct access *access,
                                       LLVMValueRef indices) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef bytes = buffer_bytes(gang, access->plan->address.base);
    LLVMValueRef count = LLVMBuildTrunc(
        builder, LLVMBuildUDiv(builder, bytes, const_i64(unit, access->size), ""), unit->i32, "");
    LLVMValueRef last_start =
        LLVMBuildSub(builder, count, const_i32(unit, rounds_in_tile(gang, access)), "");
    return LLVMBuildICmp(builder, LLVMIntSGT, indices, splat(gang, last_start), "");
}

/* The lanes that may not have a tile's worth of rounds left. */
static LLVMValueRef near_end_of_loop(const struct gang *gang, const struct access *access) {
    LLVMBuilderRef builder = gang->builder;
    const struct loop_counter *counter = &access->plan->counter;
    LLVMValueRef now = vector_of(gang, counter->phi, access->part);
    LLVMValueRef end = vector_of(gang, counter->end, access->part);
    int64_t least = rounds_in_tile(gang, access) - counter->includes_end;
    LLVMValueRef spare = LLVMBuildSub(builder, LLVMBuildSub(builder, end, now, ""),
                                      lane_sequence(gang, LLVMTypeOf(counter->phi), least, 0), "");
    LLVMValueRef signs = LLVMBuildOr(builder, LLVMBuildOr(builder, now, end, ""), spare, "");
    signs = LLVMBuildOr(builder, signs, LLVMBuildSub(builder, end, now, ""), "");
    return LLVMBuildICmp(builder, LLVMIntSLT, signs, LLVMConstNull(LLVMTypeOf(signs)), "");
}

/* Near the end, a gather fills just the tile's last round. */
static void fill_tile(const struct gang *gang, const struct access *access, const struct tile *tile,
                      struct indexed_address address, LLVMBasicBlockRef ready) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef is_near_end = access->plan->counter.phi
                                   ? near_end_of_loop(gang, access)
                                   : near_end_of_buffer(gang, access, address.index);
    LLVMBuildStore(
        builder,
        blend(gang, access->mask, address.index, lane_sequence(gang, unit->i32, INT32_MIN, 0)),
        tile->expected);
    LLVMBasicBlockRef gathered = append_block(unit, ""), transposed = append_block(unit, "");
    build_cold_branch(unit, any_in_part(gang, mask_and(gang, access->mask, is_near_end)), gathered,
                      transposed);

    LLVMPositionBuilderAtEnd(builder, gathered);
    LLVMValueRef last = const_i32(unit, rounds_in_tile(gang, access) - 1);
    LLVMTypeRef cell = cell_type(gang, access);
    LLVMValueRef cells = LLVMBuildShl(
        builder,
        LLVMBuildZExtOrBitCast(builder, scattered_access(gang, access, address),
                               vector_type(gang, cell), ""),
        lane_sequence(gang, cell, 8 * access->size * (elements_in_cell(access) - 1), 0), "");
    LLVMBuildStore(builder, cells, vector_for_round(gang, access, tile->vectors, last));
    LLVMBuildStore(builder, last, tile->next);
    LLVMBuildBr(builder, ready);

    LLVMPositionBuilderAtEnd(builder, transposed);
    LLVMValueRef starts = blend(gang, access->mask, address_at(gang, address, address.index),
                                splat(gang, tile->vectors)); /* which is safe to read */
    move_tile(gang, access, (LLVMValueRef[]){tile->vectors, in_memory(gang, starts)});
    LLVMBuildStore(builder, const_i32(unit, 0), tile->next);
    LLVMBuildBr(builder, ready);
}

LLVMValueRef tiled_load(const struct gang *gang, const struct access *access) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    struct indexed_address address = {base_of(gang, access), element_numbers(gang, access),
                                      access->size};
    LLVMTypeRef type = vector_type(gang, cell_type(gang, access)),
                indices = LLVMTypeOf(address.index);
    LLVMValueRef used_up = const_i32(unit, rounds_in_tile(gang, access));
    struct tile tile = {new_tile(gang, access), build_initialized_variable(unit, used_up),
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
        LLVMBuildLoad2(builder, type, vector_for_round(gang, access, tile.vectors, number), "");
    return element_in_word(
        gang, access, cells,
        splat(gang, LLVMBuildMul(builder, number, const_i32(unit, access->size), "")));
}

/* ---- Stores ---- */

struct filling_tile {
    struct access access; /* whose plan is gone */
    const struct loop *loop;
    LLVMValueRef base, vectors;
    /* Variables: the rounds in the tile, and for each lane its own and the element after them. */
    LLVMValueRef rounds, counts, ends;
};

static void write_out_if(const struct gang *gang, const struct filling_tile *tile,
                         LLVMValueRef condition) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMBasicBlockRef write = append_block(unit, "write"), rest = append_block(unit, "");
    build_cold_branch(unit, condition, write, rest);
    LLVMPositionBuilderAtEnd(builder, write);
    LLVMValueRef counts = load_variable(gang, tile->counts);
    LLVMValueRef starts = LLVMBuildSub(builder, load_variable(gang, tile->ends), counts, "");
    starts = element_at(unit, tile->access.type, tile->base, starts);
    move_tile(gang, &tile->access,
              (LLVMValueRef[]){tile->vectors, in_memory(gang, starts), in_memory(gang, counts)});
    LLVMBuildStore(builder, const_i32(unit, 0), tile->rounds);
    LLVMBuildStore(builder, LLVMConstNull(LLVMTypeOf(counts)), tile->counts);
    LLVMBuildBr(builder, rest);
    LLVMPositionBuilderAtEnd(builder, rest);
}

static void put_in_tile(const struct gang *gang, const struct access *access, LLVMValueRef tile,
                        LLVMValueRef round) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMTypeRef type = vector_type(gang, cell_type(gang, access));
    LLVMValueRef place = vector_for_round(gang, access, tile, round);
    LLVMValueRef cells =
        LLVMBuildZExtOrBitCast(builder, LLVMBuildFreeze(builder, access->stored, ""), type, "");
    if (elements_in_cell(access) > 1) {
        LLVMValueRef bits = LLVMBuildAnd(
            builder, LLVMBuildMul(builder, round, const_i32(unit, 8 * access->size), ""),
            const_i32(unit, 31), "");
        LLVMValueRef joined = LLVMBuildOr(builder, LLVMBuildLoad2(builder, type, place, ""),
                                          LLVMBuildShl(builder, cells, splat(gang, bits), ""), "");
        cells = LLVMBuildSelect(builder, LLVMBuildIsNull(builder, bits, ""), cells, joined, "");
    }
    LLVMBuildStore(builder, cells, place);
}

/* Whether a lane that is on has missed a round of the tile, or gone elsewhere. */
static LLVMValueRef is_out_of_step(const struct gang *gang, const struct filling_tile *tile,
                                   LLVMValueRef numbers) {
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef rounds = load_variable(gang, tile->rounds);
    LLVMValueRef strays = LLVMBuildOr(
        builder,
        LLVMBuildICmp(builder, LLVMIntNE, load_variable(gang, tile->counts), splat(gang, rounds),
                      ""),
        LLVMBuildICmp(builder, LLVMIntNE, load_variable(gang, tile->ends), numbers, ""), "");
    return LLVMBuildAnd(builder, LLVMBuildIsNotNull(builder, rounds, ""),
                        any_in_part(gang, mask_and(gang, tile->access.mask, strays)), "");
}

LLVMValueRef tiled_store(struct gang *gang, const struct access *access) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef zeros = lane_sequence(gang, unit->i32, 0, 0);
    const struct block *block = cfg_block_of(gang->divergence->cfg, access->original);
    struct filling_tile tile = {*access,
                                block->loop,
                                base_of(gang, access),
                                new_tile(gang, access),
                                build_initialized_variable(unit, const_i32(unit, 0)),
                                build_initialized_variable(unit, zeros),
                                build_initialized_variable(unit, zeros)};
    LIST_PUSH(unit->arena, gang->filling_tiles, arena_copy(unit->arena, &tile, sizeof tile));

    LLVMValueRef numbers = element_numbers(gang, access);
    write_out_if(gang, &tile, is_out_of_step(gang, &tile, numbers));
    LLVMValueRef round = load_variable(gang, tile.rounds);
    put_in_tile(gang, access, tile.vectors, round);
    LLVMValueRef on = LLVMBuildZExt(builder, access->mask, LLVMTypeOf(zeros), "");
    LLVMBuildStore(builder, LLVMBuildAdd(builder, load_variable(gang, tile.counts), on, ""),
                   tile.counts);
    LLVMValueRef ends = LLVMBuildAdd(builder, numbers, on, "");
    LLVMBuildStore(builder, blend(gang, access->mask, ends, load_variable(gang, tile.ends)),
                   tile.ends);
    round = LLVMBuildAdd(builder, round, const_i32(unit, 1), "");
    LLVMBuildStore(builder, round, tile.rounds);
    write_out_if(gang, &tile,
                 LLVMBuildICmp(builder, LLVMIntEQ, round,
                               const_i32(unit, rounds_in_tile(gang, access)), ""));
    return NULL;
}

void write_tiles_of_ended_loops(const struct gang *gang, const struct block *block) {
    for (size_t t = 0; t < gang->filling_tiles.count; t++) {
        const struct filling_tile *tile = gang->filling_tiles.items[t];
        /* A loop's exit blocks are reached from nowhere else. */
        if (!loop_contains(tile->loop, block) &&
            loop_contains(tile->loop, block->predecessors.items[0]))
            write_out_if(gang, tile,
                         LLVMBuildIsNotNull(gang->builder, load_variable(gang, tile->rounds), ""));
    }
}
