/* The function that takes a batch through the stages. */
#include "backend/cpu/refill/refill.h"

#include "backend/cpu/refill/stages.h"
#include "base/log.h"
#include "ir/loops.h"
#include "ir/remarks.h"

enum {
    /* What a round costs beside its turns, in vector instructions. */
    ROUND_COST = 32,
    COLUMN_COST = 5,
    MOST_GROWTH = 3, /* of the turns, from one round to the next */
};

struct batch_writer {
    struct unit *unit;
    LLVMBuilderRef builder;
    const struct loop_cut *cut;
    const struct cpu_target *target;
    struct gang_form form;
    LLVMValueRef function, memory;
};

static LLVMValueRef parameter(const struct batch_writer *writer, unsigned which) {
    return item_parameter(writer->cut->item, writer->function, which);
}

static LLVMValueRef field(const struct batch_writer *writer, size_t offset) {
    return build_byte_offset(writer->unit, writer->memory,
                             const_i64(writer->unit, (int64_t)offset));
}

#define FIELD(writer, name) field(writer, offsetof(struct batch_header, name))

static LLVMValueRef load_number(const struct batch_writer *writer, LLVMValueRef address) {
    return LLVMBuildLoad2(writer->builder, writer->unit->i32, address, "");
}

static LLVMValueRef load_place(const struct batch_writer *writer, uint32_t column,
                               LLVMValueRef entry) {
    return load_number(
        writer, build_column_entry(writer->unit, writer->memory, column, writer->unit->i32, entry));
}

static LLVMValueRef vectorize_stage(const struct batch_writer *writer,
                                    LLVMValueRef (*make)(struct unit *, const struct loop_cut *),
                                    struct gang_form form) {
    struct unit *unit = writer->unit;
    LLVMBasicBlockRef current = LLVMGetInsertBlock(writer->builder);
    struct item stage = *writer->cut->item;
    stage.function = make(unit, writer->cut);
    const struct divergence *divergence =
        analyze_divergence(unit, stage.function, item_parameter(&stage, stage.function, ITEM_LANE));
    LLVMValueRef gang = vectorize_item(unit, &stage, divergence, writer->target, form);
    LLVMDeleteFunction(stage.function);
    LLVMPositionBuilderAtEnd(writer->builder, current);
    return gang;
}

/* Runs the stage's gangs over `count` items of the batch, or of the queue for a round. */
static void run_stage(const struct batch_writer *writer,
                      LLVMValueRef (*make)(struct unit *, const struct loop_cut *),
                      LLVMValueRef count) {
    struct unit *unit = writer->unit;
    LLVMBuilderRef builder = writer->builder;
    const struct item *item = writer->cut->item;
    bool is_round = make == make_round_stage;
    struct gang_form form = {
        .lanes = writer->form.lanes, .parts = is_round ? writer->form.parts : 1, .masked = true};
    LLVMValueRef gang = vectorize_stage(writer, make, form);

    LLVMValueRef *arguments = ARENA_NEW(unit->arena, LLVMValueRef, LLVMCountParams(gang));
    LLVMGetParams(writer->function, arguments);
    LLVMValueRef *extra = arguments + item->slot_count,
                 *index = extra + ITEM_INDEX + item->lane_axis;
    struct counted_loop loop =
        begin_counted_loop(unit, const_i32(unit, 0), count, gang_width(form));
    extra[ITEM_RESUME] = loop.counter;
    extra[ITEM_ACTIVE] = LLVMBuildNSWSub(builder, count, loop.counter, "");
    if (!is_round)
        *index = LLVMBuildNSWAdd(builder, *index, loop.counter, "");
    LLVMValueRef outcome = build_call(unit, gang, arguments);

    LLVMBasicBlockRef failed = append_block(unit, "failed"), rest = append_block(unit, "");
    build_cold_branch(unit, LLVMBuildIsNotNull(builder, outcome, ""), failed, rest);
    LLVMPositionBuilderAtEnd(builder, failed);
    LLVMValueRef place =
        LLVMBuildAdd(builder, loop.counter, LLVMBuildNot(builder, outcome, ""), "");
    if (is_round)
        place = load_place(writer, writer->cut->waiting_places, place);
    LLVMBuildRet(builder, LLVMBuildNot(builder, place, ""));
    LLVMPositionBuilderAtEnd(builder, rest);
    end_counted_loop(unit, &loop);
}

/* ---- Rounds ---- */

static double round_cost_in_turns(const struct loop_cut *cut) {
    size_t columns = cut->waiting.count + cut->finished.count + 2;
    return (double)(ROUND_COST + COLUMN_COST * columns) / cut->turn_cost;
}

/* If a share s of the items leaves at each turn, a round of n turns wastes s * n / 2 of its lanes
 * and c / n of its time on the queue. The sum is least where n is the root of 2 * c / s. */
static LLVMValueRef next_turns(const struct batch_writer *writer, LLVMValueRef turns,
                               LLVMValueRef entered, LLVMValueRef survived) {
    struct unit *unit = writer->unit;
    LLVMBuilderRef builder = writer->builder;
    LLVMValueRef left =
        LLVMBuildAdd(builder, LLVMBuildSub(builder, entered, survived, ""), const_i32(unit, 1), "");
    LLVMValueRef lifetime = LLVMBuildFDiv(
        builder, LLVMBuildSIToFP(builder, LLVMBuildMul(builder, entered, turns, ""), unit->f32, ""),
        LLVMBuildSIToFP(builder, left, unit->f32, ""), "");
    LLVMValueRef square = LLVMBuildFMul(
        builder, lifetime, LLVMConstReal(unit->f32, 2 * round_cost_in_turns(writer->cut)), "");
    LLVMValueRef best =
        LLVMBuildFPToSI(builder, build_simple_intrinsic(unit, "llvm.sqrt", &square), unit->i32, "");
    LLVMValueRef bounds[] = {LLVMBuildAdd(builder, best, const_i32(unit, 1), ""),
                             LLVMBuildMul(builder, turns, const_i32(unit, MOST_GROWTH), "")};
    return build_simple_intrinsic(unit, "llvm.umin", bounds);
}

static void run_rounds(const struct batch_writer *writer) {
    struct unit *unit = writer->unit;
    LLVMBuilderRef builder = writer->builder;
    LLVMValueRef planned = build_variable(unit, unit->i32);
    LLVMBuildStore(builder, const_i32(unit, 1 + (int64_t)round_cost_in_turns(writer->cut)),
                   planned);
    LLVMBasicBlockRef test = append_block(unit, ""), round = append_block(unit, "round");
    LLVMBasicBlockRef done = append_block(unit, "");
    LLVMBuildBr(builder, test);
    LLVMPositionBuilderAtEnd(builder, test);
    LLVMValueRef count = load_number(writer, FIELD(writer, waiting));
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, count, ""), done, round);

    LLVMPositionBuilderAtEnd(builder, round);
    LLVMValueRef turns = load_number(writer, planned);
    LLVMValueRef is_last =
        LLVMBuildICmp(builder, LLVMIntULE, count, const_i32(unit, gang_width(writer->form)), "");
    LLVMBuildStore(builder,
                   LLVMBuildSelect(builder, is_last, const_i32(unit, INT32_MAX), turns, ""),
                   FIELD(writer, turns));
    LLVMBuildStore(builder, const_i32(unit, 0), FIELD(writer, waiting));
    for (size_t c = 0; c < writer->cut->cells.count; c++) {
        struct kept kept = writer->cut->cells.items[c];
        LLVMValueRef next = field(writer, offsetof(struct batch_header, next_cells) + kept.offset);
        LLVMBuildStore(builder, LLVMBuildLoad2(builder, kept_type(unit, kept.value), next, ""),
                       field(writer, offsetof(struct batch_header, cells) + kept.offset));
    }
    run_stage(writer, make_round_stage, count);
    LLVMBuildStore(builder,
                   next_turns(writer, turns, count, load_number(writer, FIELD(writer, waiting))),
                   planned);
    LLVMBuildBr(builder, test);
    LLVMPositionBuilderAtEnd(builder, done);
}

/* One at a time, which is faster than a scatter. */
static void return_results_to_places(const struct batch_writer *writer) {
    struct unit *unit = writer->unit;
    const struct loop_cut *cut = writer->cut;
    struct counted_loop loop = begin_counted_loop(unit, const_i32(unit, 0),
                                                  load_number(writer, FIELD(writer, finished)), 1);
    LLVMValueRef place = load_place(writer, cut->finished_places, loop.counter);
    for (size_t c = 0; c < cut->results.count; c++) {
        LLVMTypeRef type = kept_type(unit, cut->results.items[c].value);
        LLVMValueRef from = build_column_entry(unit, writer->memory, cut->finished.items[c].offset,
                                               type, loop.counter);
        LLVMValueRef to =
            build_column_entry(unit, writer->memory, cut->results.items[c].offset, type, place);
        LLVMBuildStore(writer->builder, LLVMBuildLoad2(writer->builder, type, from, ""), to);
    }
    end_counted_loop(unit, &loop);
}

static void write_batch(const struct batch_writer *writer) {
    struct unit *unit = writer->unit;
    LLVMValueRef count = build_simple_intrinsic(
        unit, "llvm.umin",
        (LLVMValueRef[]){parameter(writer, ITEM_ACTIVE), const_i32(unit, BATCH_ITEMS)});
    LLVMBuildStore(writer->builder, const_i32(unit, 0), FIELD(writer, waiting));
    LLVMBuildStore(writer->builder, const_i32(unit, 0), FIELD(writer, finished));
    run_stage(writer, make_enter_stage, count);
    run_rounds(writer);
    return_results_to_places(writer);
    run_stage(writer, make_leave_stage, count);
    LLVMBuildRet(writer->builder, const_i32(unit, 0));
}

struct batch make_batch(struct unit *unit, const struct item *item,
                        const struct divergence *divergence, const struct cpu_target *target,
                        struct gang_form form) {
    struct loop_cut cut;
    if (item->layout != LAYOUT_RANGE_ROWS || item->rows > 1 || gang_width(form) == 1 ||
        target->set == ISA_SSE2 || !find_loop_cut(unit, item, divergence, &cut))
        return (struct batch){0};
    log_line("%s: can refill lanes", item->kernel->image->name);
    remark_on_kernel(unit, "also compiled to refill the lanes that leave a loop early: launches "
                           "time both and keep the faster");

    struct batch_writer writer = {
        .unit = unit, .builder = unit->builder, .cut = &cut, .target = target, .form = form};
    /* Inlined in the driver's loops, it would take much longer to optimize. */
    writer.function = add_item_like_function(unit, item, BATCH_FUNCTION_NAME, unit->i32);
    LLVMSetLinkage(writer.function, LLVMInternalLinkage);
    LLVMPositionBuilderAtEnd(
        unit->builder, LLVMAppendBasicBlockInContext(unit->context, writer.function, "entry"));
    writer.memory = parameter(&writer, ITEM_SAVED);
    write_batch(&writer);
    return (struct batch){writer.function, cut.bytes};
}
