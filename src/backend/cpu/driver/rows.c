/* Takes gangs along the rows of a range, for a kernel whose groups share nothing. */
#include "backend/cpu/driver/loops.h"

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
    LLVMValueRef misfit = items_before_line(driver, stretch.counter, end);
    LLVMValueRef is_aligned = LLVMBuildIsNull(builder, misfit, "");
    LLVMValueRef x = run_main_gangs(driver, stretch.counter,
                                    LLVMBuildSelect(builder, is_aligned, end, stretch.counter, ""));
    /* One tail gang is often enough to get past the edge at which a row starts. */
    LLVMValueRef length = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, x, begin, ""),
                                          const_i32(unit, gang_width(plan->tail)),
                                          const_i32(unit, gang_width(plan->main)), "");
    length = LLVMBuildSelect(builder, is_aligned, length, misfit, "");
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
    struct counted_loop y = begin_nonempty_loop(unit, driver->begin[1], driver->end[1], 0);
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
    struct counted_loop z = begin_nonempty_loop(unit, driver->begin[2], driver->end[2], 1);
    driver->extra[ITEM_INDEX + swapped_axis(driver->item->lane_axis, 2)] = z.counter;
    if (driver->item->is_folded) { /* the box's second dimension is taken by the rows */
        struct counted_loop y =
            begin_nonempty_loop(unit, driver->whole_begin[1], driver->whole_end[1], 1);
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

void run_range(const struct driver *driver) {
    if (driver->gangs->scalar)
        offer_way(driver, WAY_SCALAR, run_scalar_row);
    if (driver->gangs->batch.function)
        offer_way(driver, WAY_REFILL, run_row_in_batches);
    run_rows(driver, run_vector_row);
}
