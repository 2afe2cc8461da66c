/* Finds the loads that may be permutations of registers, for windows.c. */
#include "backend/cpu/gang/patterns.h"

#include "base/numbers.h"

#include <stdlib.h>

/* Whether the index is worked out from the lane's number by steps that keep neighbours near. */
static bool is_smooth(const struct divergence *divergence, LLVMValueRef index, int depth) {
    if (is_uniform(divergence, index) || shape_of(divergence, index).kind == SHAPE_LINEAR)
        return llabs(shape_of(divergence, index).stride) <= LONGEST_STEP;
    int64_t factor;
    if (!depth || LLVMIsALoadInst(index) || LLVMIsAPHINode(index) || opcode_of(index) == LLVMXor ||
        builtin_called(index) != NOT_A_BUILTIN)
        return false;
    if ((opcode_of(index) == LLVMMul || opcode_of(index) == LLVMShl) &&
        !(is_constant_int(LLVMGetOperand(index, 1), &factor) && factor > 0 && factor <= 4))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(index); i++)
        if (!is_smooth(divergence, LLVMGetOperand(index, i), depth - 1))
            return false;
    return true;
}

static bool has_smooth_index(const struct divergence *divergence, const struct address *address) {
    for (size_t t = 0; t < address->terms.count; t++) {
        struct address_term term = address->terms.items[t];
        if (!is_uniform(divergence, term.index) &&
            (term.scale > LONGEST_STEP || !is_smooth(divergence, term.index, DEEPEST_INDEX)))
            return false;
    }
    return true;
}

/* The most that a value can be as an unsigned number, if its last few steps show that. */
static uint64_t greatest_value(LLVMValueRef value, int depth) {
    const uint64_t unknown = UINT32_MAX;
    int64_t constant;
    if (is_constant_int(value, &constant))
        return MIN((uint64_t)constant, unknown);
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    uint64_t any = bits < 32 ? (UINT64_C(1) << bits) - 1 : unknown;
    LLVMOpcode opcode = is_addition(value) ? LLVMAdd : opcode_of(value);
    if (!depth || !(opcode == LLVMZExt || opcode == LLVMSExt || LLVMIsABinaryOperator(value)))
        return any;
    LLVMValueRef first = LLVMGetOperand(value, 0);
    uint64_t a = greatest_value(first, depth - 1);
    if (opcode == LLVMZExt || opcode == LLVMSExt)
        return opcode == LLVMZExt || !(a >> (LLVMGetIntTypeWidth(LLVMTypeOf(first)) - 1)) ? a : any;
    uint64_t b = greatest_value(LLVMGetOperand(value, 1), depth - 1);
    switch (opcode) {
    case LLVMAdd: return MIN(a + b, any);
    case LLVMAnd: return MIN(a, b);
    case LLVMURem: return b < unknown ? MIN(a, b - 1) : any;
    case LLVMLShr:
        return is_constant_int(LLVMGetOperand(value, 1), &constant) && b < bits && bits - b < 32
                   ? (UINT64_C(1) << (bits - b)) - 1
                   : any;
    default: return any;
    }
}

uint64_t lookup_reach(struct unit *unit, const struct address *address, int64_t size) {
    uint64_t whole = LLVMIsAGlobalVariable(address->base)
                         ? type_size(unit, LLVMGlobalGetValueType(address->base))
                         : UINT64_MAX;
    if (address->terms.count != 1 || address->constant < 0 || address->terms.items[0].scale != size)
        return whole;
    uint64_t index = greatest_value(address->terms.items[0].index, DEEPEST_INDEX);
    return MIN(whole, (uint64_t)address->constant + (index + 1) * (uint64_t)size);
}

/* An index such as `i % 3` is smooth, but comes back to the start of a table. */
static bool has_short_period(const struct address *address) {
    LLVMValueRef index = address->terms.count == 1 ? address->terms.items[0].index : NULL;
    index = LLVMIsACastInst(index) ? LLVMGetOperand(index, 0) : index;
    LLVMOpcode opcode = index ? opcode_of(index) : 0;
    return (opcode == LLVMAnd || opcode == LLVMSRem || opcode == LLVMURem) &&
           constant_period(index);
}

enum lookup choose_lookup(struct unit *unit, const struct item *item,
                          const struct divergence *divergence, LLVMValueRef load,
                          const struct access_plan *plan) {
    int64_t size = (int64_t)type_size(unit, LLVMTypeOf(load));
    if (size > (int64_t)sizeof(int32_t))
        return LOOKUP_NONE;
    if (plan->pattern == ACCESS_LIKELY)
        return plan->step > 0 && plan->step * size <= LONGEST_STEP ? LOOKUP_WINDOW : LOOKUP_NONE;
    if (plan->pattern != ACCESS_SCATTERED)
        return LOOKUP_NONE;
    if (has_smooth_index(divergence, &plan->address) && !has_short_period(&plan->address))
        return LOOKUP_WINDOW;
    /* At a barrier, a table would have to be saved. */
    return is_unchanging(unit, load, plan) && !item->kernel->traits.has_barriers ? LOOKUP_TABLE
                                                                                 : LOOKUP_NONE;
}
