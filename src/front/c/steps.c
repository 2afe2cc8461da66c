#include "front/c/steps.h"

enum { SMALL_INDEX = 1 << 24 };

struct step step_of(struct unit *unit, LLVMValueRef gep) {
    struct step step = {0};
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 1; i <= LLVMGetNumIndices(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned member = (unsigned)LLVMConstIntGetZExtValue(index);
            step.constant +=
                (int64_t)LLVMOffsetOfElement(LLVMGetModuleDataLayout(unit->module), type, member);
            type = LLVMStructGetTypeAtIndex(type, member);
            continue;
        }
        bool is_array = i > 1 && LLVMGetTypeKind(type) == LLVMArrayTypeKind;
        uint64_t length = is_array ? LLVMGetArrayLength2(type) : 0;
        if (i > 1)
            type = LLVMGetElementType(type);
        uint64_t scale = type_size(unit, type);
        int64_t constant;
        if (is_constant_int(index, &constant) && constant > -SMALL_INDEX &&
            constant < SMALL_INDEX && scale <= UINT32_MAX)
            step.constant += constant * (int64_t)scale;
        else if (scale)
            LIST_PUSH(unit->arena, step.subscripts, (struct subscript){index, scale, length});
    }
    return step;
}

bool extend_member_path(struct unit *unit, struct step *path, LLVMValueRef value) {
    if (!LLVMIsAGetElementPtrInst(value))
        return false;
    struct step step = step_of(unit, value);
    if (step.constant < 0)
        return false;
    for (size_t i = 0; i < step.subscripts.count; i++)
        if (step.subscripts.items[i].length <= 1) /* 1 may stand for a flexible member */
            return false;
    step.constant += path->constant;
    for (size_t i = 0; i < path->subscripts.count; i++)
        LIST_PUSH(unit->arena, step.subscripts, path->subscripts.items[i]);
    *path = step;
    return true;
}

uint64_t furthest_offset(const struct step *path) {
    uint64_t offset = (uint64_t)path->constant;
    for (size_t i = 0; i < path->subscripts.count; i++)
        offset += (path->subscripts.items[i].length - 1) * path->subscripts.items[i].scale;
    return offset;
}

LLVMValueRef follow_path(struct unit *unit, LLVMValueRef pointer, const struct step *path) {
    for (size_t i = 0; i < path->subscripts.count; i++) {
        const struct subscript *subscript = &path->subscripts.items[i];
        LLVMTypeRef array =
            LLVMArrayType2(LLVMArrayType2(unit->i8, subscript->scale), subscript->length);
        LLVMValueRef indices[] = {const_i64(unit, 0), subscript->index};
        pointer = LLVMBuildGEP2(unit->builder, array, pointer, indices, 2, "");
    }
    return advance_pointer(unit, pointer, (uint64_t)path->constant);
}
