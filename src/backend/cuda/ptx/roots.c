/* Square roots and their reciprocals in `float`, correctly rounded and with no branch.
 *
 * PTX's own instructions refine the hardware's estimate in the same way, but branch off for unusual
 * operands. Nothing overlaps across a branch, so a loop with few threads would wait out each step.
 */
#include "analysis/cfg.h"
#include "backend/cuda/ptx/lowering.h"

/* An operand under 2^-100 is scaled by 2^64, so that the residue is not subnormal. Zero and
 * infinity are their own roots. */
static const char ROOT[] = "{ .reg .pred tiny, own; .reg .f32 x, inverse, root, half, residue;\n"
                           "mov.f32 x, $1;\n"
                           "setp.lt.f32 tiny, x, 0f0D800000;\n"
                           "@tiny mul.rn.f32 x, x, 0f5F800000;\n"
                           "rsqrt.approx.ftz.f32 inverse, x;\n"
                           "mul.rn.f32 root, x, inverse;\n"
                           "mul.rn.f32 half, inverse, 0f3F000000;\n"
                           "neg.f32 residue, root;\n"
                           "fma.rn.f32 residue, residue, root, x;\n"
                           "fma.rn.f32 root, residue, half, root;\n"
                           "@tiny mul.rn.f32 root, root, 0f2F800000;\n"
                           "setp.eq.f32 own, x, 0f00000000;\n"
                           "setp.eq.or.f32 own, x, 0f7F800000, own;\n"
                           "selp.f32 $0, x, root, own; }";

/* Neither a root nor its reciprocal is ever subnormal. For zero and infinity the estimate is right,
 * and its error is NaN. */
static const char RECIPROCAL[] = "{ .reg .pred usual; .reg .f32 inverse, error;\n"
                                 "rcp.approx.ftz.f32 inverse, $1;\n"
                                 "neg.f32 error, $1;\n"
                                 "fma.rn.f32 error, error, inverse, 0f3F800000;\n"
                                 "setp.num.f32 usual, error, error;\n"
                                 "@usual fma.rn.f32 inverse, inverse, error, inverse;\n"
                                 "mov.f32 $0, inverse; }";

static bool is_exact_float(const struct unit *unit, LLVMValueRef value) {
    return LLVMTypeOf(value) == unit->f32 &&
           !(LLVMGetFastMathFlags(value) & LLVMFastMathApproxFunc);
}

static bool is_exact_root(const struct unit *unit, LLVMValueRef value) {
    return calls_intrinsic(value, "llvm.sqrt") && is_exact_float(unit, value);
}

bool loops_over_roots(const struct lowering *lowering) {
    enum { SMALL_KERNEL = 200 };
    const struct cfg *cfg = cfg_build(lowering->unit, lowering->function);
    value_list instructions = list_instructions(lowering->unit, lowering->function);
    for (size_t i = 0; instructions.count <= SMALL_KERNEL && i < instructions.count; i++) {
        const struct block *block = cfg_block_of(cfg, instructions.items[i]);
        if (block && block->loop && is_exact_root(lowering->unit, instructions.items[i]))
            return true;
    }
    return false;
}

static void replace_with_ptx(struct unit *unit, LLVMValueRef instruction, const char *text,
                             LLVMValueRef operand) {
    LLVMPositionBuilderBefore(unit->builder, instruction);
    replace_instruction(instruction, build_ptx(unit, text, PTX_PURE, unit->f32, &operand, 1));
}

void unbranch_roots(struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    value_list instructions = list_instructions(unit, lowering->function), roots = {0};
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef value = instructions.items[i];
        if (is_exact_root(unit, value))
            LIST_PUSH(unit->arena, roots, value);
        else if (opcode_of(value) == LLVMFDiv && is_exact_float(unit, value) &&
                 LLVMGetOperand(value, 0) == LLVMConstReal(unit->f32, 1) &&
                 calls_intrinsic(LLVMGetOperand(value, 1), "llvm.sqrt"))
            replace_with_ptx(unit, value, RECIPROCAL, LLVMGetOperand(value, 1));
    }
    for (size_t i = 0; i < roots.count; i++)
        replace_with_ptx(unit, roots.items[i], ROOT, LLVMGetOperand(roots.items[i], 0));
}
