#include "backend/cpu/item/row_starts.h"

#include "analysis/pointers.h"

#include <string.h>

enum { MOST_CHOICES = 4 };

static bool is_loaded(LLVMValueRef value, int depth) {
    if (!depth || !(LLVMIsAPHINode(value) || LLVMIsASelectInst(value)))
        return LLVMIsALoadInst(value);
    for (int i = LLVMIsASelectInst(value) ? 1 : 0; i < LLVMGetNumOperands(value); i++)
        if (!is_loaded(LLVMGetOperand(value, (unsigned)i), depth - 1))
            return false;
    return true;
}

/* The one term that is an offset from a table, or null. */
static const struct address_term *find_row(const struct unit *unit, const struct address *address) {
    const struct address_term *row = NULL;
    for (size_t t = 0; t < address->terms.count; t++) {
        const struct address_term *term = &address->terms.items[t];
        if (term->scale != 1 || LLVMTypeOf(term->index) != unit->i64 ||
            !is_loaded(term->index, MOST_CHOICES))
            continue;
        if (row)
            return NULL;
        row = term;
    }
    return row;
}

/* A freeze is where decompose_address stops. */
static LLVMValueRef build_base(struct unit *unit, LLVMValueRef buffer, LLVMValueRef offset) {
    return LLVMBuildFreeze(unit->builder, build_byte_offset(unit, buffer, offset), "");
}

static LLVMValueRef start_of(struct unit *unit, LLVMValueRef buffer, LLVMValueRef offset,
                             struct map *starts) {
    LLVMValueRef start = map_get(starts, offset);
    if (!start) {
        LLVMPositionBuilderBefore(
            unit->builder, LLVMIsAPHINode(offset) ? first_non_phi(LLVMGetInstructionParent(offset))
                                                  : LLVMGetNextInstruction(offset));
        start = build_base(unit, buffer, offset);
        mark_instruction(unit, start, ROW_START);
        map_put(unit->arena, starts, offset, start);
    }
    return start;
}

static void rebase(struct unit *unit, LLVMValueRef access, LLVMValueRef buffer,
                   struct map *starts) {
    LLVMValueRef old = accessed_pointer(access);
    struct address address = decompose_address(unit, old);
    const struct address_term *row = address.base == buffer ? find_row(unit, &address) : NULL;
    if (!row)
        return;
    LLVMValueRef pointer = start_of(unit, buffer, row->index, starts);
    LLVMPositionBuilderBefore(unit->builder, access);
    for (size_t t = 0; t < address.terms.count; t++) {
        struct address_term *term = &address.terms.items[t];
        if (term != row)
            pointer = LLVMBuildGEP2(unit->builder, LLVMArrayType2(unit->i8, (uint64_t)term->scale),
                                    pointer, &term->index, 1, "");
    }
    if (address.constant)
        pointer = build_byte_offset(unit, pointer, const_i64(unit, address.constant));
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(access); i++)
        if (LLVMGetOperand(access, i) == old)
            LLVMSetOperand(access, i, pointer);
    while (LLVMIsAGetElementPtrInst(old) && !LLVMGetFirstUse(old)) {
        LLVMValueRef unused = old;
        old = LLVMGetOperand(unused, 0);
        LLVMInstructionEraseFromParent(unused);
    }
}

static void mark_rows_of(struct unit *unit, LLVMValueRef function, LLVMValueRef buffer,
                         value_list accesses) {
    struct map starts = {0};
    for (size_t i = 0; i < accesses.count; i++)
        rebase(unit, accesses.items[i], buffer, &starts);

    /* The addresses that are left keep all their bits. */
    LLVMPositionBuilderBefore(unit->builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    LLVMValueRef anywhere = build_base(unit, buffer, const_i64(unit, 0));
    LLVMReplaceAllUsesWith(buffer, anywhere);
    LLVMSetOperand(LLVMGetOperand(anywhere, 0), 0, buffer);
}

void mark_row_starts(struct unit *unit, LLVMValueRef function) {
    value_list accesses = {0};
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (accessed_pointer(instruction))
                LIST_PUSH(unit->arena, accesses, instruction);
    for (unsigned slot = 0; slot < LLVMCountParams(function); slot++)
        if (LLVMGetStringAttributeAtIndex(function, slot + 1, ROWS_ATTRIBUTE,
                                          (unsigned)strlen(ROWS_ATTRIBUTE)))
            mark_rows_of(unit, function, LLVMGetParam(function, slot), accesses);
}
