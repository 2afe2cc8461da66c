/* Division of 32-bit integers. The hardware has none, and most of what ptxas puts in its place
 * works out the divisor's reciprocal, which a loop cannot keep if the divisor changes. */
#include "analysis/cfg.h"
#include "backend/cuda/ptx/lowering.h"

/* Operands under 2^23 are exact as floats. The reciprocal is within an ulp, and exact for 1, so the
 * quotient is within a half, and rounds to the right one or the next. Adding 2^23 rounds it. */
static const char THROUGH_FLOATS[] = "{ .reg .pred large; .reg .b32 both, x, inverse, less, rest;\n"
                                     "or.b32 both, $1, $2;\n"
                                     "setp.ge.u32 large, both, 0x800000;\n"
                                     "@large bra in_full;\n"
                                     "cvt.rn.f32.s32 x, $1;\n"
                                     "cvt.rn.f32.s32 inverse, $2;\n"
                                     "rcp.approx.ftz.f32 inverse, inverse;\n"
                                     "fma.rn.f32 x, x, inverse, 0f4B000000;\n"
                                     "sub.s32 less, 0x4B000000, x;\n"
                                     "mad.lo.s32 rest, less, $2, $1;\n"
                                     "%s\n"
                                     "bra done;\n"
                                     "in_full: %s $0, $1, $2;\n"
                                     "done: }";
static const char CORRECT_QUOTIENT[] = "shr.s32 rest, rest, 31; sub.s32 $0, rest, less;";
static const char CORRECT_REMAINDER[] = "add.s32 x, rest, $2; min.u32 $0, rest, x;";

/* A GPU has no trouble with MIN % -1, so it needs no `d == -1 ? 1 : d` (ir/arithmetic.h). */
static LLVMValueRef without_guard(const struct unit *unit, LLVMValueRef guarded) {
    if (!LLVMIsASelectInst(guarded) || LLVMGetOperand(guarded, 1) != const_i32(unit, 1))
        return guarded;
    LLVMValueRef test = LLVMGetOperand(guarded, 0), divisor = LLVMGetOperand(guarded, 2);
    bool is_guard = LLVMIsAICmpInst(test) && LLVMGetICmpPredicate(test) == LLVMIntEQ &&
                    LLVMGetOperand(test, 0) == divisor &&
                    LLVMGetOperand(test, 1) == const_i32(unit, -1);
    return is_guard ? divisor : guarded;
}

static void replace_division(struct unit *unit, const struct cfg *cfg, LLVMValueRef division) {
    LLVMOpcode opcode = opcode_of(division);
    bool is_remainder = opcode == LLVMSRem || opcode == LLVMURem;
    LLVMValueRef given = LLVMGetOperand(division, 1);
    LLVMValueRef divisor = opcode == LLVMSRem ? without_guard(unit, given) : given;
    const char *operation = arena_format(unit->arena, "%s.%c32", is_remainder ? "rem" : "div",
                                         opcode == LLVMSRem || opcode == LLVMSDiv ? 's' : 'u');
    const struct block *block = cfg_block_of(cfg, division);
    const char *text;
    if (block && block->loop && loop_contains(block->loop, cfg_block_of(cfg, divisor)))
        text = arena_format(unit->arena, THROUGH_FLOATS,
                            is_remainder ? CORRECT_REMAINDER : CORRECT_QUOTIENT, operation);
    else if (divisor != given)
        text = arena_format(unit->arena, "%s $0, $1, $2;", operation);
    else
        return;
    LLVMPositionBuilderBefore(unit->builder, division);
    LLVMValueRef operands[] = {LLVMGetOperand(division, 0), divisor};
    replace_instruction(division, build_ptx(unit, text, PTX_PURE, unit->i32, operands, 2));
}

void shorten_divisions(struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    const struct cfg *cfg = cfg_build(unit, lowering->function);
    value_list instructions = list_instructions(unit, lowering->function);
    for (size_t i = 0; i < instructions.count; i++)
        if (is_integer_division(instructions.items[i]) &&
            LLVMTypeOf(instructions.items[i]) == unit->i32)
            replace_division(unit, cfg, instructions.items[i]);
}
