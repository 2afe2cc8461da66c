/* The ways in which a gang stops early. One lane's fault stops them all, so masks never change. */
#include "backend/cpu/gang/gang.h"
#include "backend/cpu/task.h"
#include "ir/builtins.h"

LLVMValueRef task_field(const struct gang *gang, size_t offset) {
    return build_task_field(gang->unit, item_parameter(gang->item, gang->function, ITEM_TASK),
                            offset);
}

LLVMBasicBlockRef begin_stop(const struct gang *gang, LLVMValueRef condition) {
    LLVMBasicBlockRef stop = append_block(gang->unit, "stop"), rest = append_block(gang->unit, "");
    build_cold_branch(gang->unit, condition, stop, rest);
    LLVMPositionBuilderAtEnd(gang->builder, stop);
    return rest;
}

void give_up(const struct gang *gang, LLVMBasicBlockRef rest) {
    LLVMBuildRet(gang->builder, const_i32(gang->unit, GANG_GUESSED_WRONG));
    LLVMPositionBuilderAtEnd(gang->builder, rest);
}

static void end_stop(const struct gang *gang, LLVMValueRef lane, LLVMBasicBlockRef rest) {
    lane = LLVMBuildIntCast2(gang->builder, lane, gang->unit->i32, false, "");
    LLVMBuildRet(gang->builder, LLVMBuildNot(gang->builder, lane, ""));
    LLVMPositionBuilderAtEnd(gang->builder, rest);
}

static void record_site(const struct gang *gang, LLVMValueRef call) {
    LLVMBuildStore(gang->builder, LLVMGetOperand(call, 0),
                   task_field(gang, offsetof(struct task, fault.site)));
}

/* The i32 that an operand extends, or else the operand. */
static LLVMValueRef unextended(const struct gang *gang, LLVMValueRef operand) {
    bool extends = LLVMIsASExtInst(operand) || LLVMIsAZExtInst(operand);
    return extends && LLVMTypeOf(LLVMGetOperand(operand, 0)) == gang->unit->i32
               ? LLVMGetOperand(operand, 0)
               : operand;
}

static void record_operand(const struct gang *gang, LLVMValueRef operand, LLVMValueRef lane,
                           size_t field) {
    LLVMValueRef value;
    if (is_uniform(gang->divergence, operand)) {
        value = scalar_of(gang, operand);
    } else {
        LLVMValueRef source = unextended(gang, operand);
        LLVMTypeRef type = LLVMTypeOf(source);
        spill(gang, SPILL_FIRST, vectors_of(gang, source));
        value =
            LLVMBuildLoad2(gang->builder, type, spilled_lane(gang, SPILL_FIRST, type, lane), "");
        value = LLVMBuildIntCast2(gang->builder, value, gang->unit->i64,
                                  LLVMIsASExtInst(operand) != NULL, "");
    }
    LLVMBuildStore(gang->builder, value, task_field(gang, field));
}

/* Compares 32-bit lanes where it can, which halves the work. */
static struct vectors failing_lanes(const struct gang *gang, LLVMValueRef index,
                                    LLVMValueRef length) {
    struct vectors indices, lengths;
    bool is_signed = LLVMIsASExtInst(index);
    if (unextended(gang, index) != index && is_uniform(gang->divergence, length) &&
        (is_signed || !gang->item->variant->wide_buffers)) {
        LLVMValueRef most = const_i64(gang->unit, is_signed ? INT64_C(1) << 31 : UINT32_MAX);
        LLVMValueRef limit = build_simple_intrinsic(
            gang->unit, "llvm.umin", (LLVMValueRef[]){scalar_of(gang, length), most});
        limit = splat(gang, LLVMBuildTrunc(gang->builder, limit, gang->unit->i32, ""));
        indices = vectors_of(gang, unextended(gang, index));
        FOR_EACH_PART (part, gang)
            lengths.part[part] = limit;
    } else {
        indices = vectors_of(gang, index);
        lengths = vectors_of(gang, length);
    }
    struct vectors failing = {0};
    FOR_EACH_PART (part, gang)
        failing.part[part] = mask_and(
            gang, gang->mask.part[part],
            LLVMBuildICmp(gang->builder, LLVMIntUGE, indices.part[part], lengths.part[part], ""));
    return failing;
}

void emit_check(struct gang *gang, LLVMValueRef call) {
    LLVMValueRef index = LLVMGetOperand(call, CHECK_INDEX);
    LLVMValueRef length = LLVMGetOperand(call, CHECK_LENGTH);
    bool uniform = is_uniform(gang->divergence, call);
    struct vectors failing = uniform ? gang->mask : failing_lanes(gang, index, length);
    LLVMBasicBlockRef rest =
        begin_stop(gang, uniform ? LLVMBuildICmp(gang->builder, LLVMIntUGE, scalar_of(gang, index),
                                                 scalar_of(gang, length), "")
                                 : any_lane(gang, failing));
    if (builtin_selector(call) == GIVE_UP_SITE) {
        give_up(gang, rest);
        return;
    }
    LLVMValueRef lane = lowest_lane(gang, mask_bits(gang, failing));
    record_site(gang, call);
    record_operand(gang, index, lane, offsetof(struct task, fault.index));
    record_operand(gang, length, lane, offsetof(struct task, fault.length));
    end_stop(gang, lane, rest);
}

void emit_barrier(struct gang *gang, LLVMValueRef call) {
    record_site(gang, call); /* also for the driver, should another gang not come here */
    if (!gang->all_lanes) {
        struct vectors missing = {0};
        FOR_EACH_PART (part, gang)
            missing.part[part] =
                LLVMBuildXor(gang->builder, gang->entry_mask.part[part], gang->mask.part[part], "");
        LLVMBasicBlockRef rest = begin_stop(gang, any_lane(gang, missing));
        end_stop(gang, lowest_lane(gang, mask_bits(gang, missing)), rest);
    }
    if (!gang->is_group)
        emit_scalar(gang, call);
}

void emit_poll(struct gang *gang) {
    LLVMValueRef flag = LLVMBuildLoad2(gang->builder, gang->unit->pointer,
                                       task_field(gang, offsetof(struct task, stop)), "");
    LLVMValueRef stop = LLVMBuildLoad2(gang->builder, gang->unit->i32, flag, "");
    LLVMSetOrdering(stop, LLVMAtomicOrderingMonotonic);
    end_stop(gang, const_i32(gang->unit, 0),
             begin_stop(gang, LLVMBuildIsNotNull(gang->builder, stop, "")));
}
