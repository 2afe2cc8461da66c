#include "backend/cpu/driver.h"

#include "base/numbers.h"
#include "ir/loops.h"
#include "ir/values.h"

#include <string.h>

struct driver {
    struct unit *unit;
    LLVMBuilderRef builder;
    const struct item *item;
    const struct gangs *gangs;
    LLVMValueRef task;
    LLVMValueRef begin[3], end[3];
    LLVMValueRef whole_begin[3], whole_end[3];
    LLVMValueRef *arguments; /* for the next call of a gang */
    LLVMValueRef *extra;     /* those after the slots */
};

static LLVMValueRef load_field(const struct driver *driver, LLVMTypeRef type, size_t offset) {
    return LLVMBuildLoad2(driver->builder, type,
                          build_task_field(driver->unit, driver->task, offset), "");
}

static void load_triple(const struct driver *driver, size_t offset, LLVMValueRef *values) {
    for (size_t d = 0; d < 3; d++)
        values[d] = load_field(driver, driver->unit->i32, offset + d * sizeof(int32_t));
}

static void load_slots(const struct driver *driver) {
    struct unit *unit = driver->unit;
    const struct item *item = driver->item;
    LLVMValueRef slots = load_field(driver, unit->pointer, offsetof(struct task, slots));
    LLVMValueRef local = load_field(driver, unit->pointer, offsetof(struct task, local_memory));
    const struct kernel_image *image = item->kernel->image;
    unsigned slot = 0;
    for (size_t p = 0; p < image->parameter_count; p++) {
        for (unsigned s = 0; s < parameter_slot_count(&image->parameters[p]); s++, slot++) {
            bool is_offset = !s && bits_has(item->variant->local, p);
            LLVMTypeRef type =
                is_offset ? unit->i64 : LLVMTypeOf(LLVMGetParam(item->function, slot));
            LLVMValueRef value = LLVMBuildLoad2(
                driver->builder, type,
                build_byte_offset(unit, slots, const_i64(unit, slot * sizeof(uint64_t))), "");
            driver->arguments[slot] = is_offset ? build_byte_offset(unit, local, value) : value;
        }
    }
}

static void load_task(struct driver *driver) {
    struct unit *unit = driver->unit;
    LLVMValueRef *extra = driver->extra;
    load_slots(driver);
    load_triple(driver, offsetof(struct task, box.begin), driver->begin);
    load_triple(driver, offsetof(struct task, box.end), driver->end);
    load_triple(driver, offsetof(struct task, whole.begin), driver->whole_begin);
    load_triple(driver, offsetof(struct task, whole.end), driver->whole_end);
    for (size_t d = 0; d < 3; d++) {
        set_range(unit, driver->begin[d], 0, INT32_MAX);
        set_range(unit, driver->end[d], 1, INT32_MAX);
    }
    for (unsigned p = 0; p < ITEM_PRIVATE; p++)
        extra[p] = const_i32(unit, 0);
    load_triple(driver, offsetof(struct task, geometry.origin), extra + ITEM_ORIGIN);
    load_triple(driver, offsetof(struct task, geometry.size), extra + ITEM_SIZE);
    extra[ITEM_PASS] = load_field(driver, unit->i32, offsetof(struct task, pass));
    extra[ITEM_ROW_LENGTH] = load_field(driver, unit->i32, offsetof(struct task, row_length));
    extra[ITEM_OWNS_TALLIES] = load_field(driver, unit->i32, offsetof(struct task, owns_tallies));
    extra[ITEM_PRIVATE] = extra[ITEM_SAVED] =
        load_field(driver, unit->pointer, offsetof(struct task, private_memory));
    extra[ITEM_TASK] = driver->task;
}

/* Where the condition holds, names the lane's item as the one at fault and returns. */
static void fail_if(const struct driver *driver, LLVMValueRef condition, LLVMValueRef lane) {
    struct unit *unit = driver->unit;
    LLVMBasicBlockRef failed = append_block(unit, "failed"), rest = append_block(unit, "");
    build_cold_branch(unit, condition, failed, rest);
    LLVMPositionBuilderAtEnd(driver->builder, failed);
    LLVMValueRef extra[ITEM_PARAMETER_COUNT];
    memcpy(extra, driver->extra, sizeof extra);
    extra[ITEM_LANE] = lane;
    for (unsigned d = 0; d < 3; d++)
        LLVMBuildStore(driver->builder, build_global_id(unit, driver->item, extra, d),
                       build_task_field(unit, driver->task,
                                        offsetof(struct task, fault.item) + d * sizeof(int32_t)));
    LLVMBuildRet(driver->builder, const_i32(unit, 1));
    LLVMPositionBuilderAtEnd(driver->builder, rest);
}

/* Runs the items from `x` on, short of `end`. */
static LLVMValueRef call_gang(const struct driver *driver, LLVMValueRef gang, LLVMValueRef x,
                              LLVMValueRef end) {
    LLVMBuilderRef builder = driver->builder;
    driver->extra[ITEM_INDEX + driver->item->lane_axis] = x;
    driver->extra[ITEM_ACTIVE] = LLVMBuildNSWSub(builder, end, x, "");
    LLVMValueRef outcome = build_call(driver->unit, gang, driver->arguments);
    fail_if(driver, LLVMBuildICmp(builder, LLVMIntSLT, outcome, const_i32(driver->unit, 0), ""),
            LLVMBuildNot(builder, outcome, ""));
    return outcome;
}

static LLVMValueRef smaller(const struct driver *driver, LLVMValueRef a, LLVMValueRef b) {
    return build_simple_intrinsic(driver->unit, "llvm.umin", (LLVMValueRef[]){a, b});
}

/* Runs jammed rows together, or if the gang gives up on that, one by one. */
static void call_for_rows(const struct driver *driver, LLVMValueRef gang, LLVMValueRef x,
                          LLVMValueRef end) {
    struct unit *unit = driver->unit;
    LLVMBuilderRef builder = driver->builder;
    LLVMValueRef *row = &driver->extra[row_parameter(driver->item)], first = *row;
    LLVMValueRef *rows = &driver->extra[ITEM_ROWS], all = *rows;
    LLVMValueRef together = build_variable(unit, unit->i32);
    LLVMBuildStore(builder, all, together);
    struct counted_loop loop =
        begin_counted_loop(unit, first, LLVMBuildAdd(builder, first, all, ""), 0);
    *row = loop.counter;
    *rows = LLVMBuildLoad2(builder, unit->i32, together, "");
    LLVMValueRef done = LLVMBuildIsNull(builder, call_gang(driver, gang, x, end), "");
    loop.step = LLVMBuildSelect(builder, done, *rows, const_i32(unit, 0), "");
    LLVMBuildStore(builder, const_i32(unit, 1), together);
    end_counted_loop(unit, &loop);
    *row = first;
    *rows = all;
}

static void run_evenly(const struct driver *driver, LLVMValueRef gang, struct gang_form form,
                       LLVMValueRef begin, LLVMValueRef end) {
    struct counted_loop x = begin_counted_loop(driver->unit, begin, end, gang_width(form));
    if (driver->item->rows > 1)
        call_for_rows(driver, gang, x.counter, end);
    else
        call_gang(driver, gang, x.counter, end);
    end_counted_loop(driver->unit, &x);
}

/* Runs main gangs from `begin` for as long as they fit and guess right. Returns where they end. */
static LLVMValueRef run_main_gangs(const struct driver *driver, LLVMValueRef begin,
                                   LLVMValueRef end) {
    struct unit *unit = driver->unit;
    LLVMBuilderRef builder = driver->builder;
    int64_t width = gang_width(driver->gangs->plan.main);
    LLVMValueRef last_start = build_simple_intrinsic(
        unit, "llvm.usub.sat", (LLVMValueRef[]){end, const_i32(unit, width - 1)});
    struct counted_loop x = begin_counted_loop(unit, begin, last_start, width);
    LLVMValueRef outcome = call_gang(driver, driver->gangs->main, x.counter, end);
    LLVMBasicBlockRef next = append_block(unit, "");
    build_cold_branch(unit, LLVMBuildIsNotNull(builder, outcome, ""), x.exit, next);
    LLVMPositionBuilderAtEnd(builder, next);
    end_counted_loop(unit, &x);
    return x.counter;
}

static void run_vector_row(const struct driver *driver, LLVMValueRef begin, LLVMValueRef end) {
    struct unit *unit = driver->unit;
    LLVMBuilderRef builder = driver->builder;
    const struct gang_plan *plan = &driver->gangs->plan;
    if (!plan->has_tail) {
        run_evenly(driver, driver->gangs->main, plan->main, begin, end);
        return;
    }
    struct counted_loop stretch = begin_counted_loop(unit, begin, end, 0);
    LLVMValueRef x = run_main_gangs(driver, stretch.counter, end);
    /* One tail gang is often enough to get past the edge at which a row starts. */
    LLVMValueRef length = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, x, begin, ""),
                                          const_i32(unit, gang_width(plan->tail)),
                                          const_i32(unit, gang_width(plan->main)), "");
    LLVMValueRef past = smaller(driver, LLVMBuildAdd(builder, x, length, ""), end);
    run_evenly(driver, driver->gangs->tail, plan->tail, x, past);
    stretch.step = LLVMBuildSub(builder, past, stretch.counter, "");
    end_counted_loop(unit, &stretch);
}

static void run_scalar_row(const struct driver *driver, LLVMValueRef begin, LLVMValueRef end) {
    run_evenly(driver, driver->gangs->scalar, SCALAR_FORM, begin, end);
}

static void run_row_in_batches(const struct driver *driver, LLVMValueRef begin, LLVMValueRef end) {
    run_evenly(driver, driver->gangs->batch.function,
               (struct gang_form){.lanes = BATCH_ITEMS, .parts = 1}, begin, end);
}

typedef void row_runner(const struct driver *, LLVMValueRef begin, LLVMValueRef end);

/* The column in a folded row at which an index of the range lies, kept between the box's sides. */
static LLVMValueRef column_of(const struct driver *driver, LLVMValueRef index, LLVMValueRef row) {
    LLVMBuilderRef builder = driver->builder;
    LLVMValueRef column =
        LLVMBuildSub(builder, LLVMBuildAdd(builder, driver->extra[ITEM_ORIGIN], index, ""),
                     LLVMBuildMul(builder, row, driver->extra[ITEM_ROW_LENGTH], ""), "");
    column = build_simple_intrinsic(driver->unit, "llvm.smax",
                                    (LLVMValueRef[]){column, driver->begin[0]});
    return smaller(driver, column, driver->end[0]);
}

/* The range may begin and end inside a row, and such a row runs alone. */
static void run_folded_row(const struct driver *driver, row_runner *run_row) {
    LLVMBuilderRef builder = driver->builder;
    LLVMValueRef row = driver->extra[ITEM_ROW], *rows = &driver->extra[ITEM_ROWS];
    LLVMValueRef one = const_i32(driver->unit, 1);
    LLVMValueRef begin = column_of(driver, driver->whole_begin[0], row);
    LLVMValueRef last = LLVMBuildAdd(builder, row, LLVMBuildSub(builder, *rows, one, ""), "");
    LLVMValueRef are_whole = LLVMBuildAnd(
        builder, LLVMBuildICmp(builder, LLVMIntEQ, begin, driver->begin[0], ""),
        LLVMBuildICmp(builder, LLVMIntEQ, column_of(driver, driver->whole_end[0], last),
                      driver->end[0], ""),
        "");
    *rows = LLVMBuildSelect(builder, are_whole, *rows, one, "");
    run_row(driver, begin, column_of(driver, driver->whole_end[0], row));
}

static void run_plane(const struct driver *driver, row_runner *run_row) {
    struct unit *unit = driver->unit;
    const struct item *item = driver->item;
    struct counted_loop y = begin_counted_loop(unit, driver->begin[1], driver->end[1], 0);
    driver->extra[row_parameter(item)] = y.counter;
    driver->extra[ITEM_ROWS] = const_i32(unit, item->rows);
    if (item->rows > 1)
        driver->extra[ITEM_ROWS] =
            smaller(driver, driver->extra[ITEM_ROWS],
                    LLVMBuildSub(driver->builder, driver->end[1], y.counter, ""));
    if (item->is_folded)
        run_folded_row(driver, run_row);
    else
        run_row(driver, driver->begin[0], driver->end[0]);
    y.step = driver->extra[ITEM_ROWS];
    end_counted_loop(unit, &y);
}

static void run_rows(const struct driver *driver, row_runner *run_row) {
    struct unit *unit = driver->unit;
    struct counted_loop z = begin_counted_loop(unit, driver->begin[2], driver->end[2], 1);
    driver->extra[ITEM_INDEX + swapped_axis(driver->item->lane_axis, 2)] = z.counter;
    if (driver->item->is_folded) { /* the box's second dimension is taken by the rows */
        struct counted_loop y =
            begin_counted_loop(unit, driver->whole_begin[1], driver->whole_end[1], 1);
        driver->extra[ITEM_INDEX + 1] = y.counter;
        run_plane(driver, run_row);
        end_counted_loop(unit, &y);
    } else {
        run_plane(driver, run_row);
    }
    end_counted_loop(unit, &z);
}

/* Runs the box and returns, if the task asks for that way. */
static void offer_way(const struct driver *driver, enum way way, row_runner *run_row) {
    struct unit *unit = driver->unit;
    LLVMBasicBlockRef taken = append_block(unit, "rival"), other = append_block(unit, "");
    LLVMValueRef chosen = load_field(driver, unit->i32, offsetof(struct task, way));
    LLVMBuildCondBr(driver->builder,
                    LLVMBuildICmp(driver->builder, LLVMIntEQ, chosen, const_i32(unit, way), ""),
                    taken, other);
    LLVMPositionBuilderAtEnd(driver->builder, taken);
    run_rows(driver, run_row);
    LLVMBuildRet(driver->builder, const_i32(unit, 0));
    LLVMPositionBuilderAtEnd(driver->builder, other);
}

static void run_range(const struct driver *driver) {
    if (driver->gangs->scalar)
        offer_way(driver, WAY_SCALAR, run_scalar_row);
    if (driver->gangs->batch.function)
        offer_way(driver, WAY_REFILL, run_row_in_batches);
    run_rows(driver, run_vector_row);
}

/* ---- Groups ---- */

static uint32_t gangs_in_row(const struct driver *driver) {
    return (uint32_t)divide_rounding_up(group_row_length(driver->item),
                                        gang_width(driver->gangs->plan.main));
}

static uint32_t gangs_in_group(const struct driver *driver) {
    const uint16_t *group = driver->item->variant->group;
    return gangs_in_row(driver) * (driver->item->layout == LAYOUT_GROUP_ROWS
                                       ? group[1] / driver->item->rows * group[2]
                                       : 1);
}

static uint32_t gang_private_bytes(const struct driver *driver) {
    return (uint32_t)round_up(driver->item->private_bytes * gang_width(driver->gangs->plan.main),
                              SCRATCH_ALIGNMENT);
}

static uint32_t gang_bytes(const struct driver *driver) {
    return gang_private_bytes(driver) + driver->gangs->cuts.saved_bytes;
}

static LLVMValueRef call_numbered_gang(const struct driver *driver, LLVMValueRef number) {
    struct unit *unit = driver->unit;
    LLVMBuilderRef builder = driver->builder;
    LLVMValueRef in_row = const_i32(unit, gangs_in_row(driver));
    driver->extra[ITEM_ROWS] = const_i32(unit, driver->item->rows);
    LLVMValueRef row = LLVMBuildNUWMul(builder, LLVMBuildUDiv(builder, number, in_row, ""),
                                       driver->extra[ITEM_ROWS], "");
    LLVMValueRef rows = const_i32(unit, driver->item->variant->group[1]);
    driver->extra[ITEM_INDEX + 1] = LLVMBuildURem(builder, row, rows, "");
    driver->extra[ITEM_INDEX + 2] = LLVMBuildUDiv(builder, row, rows, "");
    LLVMValueRef x = LLVMBuildNSWMul(builder, LLVMBuildURem(builder, number, in_row, ""),
                                     const_i32(unit, gang_width(driver->gangs->plan.main)), "");
    return call_gang(driver, driver->gangs->main, x,
                     const_i32(unit, group_row_length(driver->item)));
}

/* Every gang runs on to its next barrier, which must be the same one for all. */
static void run_round(const struct driver *driver, LLVMValueRef resume, LLVMValueRef reached) {
    struct unit *unit = driver->unit;
    LLVMBuilderRef builder = driver->builder;
    LLVMValueRef zero = const_i32(unit, 0), memory = driver->extra[ITEM_PRIVATE];
    driver->extra[ITEM_RESUME] = resume;
    struct counted_loop gang =
        begin_counted_loop(unit, zero, const_i32(unit, gangs_in_group(driver)), 1);
    driver->extra[ITEM_PRIVATE] = LLVMBuildGEP2(
        builder, LLVMArrayType2(unit->i8, gang_bytes(driver)), memory, &gang.counter, 1, "");
    driver->extra[ITEM_SAVED] = build_byte_offset(unit, driver->extra[ITEM_PRIVATE],
                                                  const_i64(unit, gang_private_bytes(driver)));
    LLVMValueRef outcome = call_numbered_gang(driver, gang.counter);
    LLVMValueRef differs = LLVMBuildICmp(builder, LLVMIntNE, outcome,
                                         LLVMBuildLoad2(builder, unit->i32, reached, ""), "");
    fail_if(driver,
            LLVMBuildAnd(builder, differs, LLVMBuildIsNotNull(builder, gang.counter, ""), ""),
            zero);
    LLVMBuildStore(builder, outcome, reached);
    end_counted_loop(unit, &gang);
    driver->extra[ITEM_PRIVATE] = memory;
}

/* With a loop of its own for each barrier, what its gangs have in common is done once. Code that
 * follows several barriers is then repeated, which limits their number. */
static void run_group_in_rounds(const struct driver *driver) {
    enum { MOST_OWN_LOOPS = 6 };
    struct unit *unit = driver->unit;
    LLVMBuilderRef builder = driver->builder;
    unsigned count = driver->gangs->cuts.count, own_loops = count <= MOST_OWN_LOOPS ? count : 0;
    LLVMValueRef reached = build_variable(unit, unit->i32);
    LLVMBuildStore(builder, const_i32(unit, 0), reached);
    LLVMBasicBlockRef round = append_block(unit, "round"), finished = append_block(unit, "");
    LLVMBuildBr(builder, round);

    LLVMPositionBuilderAtEnd(builder, round);
    LLVMValueRef resume = LLVMBuildLoad2(builder, unit->i32, reached, "");
    LLVMValueRef choice = NULL;
    for (unsigned number = 0; number <= own_loops; number++) {
        LLVMBasicBlockRef start = append_block(unit, "");
        if (number)
            LLVMAddCase(choice, const_i32(unit, number), start);
        else
            choice = LLVMBuildSwitch(builder, resume, start, own_loops);
        LLVMPositionBuilderAtEnd(builder, start);
        run_round(driver, own_loops ? const_i32(unit, number) : resume, reached);
        LLVMBuildCondBr(
            builder, LLVMBuildIsNull(builder, LLVMBuildLoad2(builder, unit->i32, reached, ""), ""),
            finished, round);
    }
    LLVMPositionBuilderAtEnd(builder, finished);
}

static void run_group(const struct driver *driver) {
    struct unit *unit = driver->unit;
    if (driver->gangs->uses_local_memory)
        LLVMBuildMemSet(
            driver->builder, load_field(driver, unit->pointer, offsetof(struct task, local_memory)),
            const_int(unit->i8, 0),
            load_field(driver, unit->i32, offsetof(struct task, local_bytes)), SCRATCH_ALIGNMENT);
    if (driver->gangs->cuts.count) {
        run_group_in_rounds(driver);
        return;
    }
    struct counted_loop gang =
        begin_counted_loop(unit, const_i32(unit, 0), const_i32(unit, gangs_in_group(driver)), 1);
    call_numbered_gang(driver, gang.counter);
    end_counted_loop(unit, &gang);
}

static void run_groups(const struct driver *driver) {
    struct counted_loop loops[3];
    for (unsigned d = 3; d-- > 0;) {
        LLVMValueRef size = const_i32(driver->unit, driver->item->variant->group[d]);
        loops[d] = begin_counted_loop(driver->unit,
                                      LLVMBuildUDiv(driver->builder, driver->begin[d], size, ""),
                                      LLVMBuildUDiv(driver->builder, driver->end[d], size, ""), 1);
        driver->extra[ITEM_GROUP + d] = loops[d].counter;
    }
    run_group(driver);
    for (unsigned d = 0; d < 3; d++)
        end_counted_loop(driver->unit, &loops[d]);
}

static void set_text_attribute(LLVMValueRef function, const char *key, const char *value) {
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(LLVMGetTypeContext(LLVMTypeOf(function)), key,
                                                      (unsigned)strlen(key), value,
                                                      (unsigned)strlen(value)));
}

static LLVMValueRef begin_entry(struct unit *unit) {
    LLVMValueRef entry = LLVMAddFunction(unit->module, ENTRY_FUNCTION_NAME,
                                         LLVMFunctionType(unit->i32, &unit->pointer, 1, false));
    add_function_attribute(entry, "nounwind");
    add_function_attribute(entry, "null_pointer_is_valid");
    add_parameter_attribute(entry, 0, "noalias");
    set_text_attribute(entry, "prefer-vector-width", "512");
    set_text_attribute(entry, "probe-stack", "inline-asm");
    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMAppendBasicBlockInContext(unit->context, entry, "entry"));
    return entry;
}

struct code_header build_driver(struct unit *unit, const struct item *item,
                                const struct gangs *gangs) {
    struct driver driver = {.unit = unit, .builder = unit->builder, .item = item, .gangs = gangs};
    driver.task = LLVMGetParam(begin_entry(unit), 0);
    driver.arguments = ARENA_NEW(unit->arena, LLVMValueRef, LLVMCountParams(gangs->main));
    driver.extra = driver.arguments + item->slot_count;
    load_task(&driver);

    struct code_header header = {
        .cell = {(int32_t)gang_width(gangs->plan.main), (int32_t)item->rows, 1},
        .is_folded = item->is_folded,
        .lane_axis = item->lane_axis,
        .private_bytes = MAX(gang_bytes(&driver), gangs->batch.bytes),
        .ways = 1U << WAY_VECTOR | (gangs->scalar ? 1U << WAY_SCALAR : 0) |
                (gangs->batch.function ? 1U << WAY_REFILL : 0),
        .tallies = item->tallies};
    if (item->layout == LAYOUT_RANGE_ROWS) {
        run_range(&driver);
    } else {
        run_groups(&driver);
        for (size_t d = 0; d < 3; d++)
            header.cell[d] = item->variant->group[d];
        if (gangs->cuts.count)
            header.private_bytes *= gangs_in_group(&driver);
    }
    LLVMBuildRet(driver.builder, const_i32(unit, 0));
    return header;
}
