#include "backend/cpu/item/halves.h"

#include "analysis/cfg.h"
#include "ir/values.h"

enum { HALF = 64, WHOLE = 2 * HALF };

struct halves {
    LLVMValueRef low, high;
};

struct halving {
    struct unit *unit;
    LLVMBuilderRef builder;
    LLVMTypeRef whole;
    struct map halves; /* of the values that are done */
};

static LLVMValueRef shift(const struct halving *halving, LLVMOpcode opcode, LLVMValueRef value,
                          int64_t count) {
    return LLVMBuildBinOp(halving->builder, opcode, value, const_int(LLVMTypeOf(value), count), "");
}

static struct halves halves_of(const struct halving *halving, LLVMValueRef value) {
    const struct halves *known = map_get(&halving->halves, value);
    if (known)
        return *known;
    LLVMValueRef high = shift(halving, LLVMLShr, value, HALF);
    return (struct halves){LLVMBuildTrunc(halving->builder, value, halving->unit->i64, ""),
                           LLVMBuildTrunc(halving->builder, high, halving->unit->i64, "")};
}

static LLVMValueRef low_word(const struct halving *halving, LLVMValueRef value) {
    return LLVMBuildAnd(halving->builder, value, const_i64(halving->unit, UINT32_MAX), "");
}

static LLVMValueRef high_word(const struct halving *halving, LLVMValueRef value) {
    return shift(halving, LLVMLShr, value, 32);
}

static LLVMValueRef multiply_add(const struct halving *halving, LLVMValueRef a, LLVMValueRef b,
                                 LLVMValueRef c) {
    return LLVMBuildAdd(halving->builder, LLVMBuildMul(halving->builder, a, b, ""), c, "");
}

static struct halves multiply(const struct halving *halving, struct halves a, struct halves b) {
    LLVMBuilderRef builder = halving->builder;
    LLVMValueRef a0 = low_word(halving, a.low), a1 = high_word(halving, a.low);
    LLVMValueRef b0 = low_word(halving, b.low), b1 = high_word(halving, b.low);
    LLVMValueRef first =
        multiply_add(halving, a1, b0, high_word(halving, LLVMBuildMul(builder, a0, b0, "")));
    LLVMValueRef second = multiply_add(halving, a0, b1, low_word(halving, first));
    LLVMValueRef high = multiply_add(
        halving, a1, b1,
        LLVMBuildAdd(builder, high_word(halving, first), high_word(halving, second), ""));
    high = multiply_add(halving, a.low, b.high, multiply_add(halving, a.high, b.low, high));
    return (struct halves){LLVMBuildMul(builder, a.low, b.low, ""), high};
}

/* For addition, subtraction and logic. */
static struct halves combine(const struct halving *halving, LLVMOpcode opcode, struct halves a,
                             struct halves b) {
    LLVMBuilderRef builder = halving->builder;
    struct halves result = {LLVMBuildBinOp(builder, opcode, a.low, b.low, ""),
                            LLVMBuildBinOp(builder, opcode, a.high, b.high, "")};
    if (opcode != LLVMAdd && opcode != LLVMSub)
        return result;
    LLVMValueRef carry =
        LLVMBuildICmp(builder, LLVMIntULT, opcode == LLVMAdd ? result.low : a.low, b.low, "");
    result.high = LLVMBuildBinOp(builder, opcode, result.high,
                                 LLVMBuildZExt(builder, carry, halving->unit->i64, ""), "");
    return result;
}

/* The count is from 1 to 127. */
static struct halves shift_halves(const struct halving *halving, LLVMOpcode opcode,
                                  struct halves value, int64_t count) {
    bool left = opcode == LLVMShl;
    LLVMValueRef source = left ? value.low : value.high, target = left ? value.high : value.low;
    if (count < HALF) {
        target =
            LLVMBuildOr(halving->builder, shift(halving, left ? LLVMShl : LLVMLShr, target, count),
                        shift(halving, left ? LLVMLShr : LLVMShl, source, HALF - count), "");
        source = shift(halving, opcode, source, count);
    } else {
        target = shift(halving, opcode, source, count - HALF);
        source = opcode == LLVMAShr ? shift(halving, LLVMAShr, source, HALF - 1)
                                    : const_i64(halving->unit, 0);
    }
    return left ? (struct halves){source, target} : (struct halves){target, source};
}

static struct halves extend(const struct halving *halving, LLVMValueRef value, bool is_signed) {
    LLVMValueRef low =
        LLVMBuildIntCast2(halving->builder, value, halving->unit->i64, is_signed, "");
    return (struct halves){low, is_signed ? shift(halving, LLVMAShr, low, HALF - 1)
                                          : const_i64(halving->unit, 0)};
}

/* Null halves for an operation that it does not know. */
static struct halves halve(const struct halving *halving, LLVMValueRef instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    int64_t count = 0;
    switch (opcode) {
    case LLVMPHI:
        return (struct halves){LLVMBuildPhi(halving->builder, halving->unit->i64, ""),
                               LLVMBuildPhi(halving->builder, halving->unit->i64, "")};
    case LLVMZExt:
    case LLVMSExt:
        if (LLVMGetIntTypeWidth(LLVMTypeOf(first)) > HALF)
            break;
        return extend(halving, first, opcode == LLVMSExt);
    case LLVMMul:
    case LLVMAdd:
    case LLVMSub:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor: {
        struct halves a = halves_of(halving, first);
        struct halves b = halves_of(halving, LLVMGetOperand(instruction, 1));
        return opcode == LLVMMul ? multiply(halving, a, b) : combine(halving, opcode, a, b);
    }
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        if (!LLVMIsConstant(LLVMGetOperand(instruction, 1)) ||
            !is_constant_int(halves_of(halving, LLVMGetOperand(instruction, 1)).low, &count) ||
            count < 1 || count >= WHOLE)
            break;
        return shift_halves(halving, opcode, halves_of(halving, first), count);
    default: break;
    }
    return (struct halves){0};
}

/* Its users get the halves put together again, which is dead code where they are halved too. */
static void replace_by_halves(struct halving *halving, LLVMValueRef instruction,
                              struct halves halves) {
    LLVMBuilderRef builder = halving->builder;
    if (LLVMIsConstant(halves.low) && LLVMIsConstant(halves.high))
        return;
    if (LLVMIsAPHINode(instruction))
        LLVMPositionBuilderBefore(builder, first_non_phi(LLVMGetInstructionParent(instruction)));
    LLVMValueRef high =
        shift(halving, LLVMShl, LLVMBuildZExt(builder, halves.high, halving->whole, ""), HALF);
    LLVMValueRef joined =
        LLVMBuildOr(builder, high, LLVMBuildZExt(builder, halves.low, halving->whole, ""), "");
    struct halves *kept = arena_copy(halving->unit->arena, &halves, sizeof halves);
    map_put(halving->unit->arena, &halving->halves, joined, kept);
    map_put(halving->unit->arena, &halving->halves, instruction, kept);
    LLVMReplaceAllUsesWith(instruction, joined);
}

static void fill_phis(const struct halving *halving, LLVMValueRef phi) {
    struct halves own = halves_of(halving, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMPositionBuilderBefore(halving->builder, LLVMGetBasicBlockTerminator(from));
        /* A block that is listed twice must bring the same value each time. */
        struct halves incoming = {phi_value_from(own.low, from), phi_value_from(own.high, from)};
        if (!incoming.low)
            incoming = halves_of(halving, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(own.low, &incoming.low, &from, 1);
        LLVMAddIncoming(own.high, &incoming.high, &from, 1);
    }
}

static bool takes_low_half(const struct halving *halving, LLVMValueRef instruction) {
    return LLVMIsATruncInst(instruction) &&
           LLVMTypeOf(LLVMGetOperand(instruction, 0)) == halving->whole &&
           LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) <= HALF;
}

weft_status halve_long_integers(struct unit *unit) {
    struct halving halving = {
        .unit = unit, .builder = unit->builder, .whole = LLVMInt128TypeInContext(unit->context)};
    const block_list *blocks = &cfg_build(unit, unit_kernel(unit))->blocks;
    value_list found = {0};
    for (size_t b = 0; b < blocks->count; b++)
        FOR_EACH_INSTRUCTION (instruction, blocks->items[b]->ref)
            if (LLVMTypeOf(instruction) == halving.whole || takes_low_half(&halving, instruction))
                LIST_PUSH(unit->arena, found, instruction);

    for (size_t i = 0; i < found.count; i++) {
        LLVMValueRef instruction = found.items[i];
        LLVMPositionBuilderBefore(unit->builder, instruction);
        if (takes_low_half(&halving, instruction)) {
            LLVMValueRef low = halves_of(&halving, LLVMGetOperand(instruction, 0)).low;
            LLVMReplaceAllUsesWith(instruction,
                                   LLVMBuildTrunc(unit->builder, low, LLVMTypeOf(instruction), ""));
            continue;
        }
        struct halves halves = halve(&halving, instruction);
        if (halves.low)
            replace_by_halves(&halving, instruction, halves);
    }
    for (size_t i = 0; i < found.count; i++)
        if (LLVMIsAPHINode(found.items[i]))
            fill_phis(&halving, found.items[i]);
    return found.count ? unit_run_passes(unit, "function(instsimplify,adce)", NULL) : WEFT_OK;
}
