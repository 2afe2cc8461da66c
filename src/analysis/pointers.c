#include "analysis/pointers.h"

#include "base/map.h"
#include "ir/builtins.h"

LLVMValueRef accessed_pointer(LLVMValueRef instruction) {
    if (LLVMIsALoadInst(instruction) || LLVMIsAMemSetInst(instruction))
        return LLVMGetOperand(instruction, 0);
    if (LLVMIsAStoreInst(instruction))
        return LLVMGetOperand(instruction, 1);
    if (builtin_called(instruction) == BUILTIN_ATOMIC)
        return LLVMGetOperand(instruction, ATOMIC_ADDRESS);
    return NULL;
}

LLVMTypeRef accessed_type(LLVMValueRef instruction) {
    return LLVMTypeOf(LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 0) : instruction);
}

static bool is_atomic_other_than(LLVMValueRef instruction, enum atomic_operation operation) {
    return builtin_called(instruction) == BUILTIN_ATOMIC &&
           builtin_selector(instruction) != operation;
}

bool access_reads(LLVMValueRef instruction) {
    return LLVMIsALoadInst(instruction) || is_atomic_other_than(instruction, ATOMIC_STORE);
}

bool access_writes(LLVMValueRef instruction) {
    return LLVMIsAStoreInst(instruction) || LLVMIsAMemSetInst(instruction) ||
           is_atomic_other_than(instruction, ATOMIC_LOAD);
}

static void add_offsets(struct unit *unit, LLVMValueRef gep, struct address *address) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        int64_t constant = 0;
        bool is_constant = is_constant_int(index, &constant);
        uint64_t offset = 0;
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            offset = LLVMOffsetOfElement(LLVMGetModuleDataLayout(unit->module), type,
                                         (unsigned)constant);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)constant);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            uint64_t scale = type_size(unit, type);
            if (is_constant)
                offset = (uint64_t)constant * scale;
            else if (scale)
                LIST_PUSH(unit->arena, address->terms,
                          (struct address_term){index, (int64_t)scale});
        }
        address->constant = (int64_t)((uint64_t)address->constant + offset);
    }
}

struct address decompose_address(struct unit *unit, LLVMValueRef pointer) {
    struct address address = {.base = pointer};
    while (opcode_of(address.base) == LLVMGetElementPtr) {
        add_offsets(unit, address.base, &address);
        address.base = LLVMGetOperand(address.base, 0);
    }
    return address;
}

bool has_aligned_offset(struct unit *unit, LLVMValueRef pointer, uint64_t size) {
    struct address address = decompose_address(unit, pointer);
    uint64_t offsets = (uint64_t)address.constant;
    for (size_t t = 0; t < address.terms.count; t++)
        offsets |= (uint64_t)address.terms.items[t].scale;
    return offsets % size == 0;
}

LLVMValueRef build_narrow_offset(struct unit *unit, const struct address *address, int64_t step) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef offset = const_i32(unit, address->constant / step);
    for (size_t t = 0; t < address->terms.count; t++) {
        struct address_term term = address->terms.items[t];
        LLVMValueRef index = LLVMBuildIntCast2(builder, term.index, unit->i32, true, "");
        offset =
            LLVMBuildAdd(builder, offset,
                         LLVMBuildMul(builder, index, const_i32(unit, term.scale / step), ""), "");
    }
    return offset;
}

static value_list trace(struct unit *unit, LLVMValueRef pointer, bool *has_offset) {
    value_list roots = {0}, pending = {0};
    struct map seen = {0};
    LIST_PUSH(unit->arena, pending, pointer);
    while (pending.count) {
        LLVMValueRef value = pending.items[--pending.count];
        if (map_get(&seen, value))
            continue;
        map_put(unit->arena, &seen, value, value);
        LLVMOpcode opcode = opcode_of(value);
        if (!opcode || opcode == LLVMAlloca) {
            LIST_PUSH(unit->arena, roots, value);
            continue;
        }
        *has_offset |= opcode == LLVMGetElementPtr;
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
            if (is_pointer(LLVMGetOperand(value, i)))
                LIST_PUSH(unit->arena, pending, LLVMGetOperand(value, i));
    }
    return roots;
}

value_list pointer_roots(struct unit *unit, LLVMValueRef pointer) {
    bool has_offset = false;
    return trace(unit, pointer, &has_offset);
}

bool is_row_start(const struct unit *unit, LLVMValueRef pointer) {
    return LLVMIsAFreezeInst(pointer) && has_metadata(unit, pointer, ROW_START);
}

bool points_to_start(struct unit *unit, LLVMValueRef pointer) {
    if (is_row_start(unit, pointer))
        return true;
    bool has_offset = false;
    trace(unit, pointer, &has_offset);
    return !has_offset;
}
