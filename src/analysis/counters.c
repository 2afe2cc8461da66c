#include "analysis/counters.h"

#include "ir/values.h"

enum { LARGEST_STEP = 1 << 20 };

static bool read_relation(struct loop_counter *counter, LLVMIntPredicate predicate, bool stays_if) {
    switch (predicate) {
    case LLVMIntEQ:
    case LLVMIntNE: return counter->step == 1 && stays_if == (predicate == LLVMIntNE);
    case LLVMIntSLE:
    case LLVMIntULE: counter->includes_end = true; return stays_if;
    case LLVMIntSLT:
    case LLVMIntULT: return stays_if;
    case LLVMIntSGT:
    case LLVMIntUGT: counter->includes_end = true; return !stays_if;
    default: return !stays_if;
    }
}

/* LLVM tests the counter itself where the end is a constant, and otherwise its next value. */
static bool read_tested(struct loop_counter *counter, const struct loop *loop,
                        LLVMValueRef tested) {
    bool is_next = !LLVMIsAPHINode(tested);
    if (is_next && opcode_of(tested) != LLVMAdd)
        return false;
    counter->phi = is_next ? LLVMGetOperand(tested, 0) : tested;
    if (!LLVMIsAPHINode(counter->phi) ||
        LLVMGetInstructionParent(counter->phi) != loop->header->ref)
        return false;
    LLVMValueRef next = phi_value_from(counter->phi, loop->latch->ref);
    if ((is_next && next != tested) || opcode_of(next) != LLVMAdd ||
        LLVMGetOperand(next, 0) != counter->phi ||
        !is_constant_int(LLVMGetOperand(next, 1), &counter->step) || counter->step < 1 ||
        counter->step > LARGEST_STEP)
        return false;
    int64_t end;
    if (is_next || !is_constant_int(counter->end, &end) || end < 0 ||
        end > INT32_MAX - LARGEST_STEP)
        return is_next;
    counter->end = const_int(LLVMTypeOf(tested), end + counter->step);
    return true;
}

bool find_loop_counter(const struct unit *unit, const struct cfg *cfg, const struct loop *loop,
                       struct loop_counter *counter) {
    if (!loop->preheader || !loop->latch)
        return false;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->latch->ref);
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) ||
        !LLVMIsAICmpInst(LLVMGetCondition(branch)))
        return false;
    LLVMValueRef test = LLVMGetCondition(branch);
    *counter = (struct loop_counter){.end = LLVMGetOperand(test, 1)};
    if ((LLVMTypeOf(counter->end) != unit->i32 && LLVMTypeOf(counter->end) != unit->i64) ||
        loop_contains(loop, cfg_block_of(cfg, counter->end)) ||
        !read_tested(counter, loop, LLVMGetOperand(test, 0)))
        return false;
    counter->start = phi_value_from(counter->phi, loop->preheader->ref);
    return read_relation(counter, LLVMGetICmpPredicate(test),
                         loop->latch->successors.items[0] == loop->header);
}
