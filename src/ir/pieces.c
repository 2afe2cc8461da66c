#include "ir/pieces.h"

#include "base/numbers.h"
#include "ir/values.h"

LLVMValueRef split_access(struct unit *unit, LLVMValueRef access, unsigned largest) {
    LLVMBuilderRef builder = unit->builder;
    bool is_store = LLVMIsAStoreInst(access);
    LLVMTypeRef type = LLVMTypeOf(is_store ? LLVMGetOperand(access, 0) : access);
    unsigned size = (unsigned)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(unit->module), type);
    if (largest % size == 0)
        return access;

    LLVMPositionBuilder(builder, LLVMGetInstructionParent(access), LLVMGetNextInstruction(access));
    LLVMTypeRef whole = LLVMIntTypeInContext(unit->context, 8 * size);
    LLVMValueRef value = is_store ? LLVMBuildBitCast(builder, LLVMGetOperand(access, 0), whole, "")
                                  : LLVMConstNull(whole);
    for (unsigned at = 0, piece = largest; at < size; at += piece) {
        while (piece > size - at)
            piece /= 2;
        LLVMTypeRef part_type = LLVMIntTypeInContext(unit->context, 8 * piece);
        LLVMValueRef shift = const_int(whole, 8 * at), moved;
        LLVMValueRef place =
            build_byte_offset(unit, LLVMGetOperand(access, is_store), const_i64(unit, at));
        if (is_store) {
            LLVMValueRef part = LLVMBuildLShr(builder, value, shift, "");
            moved = LLVMBuildStore(builder, LLVMBuildTrunc(builder, part, part_type, ""), place);
        } else {
            moved = LLVMBuildLoad2(builder, part_type, place, "");
            LLVMValueRef part = LLVMBuildZExt(builder, moved, whole, "");
            value = LLVMBuildOr(builder, value, LLVMBuildShl(builder, part, shift, ""), "");
        }
        LLVMSetAlignment(moved, MIN(piece, LLVMGetAlignment(access)));
    }
    if (!is_store) {
        value = LLVMBuildBitCast(builder, value, type, "");
        LLVMReplaceAllUsesWith(access, value);
    }
    LLVMInstructionEraseFromParent(access);
    return value;
}
