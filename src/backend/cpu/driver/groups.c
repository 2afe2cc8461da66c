/* Takes gangs through each group, from barrier to barrier. */
#include "backend/cpu/driver/loops.h"
#include "base/numbers.h"

static uint32_t gangs_in_row(const struct driver *driver) {
    return (uint32_t)divide_rounding_up(group_row_length(driver->item),
                                        gang_width(driver->gangs->plan.main));
}

uint32_t gangs_in_group(const struct driver *driver) {
    const uint16_t *group = driver->item->variant->group;
    return gangs_in_row(driver) * (driver->item->layout == LAYOUT_GROUP_ROWS
                                       ? group[1] / driver->item->rows * group[2]
                                       : 1);
}

static uint32_t gang_private_bytes(const struct driver *driver) {
    return (uint32_t)round_up(driver->item->private_bytes * gang_width(driver->gangs->plan.main),
                              SCRATCH_ALIGNMENT);
}

uint32_t gang_bytes(const struct driver *driver) {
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

void run_groups(const struct driver *driver) {
    struct counted_loop loops[3];
    for (unsigned d = 3; d-- > 0;) {
        LLVMValueRef size = const_i32(driver->unit, driver->item->variant->group[d]);
        loops[d] = begin_nonempty_loop(driver->unit,
                                       LLVMBuildUDiv(driver->builder, driver->begin[d], size, ""),
                                       LLVMBuildUDiv(driver->builder, driver->end[d], size, ""), 1);
        driver->extra[ITEM_GROUP + d] = loops[d].counter;
    }
    run_group(driver);
    for (unsigned d = 0; d < 3; d++)
        end_counted_loop(driver->unit, &loops[d]);
}
