/* The entry that the driver launches: a prologue that finds the thread's item and the kernel's
 * arguments, and then the kernel's body. */
#include "backend/backend.h"
#include "backend/cuda/ptx/lowering.h"
#include "base/numbers.h"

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
    if (lowering->block_is_group)
        annotate(lowering, "reqntidx", group_items(lowering->variant));
}

static LLVMValueRef read_register(struct unit *unit, const char *name, unsigned dimension) {
    name = arena_format(unit->arena, "llvm.nvvm.read.ptx.sreg.%s.%c", name, "xyz"[dimension]);
    return build_intrinsic(unit, name, NULL, 0, NULL);
}

static LLVMValueRef build_thread_in_group(const struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    LLVMValueRef thread = read_register(unit, "tid", 0);
    set_range(unit, thread, 0, group_items(lowering->variant) - 1);
    return thread;
}

/* The item's distance from the origin. As unsigned it cannot wrap, even beyond the box. */
static LLVMValueRef build_position(const struct lowering *lowering, unsigned dimension) {
    struct unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef block = LLVMBuildNUWMul(builder, read_register(unit, "ctaid", dimension),
                                         read_register(unit, "ntid", dimension), "");
    LLVMValueRef offset =
        LLVMBuildNUWAdd(builder, block, read_register(unit, "tid", dimension), "");
    return LLVMBuildNUWAdd(builder, LLVMGetParam(lowering->function, ENTRY_BEGIN + dimension),
                           offset, "");
}

/* Starts the loop over a thread's items, and returns the phi that holds its position along x. */
static LLVMValueRef begin_striding(const struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    LLVMValueRef first = build_position(lowering, 0);
    LLVMBasicBlockRef entry = LLVMGetInsertBlock(unit->builder), next = append_block(unit, "item");
    LLVMBuildBr(unit->builder, next);
    LLVMPositionBuilderAtEnd(unit->builder, next);
    LLVMValueRef x = LLVMBuildPhi(unit->builder, unit->i32, "");
    LLVMAddIncoming(x, &first, &entry, 1);
    return x;
}

/* Sends each of the body's returns on to the thread's next item. */
static void end_striding(const struct lowering *lowering, LLVMValueRef x) {
    struct unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMBasicBlockRef latch = append_block(unit, "next");
    FOR_EACH_BLOCK (block, lowering->function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (block == lowering->exit || !LLVMIsAReturnInst(terminator))
            continue;
        LLVMInstructionEraseFromParent(terminator);
        LLVMPositionBuilderAtEnd(builder, block);
        LLVMBuildBr(builder, latch);
    }
    LLVMPositionBuilderAtEnd(builder, latch);
    LLVMValueRef width =
        LLVMBuildMul(builder, read_register(unit, "nctaid", 0), read_register(unit, "ntid", 0), "");
    LLVMValueRef next = LLVMBuildAdd(builder, x, width, "");
    LLVMAddIncoming(x, &next, &latch, 1);
    LLVMBuildBr(builder, LLVMGetInstructionParent(x));
}

/* Returns whether the thread has an item. `x` is its position if it strides, and else null. */
static LLVMValueRef build_geometry_values(struct lowering *lowering, LLVMValueRef x,
                                          geometry_values values) {
    struct unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef entry = lowering->function, inside = const_int(unit->i1, 1);
    LLVMValueRef thread = lowering->block_is_group ? build_thread_in_group(lowering) : NULL;
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef extent = const_i32(unit, group_extent(lowering->variant, d));
        LLVMValueRef position, local_id, group_id;
        if (lowering->block_is_group) {
            LLVMValueRef begin = LLVMGetParam(entry, ENTRY_BEGIN + d);
            local_id = LLVMBuildURem(builder, thread, extent, "");
            thread = LLVMBuildUDiv(builder, thread, extent, "");
            group_id = LLVMBuildNSWAdd(builder, LLVMBuildExactUDiv(builder, begin, extent, ""),
                                       read_register(unit, "ctaid", d), "");
            position = LLVMBuildNSWAdd(builder, LLVMBuildNSWMul(builder, group_id, extent, ""),
                                       local_id, "");
        } else {
            position = x && !d ? x : build_position(lowering, d);
            local_id = LLVMBuildURem(builder, position, extent, "");
            group_id = LLVMBuildUDiv(builder, position, extent, "");
            LLVMValueRef end = LLVMGetParam(entry, ENTRY_END + d);
            inside = LLVMBuildAnd(builder, inside,
                                  LLVMBuildICmp(builder, LLVMIntULT, position, end, ""), "");
        }
        LLVMValueRef size = LLVMGetParam(entry, ENTRY_SIZE + d);
        lowering->global_id[d] =
            LLVMBuildAdd(builder, LLVMGetParam(entry, ENTRY_ORIGIN + d), position, "");
        values[BUILTIN_GLOBAL_ID][d] = lowering->global_id[d];
        values[BUILTIN_GLOBAL_SIZE][d] = size;
        values[BUILTIN_LOCAL_ID][d] = local_id;
        values[BUILTIN_LOCAL_SIZE][d] = extent;
        values[BUILTIN_GROUP_ID][d] = group_id;
        values[BUILTIN_GROUP_COUNT][d] = LLVMBuildExactUDiv(builder, size, extent, "");
    }
    return inside;
}

static LLVMValueRef declare_shared_memory(struct unit *unit) {
    LLVMValueRef shared = LLVMAddGlobalInAddressSpace(unit->module, LLVMArrayType2(unit->i8, 0),
                                                      "local_memory", SPACE_SHARED);
    LLVMSetAlignment(shared, LOCAL_ALIGNMENT);
    return shared;
}

/* The masks change no value. They tell LLVM that it may merge neighbouring accesses to local
 * memory, and compare an index with a count in 32 bits. */
static LLVMValueRef build_argument(const struct lowering *lowering, LLVMValueRef kernel,
                                   unsigned slot, LLVMValueRef shared) {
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
        value = build_byte_offset(unit, shared, LLVMBuildAnd(builder, value, mask, ""));
    }
    return LLVMBuildAddrSpaceCast(builder, value, unit->pointer, "");
}

/* In PTX, since both compilers would unroll a loop that seldom runs twice. */
static void zero_shared_memory(const struct lowering *lowering, LLVMValueRef shared) {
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
    LLVMValueRef operands[] = {shared, build_thread_in_group(lowering),
                               const_i32(unit, group_items(lowering->variant))};
    build_ptx(unit, text, PTX_ORDERS_MEMORY, unit->void_type, operands, COUNT_OF(operands));
}

static void adopt_body(const struct lowering *lowering, LLVMValueRef kernel,
                       geometry_values geometry) {
    struct unit *unit = lowering->unit;
    LLVMValueRef pass =
        LLVMBuildNSWAdd(unit->builder, LLVMGetParam(lowering->function, ENTRY_PASS),
                        build_control_load(lowering, offsetof(struct control, pass_base)), "");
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
            replace_instruction(instruction, pass);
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

    LLVMValueRef shared = declare_shared_memory(unit);
    for (unsigned slot = 0; slot < LLVMCountParams(kernel); slot++)
        LLVMReplaceAllUsesWith(LLVMGetParam(kernel, slot),
                               build_argument(lowering, kernel, slot, shared));
    geometry_values geometry;
    LLVMValueRef x = lowering->threads_stride ? begin_striding(lowering) : NULL;
    LLVMValueRef has_item = build_geometry_values(lowering, x, geometry);
    adopt_body(lowering, kernel, geometry);
    LLVMDeleteFunction(kernel);

    lowering->exit = append_block(unit, "exit");
    LLVMBuildCondBr(unit->builder, has_item, start, lowering->exit);
    LLVMPositionBuilderAtEnd(unit->builder, lowering->exit);
    LLVMBuildRetVoid(unit->builder);
    LLVMPositionBuilderAtEnd(unit->builder, start);
    lowering->start = LLVMBuildBr(unit->builder, body);
    if (x)
        end_striding(lowering, x);
    if (variant_has_local_memory(lowering->variant))
        zero_shared_memory(lowering, shared);
}
