/* Turns choices between private pointers into choices between numbers, as where two rows of a table
 * swap at each turn of a loop. Such arrays can then be interleaved like any other. */
#include "backend/cpu/item/private_choices.h"

#include "analysis/pointers.h"
#include "base/numbers.h"

enum { WORD_BYTES = 8 };

/* Pointers that are computed from one another. */
struct family {
    value_list arrays, choices;
    bool has_strangers; /* pointers to other memory */
    uint64_t step;      /* bytes that divide every offset that is chosen */
    struct map index_of;
};

static bool is_choice(LLVMValueRef value) {
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

static bool is_derived(LLVMValueRef value) {
    return is_choice(value) || LLVMIsAGetElementPtrInst(value);
}

static struct family find_family(struct unit *unit, LLVMValueRef array, struct map *seen) {
    struct family family = {.step = WORD_BYTES};
    value_list pending = {0};
    LIST_PUSH(unit->arena, pending, array);
    while (pending.count) {
        LLVMValueRef pointer = pending.items[--pending.count];
        if (!LLVMIsAAllocaInst(pointer) && !is_derived(pointer)) {
            family.has_strangers = true;
            continue;
        }
        if (map_get(seen, pointer))
            continue;
        map_put(unit->arena, seen, pointer, pointer);
        if (LLVMIsAAllocaInst(pointer))
            LIST_PUSH(unit->arena, family.arrays, pointer);
        if (is_choice(pointer))
            LIST_PUSH(unit->arena, family.choices, pointer);
        FOR_EACH_USE (use, pointer)
            if (is_derived(LLVMGetUser(use)))
                LIST_PUSH(unit->arena, pending, LLVMGetUser(use));
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(pointer); i++) {
            LLVMValueRef source = LLVMGetOperand(pointer, i);
            if (!is_pointer(source))
                continue;
            LIST_PUSH(unit->arena, pending, source);
            while (is_choice(pointer) && !has_aligned_offset(unit, source, family.step))
                family.step /= 2;
        }
    }
    return family;
}

/* Gives each of the arrays a place in one. */
static LLVMValueRef merge_arrays(struct unit *unit, struct family *family) {
    uint64_t size = 0;
    for (size_t a = 0; a < family->arrays.count; a++) {
        LLVMValueRef array = family->arrays.items[a];
        map_put(unit->arena, &family->index_of, array,
                const_i32(unit, (int64_t)(size / family->step)));
        size += round_up(type_size(unit, LLVMGetAllocatedType(array)), WORD_BYTES);
    }
    LLVMPositionBuilderBefore(unit->builder, family->arrays.items[0]);
    return build_variable(unit, LLVMArrayType2(unit->i8, size));
}

/* In steps from the start of the merged array. It is computed where the pointer is. */
static LLVMValueRef index_of(struct unit *unit, struct family *family, LLVMValueRef pointer) {
    LLVMValueRef index = map_get(&family->index_of, pointer);
    if (index)
        return index;
    if (LLVMIsASelectInst(pointer)) {
        LLVMValueRef first = index_of(unit, family, LLVMGetOperand(pointer, 1));
        LLVMValueRef second = index_of(unit, family, LLVMGetOperand(pointer, 2));
        LLVMPositionBuilderBefore(unit->builder, pointer);
        index = LLVMBuildSelect(unit->builder, LLVMGetOperand(pointer, 0), first, second, "");
    } else {
        struct address address = decompose_address(unit, pointer);
        index = index_of(unit, family, address.base);
        LLVMPositionBuilderBefore(unit->builder, pointer);
        index = LLVMBuildAdd(unit->builder, index,
                             build_narrow_offset(unit, &address, (int64_t)family->step), "");
    }
    map_put(unit->arena, &family->index_of, pointer, index);
    return index;
}

static void index_choices(struct unit *unit, struct family *family) {
    value_list choices = family->choices;
    for (size_t c = 0; c < choices.count; c++)
        if (LLVMIsAPHINode(choices.items[c])) {
            LLVMPositionBuilderBefore(unit->builder, choices.items[c]);
            map_put(unit->arena, &family->index_of, choices.items[c],
                    LLVMBuildPhi(unit->builder, unit->i32, ""));
        }
    for (size_t c = 0; c < choices.count; c++) {
        LLVMValueRef choice = choices.items[c], index = index_of(unit, family, choice);
        for (unsigned i = 0; LLVMIsAPHINode(choice) && i < LLVMCountIncoming(choice); i++) {
            LLVMValueRef incoming = index_of(unit, family, LLVMGetIncomingValue(choice, i));
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(choice, i);
            LLVMAddIncoming(index, &incoming, &from, 1);
        }
    }
}

static void rebase(struct unit *unit, const struct family *family, value_list pointers,
                   LLVMValueRef merged) {
    LLVMTypeRef step = LLVMArrayType2(unit->i8, family->step);
    for (size_t p = 0; p < pointers.count; p++) {
        LLVMValueRef pointer = pointers.items[p], index = map_get(&family->index_of, pointer);
        LLVMPositionBuilderBefore(
            unit->builder,
            LLVMIsAPHINode(pointer) ? first_non_phi(LLVMGetInstructionParent(pointer)) : pointer);
        replace_instruction(pointer, LLVMBuildGEP2(unit->builder, step, merged, &index, 1, ""));
    }
}

void index_private_choices(struct unit *unit, LLVMValueRef function) {
    struct map seen = {0};
    LIST(struct family) families = {0};
    FOR_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(instruction))
            LIST_PUSH(unit->arena, families, find_family(unit, instruction, &seen));
    for (size_t f = 0; f < families.count; f++) {
        struct family *family = &families.items[f];
        if (!family->choices.count || family->has_strangers)
            continue;
        LLVMValueRef merged = merge_arrays(unit, family);
        index_choices(unit, family);
        rebase(unit, family, family->choices, merged);
        rebase(unit, family, family->arrays, merged);
    }
}
