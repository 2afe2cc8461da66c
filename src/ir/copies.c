#include "ir/copies.h"

LLVMValueRef copy_or_original(const struct map *copies, LLVMValueRef value) {
    LLVMValueRef copy = map_get(copies, value);
    return copy ? copy : value;
}

LLVMBasicBlockRef block_copy_or_original(const struct map *copies, LLVMBasicBlockRef block) {
    return LLVMValueAsBasicBlock(copy_or_original(copies, LLVMBasicBlockAsValue(block)));
}

void set_block_copy(struct unit *unit, struct map *copies, LLVMBasicBlockRef block,
                    LLVMBasicBlockRef copy) {
    map_put(unit->arena, copies, LLVMBasicBlockAsValue(block), LLVMBasicBlockAsValue(copy));
}

void copy_instruction(struct unit *unit, struct map *copies, LLVMValueRef original) {
    LLVMValueRef copy;
    if (LLVMIsAPHINode(original)) {
        copy = LLVMBuildPhi(unit->builder, LLVMTypeOf(original), "");
    } else {
        copy = LLVMInstructionClone(original);
        LLVMInsertIntoBuilder(unit->builder, copy);
    }
    map_put(unit->arena, copies, original, copy);
}

void connect_instruction(const struct map *copies, LLVMValueRef original) {
    LLVMValueRef copy = map_get(copies, original);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(original); i++) {
        LLVMValueRef operand = copy_or_original(copies, LLVMGetOperand(original, i));
        if (LLVMIsAPHINode(original)) {
            LLVMBasicBlockRef from =
                block_copy_or_original(copies, LLVMGetIncomingBlock(original, i));
            LLVMAddIncoming(copy, &operand, &from, 1);
        } else {
            LLVMSetOperand(copy, i, operand);
        }
    }
}

void copy_block(struct unit *unit, struct map *copies, LLVMBasicBlockRef block) {
    LLVMBasicBlockRef copy = append_block(unit, "");
    set_block_copy(unit, copies, block, copy);
    LLVMPositionBuilderAtEnd(unit->builder, copy);
    FOR_EACH_INSTRUCTION (instruction, block)
        copy_instruction(unit, copies, instruction);
}

void connect_block(const struct map *copies, LLVMBasicBlockRef block) {
    FOR_EACH_INSTRUCTION (instruction, block)
        connect_instruction(copies, instruction);
}

LLVMValueRef build_again(struct unit *unit, const struct map *copies, LLVMValueRef value) {
    if (map_get(copies, value) || !LLVMIsAInstruction(value) || LLVMIsAAllocaInst(value))
        return copy_or_original(copies, value);
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        LLVMSetOperand(copy, i, build_again(unit, copies, LLVMGetOperand(value, i)));
    LLVMInsertIntoBuilder(unit->builder, copy);
    return copy;
}
