/* The entry that the driver launches: a prologue that finds the thread's item and the kernel's
 * arguments, and then the kernel's body. */
#include "backend/backend.h"
#include "backend/cuda/ptx/lowering.h"
#include "backend/gpu/grid.h"
#include "ir/loops.h"

#include <string.h>

/* The value of each built-in that has a dimension. */
typedef LLVMValueRef geometry_values[BUILTIN_GROUP_COUNT + 1][3];

static void annotate(const struct lowering *lowering, const char *key, unsigned value) {
    struct unit *unit = lowering->unit;
    LLVMMetadataRef fields[] = {
        LLVMValueAsMetadata(lowering->function),
        LLVMMDStringInContext2(unit->context, key, strlen(key)),
        LLVMValueAsMetadata(const_i32(unit, value)),
    };
    LLVMMetadataRef node = LLVMMDNodeInContext2(unit->context, fields, COUNT_OF(fields));
    LLVMAddNamedMetadataOperand(unit->module, "nvvm.annotations",
                                LLVMMetadataAsValue(unit->context, node));
}

static bool slot_is_local(const struct lowering *lowering, unsigned slot) {
    return bits_has(lowering->variant->local, parameter_at_slot(lowering->kernel->image, slot));
}

static void declare_entry(struct lowering *lowering, LLVMValueRef kernel) {
    struct unit *unit = lowering->unit;
    LLVMTypeRef global = LLVMPointerTypeInContext(unit->context, SPACE_GLOBAL);
    unsigned count = ENTRY_SLOTS + LLVMCountParams(kernel);
    LLVMTypeRef *types = ARENA_NEW(unit->arena, LLVMTypeRef, count);
    for (unsigned i = 0; i < ENTRY_SLOTS; i++)
        types[i] = i < ENTRY_PASS ? global : unit->i32;
    for (unsigned slot = 0; slot < LLVMCountParams(kernel); slot++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, slot));
        if (type == unit->pointer)
            type = slot_is_local(lowering, slot) ? unit->i32 : global;
        types[ENTRY_SLOTS + slot] = type;
    }
    lowering->function = LLVMAddFunction(unit->module, PTX_ENTRY_NAME,
                                         LLVMFunctionType(unit->void_type, types, count, false));
    add_function_attribute(lowering->function, "nounwind");
    add_function_attribute(lowering->function, "null_pointer_is_valid");
    add_function_attribute(lowering->function, "convergent");
    annotate(lowering, "kernel", 1);
    /* With this, ptxas gives a thread no more registers than let the whole group fit. */
    if (lowering->traits.block_is_group)
        annotate(lowering, "reqntidx", group_items(lowering->variant));
    else if (lowering->wants_registers)
        annotate(lowering, "maxntidx", MOST_BLOCK_THREADS);
    /* Without this, it saves registers for the sake of resident blocks. */
    if (lowering->wants_registers)
        annotate(lowering, "minctasm", 1);
}

static LLVMValueRef build_thread_in_group(const struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    LLVMValueRef thread = read_register(unit, "tid", 0);
    set_range(unit, thread, 0, group_items(lowering->variant) - 1);
    return thread;
}

/* The first item's distance from the origin. As unsigned it cannot wrap, even beyond the box. */
static LLVMValueRef build_position(const struct lowering *lowering, unsigned dimension) {
    struct unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef block = LLVMBuildNUWMul(builder, read_register(unit, "ctaid", dimension),
                                         read_register(unit, "ntid", dimension), "");
    LLVMValueRef offset =
        LLVMBuildNUWAdd(builder, block, read_register(unit, "tid", dimension), "");
    if (lowering->traits.item_loop != ONE_ITEM && !dimension) {
        LLVMValueRef warp = LLVMBuildAnd(builder, offset, const_i32(unit, -WARP_SIZE), "");
        LLVMValueRef more = LLVMBuildSub(builder, LLVMGetParam(lowering->function, ENTRY_ITEMS),
                                         const_i32(unit, 1), "");
        offset = LLVMBuildNUWAdd(builder, offset, LLVMBuildMul(builder, warp, more, ""), "");
    }
    return LLVMBuildNUWAdd(builder, LLVMGetParam(lowering->function, ENTRY_BEGIN + dimension),
                           offset, "");
}

/* Returns whether the thread has an item. */
static LLVMValueRef place_thread(const struct lowering *lowering, LLVMValueRef positions[3]) {
    struct unit *unit = lowering->unit;
    LLVMValueRef inside = const_int(unit->i1, 1);
    for (unsigned d = 0; d < 3 && !lowering->traits.block_is_group; d++) {
        positions[d] = build_position(lowering, d);
        LLVMValueRef end = LLVMGetParam(lowering->function, ENTRY_END + d);
        inside = LLVMBuildAnd(unit->builder, inside,
                              LLVMBuildICmp(unit->builder, LLVMIntULT, positions[d], end, ""), "");
    }
    return inside;
}

/* Leads from the start to a block for each of the thread's items, and moves `x` along. The loop is
 * empty if the thread has just one. */
static struct counted_loop begin_items(struct lowering *lowering, LLVMValueRef *x) {
    struct unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMBasicBlockRef items = append_block(unit, "items");
    lowering->start = LLVMBuildBr(builder, items);
    LLVMPositionBuilderAtEnd(builder, items);
    if (lowering->traits.item_loop == ONE_ITEM)
        return (struct counted_loop){0};
    LLVMValueRef warp_size = const_i32(unit, WARP_SIZE);
    LLVMValueRef left = LLVMBuildSub(builder, LLVMGetParam(lowering->function, ENTRY_END), *x, "");
    left = LLVMBuildUDiv(builder, LLVMBuildAdd(builder, left, const_i32(unit, WARP_SIZE - 1), ""),
                         warp_size, "");
    LLVMValueRef count = build_simple_intrinsic(
        unit, "llvm.umin", (LLVMValueRef[]){left, LLVMGetParam(lowering->function, ENTRY_ITEMS)});
    struct counted_loop loop = begin_counted_loop(unit, const_i32(unit, 0), count, 1);
    *x = LLVMBuildNSWAdd(builder, *x, LLVMBuildNSWMul(builder, loop.counter, warp_size, ""), "");
    return loop;
}

/* Sends each of the body's returns on to the thread's next item. */
static void end_items(const struct lowering *lowering, const struct counted_loop *loop) {
    struct unit *unit = lowering->unit;
    LLVMBasicBlockRef latch = append_block(unit, "next");
    FOR_EACH_BLOCK (block, lowering->function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsAReturnInst(terminator))
            continue;
        LLVMInstructionEraseFromParent(terminator);
        LLVMPositionBuilderAtEnd(unit->builder, block);
        LLVMBuildBr(unit->builder, latch);
    }
    LLVMPositionBuilderAtEnd(unit->builder, latch);
    end_counted_loop(unit, loop);
    LLVMBuildBr(unit->builder, lowering->exit);
    request_unrolling(unit, LLVMGetBasicBlockTerminator(latch),
                      lowering->traits.item_loop == OVERLAPPED_ITEMS ? ITEMS_TO_OVERLAP : 1);
}

static void build_geometry_values(struct lowering *lowering, LLVMValueRef positions[3],
                                  geometry_values values) {
    struct unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef entry = lowering->function;
    LLVMValueRef thread = lowering->traits.block_is_group ? build_thread_in_group(lowering) : NULL;
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef extent = const_i32(unit, group_extent(lowering->variant, d));
        LLVMValueRef local_id, group_id;
        if (thread) {
            LLVMValueRef begin = LLVMGetParam(entry, ENTRY_BEGIN + d);
            local_id = LLVMBuildURem(builder, thread, extent, "");
            thread = LLVMBuildUDiv(builder, thread, extent, "");
            group_id = LLVMBuildNSWAdd(builder, LLVMBuildExactUDiv(builder, begin, extent, ""),
                                       read_register(unit, "ctaid", d), "");
            positions[d] = LLVMBuildNSWAdd(builder, LLVMBuildNSWMul(builder, group_id, extent, ""),
                                           local_id, "");
        } else {
            local_id = LLVMBuildURem(builder, positions[d], extent, "");
            group_id = LLVMBuildUDiv(builder, positions[d], extent, "");
        }
        LLVMValueRef size = LLVMGetParam(entry, ENTRY_SIZE + d);
        lowering->global_id[d] =
            LLVMBuildNSWAdd(builder, LLVMGetParam(entry, ENTRY_ORIGIN + d), positions[d], "");
        values[BUILTIN_GLOBAL_ID][d] = lowering->global_id[d];
        values[BUILTIN_GLOBAL_SIZE][d] = size;
        values[BUILTIN_LOCAL_ID][d] = local_id;
        values[BUILTIN_LOCAL_SIZE][d] = extent;
        values[BUILTIN_GROUP_ID][d] = group_id;
        values[BUILTIN_GROUP_COUNT][d] = LLVMBuildExactUDiv(builder, size, extent, "");
    }
}

/* The masks change no value. They tell LLVM that it may merge neighbouring accesses to local
 * memory, and compare an index with a count in 32 bits. */
static LLVMValueRef build_argument(const struct lowering *lowering, LLVMValueRef kernel,
                                   unsigned slot) {
    struct unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef value = LLVMGetParam(lowering->function, ENTRY_SLOTS + slot);
    bool is_count = slot > 0 && is_pointer(LLVMGetParam(kernel, slot - 1));
    if (is_count && !lowering->variant->wide_buffers)
        return LLVMBuildAnd(builder, value, const_i64(unit, INT32_MAX), "");
    if (!is_pointer(LLVMGetParam(kernel, slot)))
        return value;
    if (slot_is_local(lowering, slot)) {
        LLVMValueRef mask = const_i32(unit, INT32_MAX & -LOCAL_ALIGNMENT);
        value = build_byte_offset(unit, lowering->shared, LLVMBuildAnd(builder, value, mask, ""));
    }
    return LLVMBuildAddrSpaceCast(builder, value, unit->pointer, "");
}

/* In PTX, since both compilers would unroll a loop that seldom runs twice. */
static void zero_shared_memory(const struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    _Static_assert(LOCAL_ALIGNMENT == 16, "a thread stores this much at a time");
    const char *text = "{\n"
                       ".reg .u32 at, end;\n"
                       ".reg .pred past;\n"
                       "cvt.u32.u64 at, $0;\n"
                       "mov.u32 end, %dynamic_smem_size;\n"
                       "add.u32 end, end, at;\n"
                       "mad.lo.u32 at, $1, 16, at;\n"
                       "setp.ge.u32 past, at, end;\n"
                       "@past bra done;\n"
                       "next: .pragma \"nounroll\";\n"
                       "st.shared.v4.u32 [at], {0, 0, 0, 0};\n"
                       "mad.lo.u32 at, $2, 16, at;\n"
                       "setp.ge.u32 past, at, end;\n"
                       "@!past bra next;\n"
                       "done:\n"
                       "}";
    LLVMPositionBuilderBefore(unit->builder, lowering->start);
    LLVMValueRef operands[] = {lowering->shared, build_thread_in_group(lowering),
                               const_i32(unit, group_items(lowering->variant))};
    build_ptx(unit, text, PTX_ORDERS_MEMORY, unit->void_type, operands, COUNT_OF(operands));
}

static void adopt_body(const struct lowering *lowering, LLVMValueRef kernel,
                       geometry_values geometry) {
    struct unit *unit = lowering->unit;
    value_list body = list_instructions(unit, kernel);
    move_body(kernel, lowering->function);
    LLVMBasicBlockRef prologue = LLVMGetInsertBlock(unit->builder);
    LLVMBasicBlockRef first = LLVMGetEntryBasicBlock(lowering->function); /* for allocas */
    LLVMPositionBuilder(unit->builder, first, LLVMGetFirstInstruction(first));
    for (size_t i = 0; i < body.count; i++) {
        LLVMValueRef instruction = body.items[i];
        enum builtin builtin = builtin_called(instruction);
        if (builtin_has_dimension(builtin)) {
            replace_instruction(instruction, geometry[builtin][builtin_selector(instruction)]);
        } else if (builtin == BUILTIN_PASS) {
            replace_instruction(instruction, LLVMGetParam(lowering->function, ENTRY_PASS));
        } else if (LLVMIsAAllocaInst(instruction)) {
            LLVMInstructionRemoveFromParent(instruction);
            LLVMInsertIntoBuilder(unit->builder, instruction);
        }
    }
    LLVMPositionBuilderAtEnd(unit->builder, prologue);
}

void build_entry(struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    LLVMValueRef kernel = lowering->function;
    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(kernel);
    declare_entry(lowering, kernel);
    LLVMPositionBuilderAtEnd(
        unit->builder, LLVMAppendBasicBlockInContext(unit->context, lowering->function, "entry"));
    LLVMBasicBlockRef start = append_block(unit, "start");
    lowering->exit = append_block(unit, "exit");
    for (unsigned slot = 0; slot < LLVMCountParams(kernel); slot++)
        LLVMReplaceAllUsesWith(LLVMGetParam(kernel, slot), build_argument(lowering, kernel, slot));
    open_tally_copies(lowering);
    LLVMValueRef positions[3] = {0};
    LLVMBuildCondBr(unit->builder, place_thread(lowering, positions), start, lowering->exit);

    LLVMPositionBuilderAtEnd(unit->builder, start);
    struct counted_loop items = begin_items(lowering, &positions[0]);
    geometry_values geometry;
    build_geometry_values(lowering, positions, geometry);
    adopt_body(lowering, kernel, geometry);
    LLVMDeleteFunction(kernel);
    LLVMBuildBr(unit->builder, body);
    if (items.header)
        end_items(lowering, &items);

    LLVMPositionBuilderAtEnd(unit->builder, lowering->exit);
    fold_tally_copies(lowering);
    LLVMBuildRetVoid(unit->builder);
    if (variant_has_local_memory(lowering->variant))
        zero_shared_memory(lowering);
}
