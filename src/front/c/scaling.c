#include "front/c/scaling.h"

#include "base/numbers.h"
#include "ir/builtins.h"

enum { SAFE_BITS = 62, SEARCH_DEPTH = 6 };

/* The value's magnitude is at most 2 to this power. */
static unsigned magnitude_bits(LLVMValueRef value, unsigned depth) {
    int64_t constant;
    if (is_constant_int(value, &constant)) {
        uint64_t magnitude = constant < 0 ? -(uint64_t)constant : (uint64_t)constant;
        return magnitude > 1 ? 64 - (unsigned)__builtin_clzll(magnitude - 1) : 0;
    }
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMSExt || opcode == LLVMZExt)
        return LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(value, 0))) - (opcode == LLVMSExt);
    if (depth == 0 || (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMMul))
        return 64;
    unsigned left = magnitude_bits(LLVMGetOperand(value, 0), depth - 1);
    unsigned right = magnitude_bits(LLVMGetOperand(value, 1), depth - 1);
    return opcode == LLVMMul ? left + right : MAX(left, right) + 1;
}

void build_magnitude_check(struct translation *translation, LLVMValueRef index,
                           LLVMValueRef limit) {
    struct unit *unit = translation->unit;
    int64_t bound;
    unsigned bits = magnitude_bits(index, SEARCH_DEPTH);
    if (is_constant_int(limit, &bound) && bits <= SAFE_BITS && INT64_C(1) << bits < bound)
        return;
    unsigned site =
        site_here(translation, SITE_FAILURE,
                  "an index is so far out of bounds that its address overflows", NO_PARAMETER);
    LLVMValueRef shifted = LLVMBuildAdd(unit->builder, index, limit, "");
    build_check(unit, site, shifted, LLVMBuildAdd(unit->builder, limit, limit, ""));
}

LLVMValueRef build_scaled(struct translation *translation, LLVMValueRef index, LLVMValueRef size) {
    struct unit *unit = translation->unit;
    LLVMValueRef one = const_i64(unit, 1);
    if (size == one)
        return index;
    /* A product of up to 2^63 cannot wrap as far as a valid offset. */
    if (magnitude_bits(index, SEARCH_DEPTH) + magnitude_bits(size, SEARCH_DEPTH) > SAFE_BITS + 1) {
        LLVMValueRef limit = LLVMBuildUDiv(unit->builder, const_i64(unit, INT64_C(1) << SAFE_BITS),
                                           LLVMBuildOr(unit->builder, size, one, ""), "");
        build_magnitude_check(translation, index, limit);
    }
    return LLVMBuildMul(unit->builder, index, size, "");
}
