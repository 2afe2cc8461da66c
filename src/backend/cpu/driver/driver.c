#include "backend/cpu/driver/loops.h"
#include "base/numbers.h"

#include <string.h>

LLVMValueRef load_field(const struct driver *driver, LLVMTypeRef type, size_t offset) {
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

void fail_if(const struct driver *driver, LLVMValueRef condition, LLVMValueRef lane) {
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

LLVMValueRef call_gang(const struct driver *driver, LLVMValueRef gang, LLVMValueRef x,
                       LLVMValueRef end) {
    LLVMBuilderRef builder = driver->builder;
    driver->extra[ITEM_INDEX + driver->item->lane_axis] = x;
    driver->extra[ITEM_ACTIVE] = LLVMBuildNSWSub(builder, end, x, "");
    LLVMValueRef outcome = build_call(driver->unit, gang, driver->arguments);
    fail_if(driver, LLVMBuildICmp(builder, LLVMIntSLT, outcome, const_i32(driver->unit, 0), ""),
            LLVMBuildNot(builder, outcome, ""));
    return outcome;
}

static LLVMValueRef begin_entry(struct unit *unit) {
    LLVMValueRef entry = LLVMAddFunction(unit->module, ENTRY_FUNCTION_NAME,
                                         LLVMFunctionType(unit->i32, &unit->pointer, 1, false));
    add_function_attribute(entry, "nounwind");
    add_function_attribute(entry, "null_pointer_is_valid");
    add_parameter_attribute(entry, 0, "noalias");
    prefer_widest_vectors(entry);
    add_text_attribute(entry, "probe-stack", "inline-asm");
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
