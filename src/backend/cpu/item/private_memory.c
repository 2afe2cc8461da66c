/* A gang's private arrays live in the thread's scratch memory, since together they can outgrow a
 * stack. Where it can, an array is interleaved: element 0 of every lane, then element 1, so that a
 * uniform index is one vector access. Otherwise each lane has a block of its own. */
#include "backend/cpu/item/private_memory.h"

#include "analysis/pointers.h"
#include "backend/cpu/item/private_choices.h"
#include "base/numbers.h"
#include "ir/loops.h"
#include "passes/aliasing.h"

enum { WORD_BYTES = 8 };

struct array {
    LLVMValueRef alloca;
    value_list accesses, fills; /* those that use it through getelementptr alone */
    bool interleaves;           /* there are no others, and these are aligned */
    uint64_t granule;           /* the largest access */
};

static struct array survey_array(struct unit *unit, LLVMValueRef alloca) {
    struct array array = {.alloca = alloca, .interleaves = true, .granule = 1};
    value_list pending = {0};
    LIST_PUSH(unit->arena, pending, alloca);
    while (pending.count) {
        LLVMValueRef pointer = pending.items[--pending.count];
        FOR_EACH_USE (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsAGetElementPtrInst(user)) {
                LIST_PUSH(unit->arena, pending, user);
            } else if (LLVMIsAMemSetInst(user)) {
                LIST_PUSH(unit->arena, array.fills, user);
            } else if (is_load_or_store(user)) {
                uint64_t size = type_size(unit, accessed_type(user));
                array.granule = MAX(array.granule, size);
                array.interleaves &= has_aligned_offset(unit, pointer, size);
                LIST_PUSH(unit->arena, array.accesses, user);
            } else {
                array.interleaves = false;
            }
        }
    }
    return array;
}

/* Makes a memset a loop of stores, which the vectorizer can mask. Returns the store. */
static LLVMValueRef expand_fill(struct unit *unit, LLVMValueRef fill, uint64_t largest_store) {
    LLVMValueRef start = accessed_pointer(fill), length = LLVMGetOperand(fill, 2);
    uint64_t size = largest_store;
    while (size > 1 &&
           (LLVMConstIntGetZExtValue(length) % size || !has_aligned_offset(unit, start, size)))
        size /= 2;
    LLVMTypeRef type = LLVMIntTypeInContext(unit->context, (unsigned)size * 8);

    LLVMBasicBlockRef rest = LLVMGetInstructionParent(fill);
    split_block_before(unit, fill);
    LLVMValueRef byte = LLVMBuildZExtOrBitCast(unit->builder, LLVMGetOperand(fill, 1), type, "");
    LLVMValueRef value = LLVMBuildMul(unit->builder, byte, const_int(type, 0x0101010101010101), "");
    LLVMValueRef count = const_i32(unit, (int64_t)(LLVMConstIntGetZExtValue(length) / size));
    struct counted_loop loop = begin_counted_loop(unit, const_i32(unit, 0), count, 1);
    LLVMValueRef store = LLVMBuildStore(
        unit->builder, value, LLVMBuildGEP2(unit->builder, type, start, &loop.counter, 1, ""));
    LLVMSetAlignment(store, 1);
    end_counted_loop(unit, &loop);
    LLVMBuildBr(unit->builder, rest);
    LLVMInstructionEraseFromParent(fill);
    return store;
}

/* memory + shared * width + lane * lane_bytes */
static LLVMValueRef build_lane_address(struct unit *unit, const struct item *item,
                                       LLVMValueRef shared, uint64_t lane_bytes) {
    LLVMValueRef lane = item_lane(item);
    LLVMValueRef width = item_parameter(item, item->function, ITEM_WIDTH);
    LLVMValueRef row = build_byte_offset(unit, item_parameter(item, item->function, ITEM_PRIVATE),
                                         LLVMBuildMul(unit->builder, shared, width, ""));
    return LLVMBuildGEP2(unit->builder, LLVMArrayType2(unit->i8, lane_bytes), row, &lane, 1, "");
}

static void interleave_access(struct unit *unit, const struct item *item, LLVMValueRef access,
                              uint64_t start, uint64_t granule) {
    LLVMBuilderRef builder = unit->builder;
    LLVMPositionBuilderBefore(builder, access);
    struct address address = decompose_address(unit, accessed_pointer(access));
    address.constant += (int64_t)start;
    LLVMValueRef offset = build_narrow_offset(unit, &address, 1);
    LLVMValueRef within = const_i32(unit, 0);
    if (type_size(unit, accessed_type(access)) < granule) {
        within = LLVMBuildAnd(builder, offset, const_i32(unit, (int64_t)granule - 1), "");
        offset = LLVMBuildSub(builder, offset, within, "");
    }
    LLVMSetOperand(
        access, LLVMIsAStoreInst(access) ? 1 : 0,
        build_byte_offset(unit, build_lane_address(unit, item, offset, granule), within));
}

/* Returns the array's size. */
static uint64_t lower_array(struct unit *unit, const struct item *item, LLVMValueRef alloca,
                            uint64_t start) {
    uint64_t size = round_up(type_size(unit, LLVMGetAllocatedType(alloca)) *
                                 LLVMConstIntGetZExtValue(LLVMGetOperand(alloca, 0)),
                             WORD_BYTES);
    struct array array = survey_array(unit, alloca);
    for (size_t f = 0; f < array.fills.count; f++) {
        LLVMValueRef store =
            expand_fill(unit, array.fills.items[f], array.interleaves ? array.granule : WORD_BYTES);
        LIST_PUSH(unit->arena, array.accesses, store);
    }
    for (size_t a = 0; a < array.accesses.count; a++) {
        set_alias_region(unit, array.accesses.items[a],
                         arena_format(unit->arena, "private %zu", (size_t)start));
        if (array.interleaves)
            interleave_access(unit, item, array.accesses.items[a], start, array.granule);
    }
    LLVMPositionBuilderBefore(unit->builder, alloca);
    replace_instruction(alloca,
                        build_lane_address(unit, item, const_i32(unit, (int64_t)start), size));
    return size;
}

uint32_t lower_private_memory(struct unit *unit, const struct item *item) {
    index_private_choices(unit, item->function);
    value_list allocas = {0};
    FOR_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(item->function))
        if (LLVMIsAAllocaInst(instruction))
            LIST_PUSH(unit->arena, allocas, instruction);
    uint64_t bytes = 0;
    for (size_t a = 0; a < allocas.count; a++)
        bytes += lower_array(unit, item, allocas.items[a], bytes);
    return (uint32_t)bytes;
}
