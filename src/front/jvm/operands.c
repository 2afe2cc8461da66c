/* Values: their types, the operand stack, and their merging where control flow meets. */
#include "front/jvm/translator.h"

char stack_type(char type) {
    switch (type) {
    case 'V': return 0;
    case '[': return 'L';
    case 'Z':
    case 'B':
    case 'C':
    case 'S': return 'I';
    default: return type;
    }
}

LLVMTypeRef memory_type(const struct translator *t, char type) {
    if (type == 'F' || type == 'D')
        return type == 'F' ? t->unit->f32 : t->unit->f64;
    return LLVMIntTypeInContext(t->unit->context, 8 * (unsigned)primitive_size(type));
}

struct operand number(char type, LLVMValueRef value) {
    return (struct operand){.type = type, .value = value};
}

struct operand zero_of(struct translator *t, char type) {
    type = stack_type(type);
    if (type == 'L')
        return reference_to(t, t->null);
    return number(type, type ? LLVMConstNull(memory_type(t, type)) : NULL);
}

struct operand from_memory(struct translator *t, char type, LLVMValueRef value) {
    if (stack_type(type) != type)
        value = LLVMBuildIntCast2(t->builder, value, t->unit->i32, type == 'B' || type == 'S', "");
    return number(stack_type(type), value);
}

LLVMValueRef to_memory(struct translator *t, char type, struct operand operand) {
    LLVMValueRef value = operand.value;
    if (type == 'Z')
        value = LLVMBuildAnd(t->builder, value, const_i32(t->unit, 1), "");
    return type == operand.type ? value
                                : LLVMBuildTrunc(t->builder, value, memory_type(t, type), "");
}

LLVMValueRef compare(struct translator *t, LLVMIntPredicate predicate, LLVMValueRef a,
                     LLVMValueRef b) {
    return LLVMBuildICmp(t->builder, predicate, a, b, "");
}

LLVMValueRef choose(struct translator *t, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b) {
    if (a == b || LLVMIsAConstantInt(condition))
        return LLVMIsNull(condition) ? b : a;
    return LLVMBuildSelect(t->builder, condition, a, b, "");
}

LLVMValueRef both(struct translator *t, LLVMValueRef a, LLVMValueRef b) {
    return LLVMIsAConstantInt(b) ? choose(t, b, a, b) : choose(t, a, b, truth(t, false));
}

LLVMValueRef either(struct translator *t, LLVMValueRef a, LLVMValueRef b) {
    return LLVMIsAConstantInt(b) ? choose(t, b, b, a) : choose(t, a, truth(t, true), b);
}

/* ---- The stack ---- */

static bool is_wide(char type) {
    return type == 'J' || type == 'D';
}

void push_slot(struct translator *t, struct operand operand) {
    require_well_formed(t, t->frame->slot_count < t->frame->slot_limit);
    t->frame->slots[t->frame->slot_count++] = operand;
}

struct operand pop_slot(struct translator *t) {
    require_well_formed(t, t->frame->slot_count > t->frame->local_count);
    return t->frame->slots[--t->frame->slot_count];
}

void push(struct translator *t, struct operand operand) {
    if (operand.type)
        push_slot(t, operand);
    if (is_wide(operand.type))
        push_slot(t, (struct operand){0});
}

struct operand pop(struct translator *t, char type) {
    if (is_wide(type))
        pop_slot(t);
    struct operand operand = pop_slot(t);
    require_well_formed(t, operand.type == stack_type(type));
    return operand;
}

/* ---- Meeting ---- */

void arrive(struct translator *t, arrival_list *arrivals, const struct operand *slots,
            size_t count) {
    if (t->halted) {
        LLVMBuildRetVoid(t->builder);
        t->halted = false;
        return;
    }
    spend(t, count / 8);
    struct arrival arrival = {LLVMGetInsertBlock(t->builder),
                              arena_copy(t->arena, slots, count * sizeof *slots), count};
    LIST_PUSH(t->arena, *arrivals, arrival);
}

static LLVMValueRef merge_part(struct translator *t, arrival_list arrivals, size_t slot,
                               unsigned part) {
    LLVMValueRef first = arrivals.items[0].slots[slot].parts[part];
    bool differs = false;
    for (size_t i = 1; i < arrivals.count; i++)
        differs |= arrivals.items[i].slots[slot].parts[part] != first;
    if (!differs)
        return first;
    LLVMValueRef phi = LLVMBuildPhi(t->builder, LLVMTypeOf(first), "");
    for (size_t i = 0; i < arrivals.count; i++) {
        LLVMValueRef value = arrivals.items[i].slots[slot].parts[part];
        LLVMAddIncoming(phi, &value, &arrivals.items[i].block, 1);
    }
    return phi;
}

static struct operand merge_slot(struct translator *t, arrival_list arrivals, size_t slot) {
    struct operand merged = arrivals.items[0].slots[slot];
    for (size_t i = 1; i < arrivals.count; i++) {
        if (arrivals.items[i].slots[slot].type != merged.type)
            return (struct operand){0};
        merged.origins = unite(t, merged.origins, arrivals.items[i].slots[slot].origins);
    }
    for (unsigned part = 0; part < part_count(merged.type); part++)
        merged.parts[part] = merge_part(t, arrivals, slot, part);
    return merged;
}

void meet(struct translator *t, arrival_list arrivals, struct operand *slots) {
    LLVMBasicBlockRef block = arrivals.items[0].block;
    LLVMPositionBuilderAtEnd(t->builder, block);
    if (arrivals.count > 1) {
        block = append_block(t->unit, "");
        for (size_t i = 0; i < arrivals.count; i++) {
            require_well_formed(t, arrivals.items[i].slot_count == arrivals.items[0].slot_count);
            LLVMPositionBuilderAtEnd(t->builder, arrivals.items[i].block);
            LLVMBuildBr(t->builder, block);
        }
        LLVMPositionBuilderAtEnd(t->builder, block);
    }
    for (size_t slot = 0; slot < arrivals.items[0].slot_count; slot++)
        slots[slot] = merge_slot(t, arrivals, slot);
}

struct operand meet_results(struct translator *t, arrival_list arrivals) {
    struct operand result = {0};
    if (arrivals.count) {
        meet(t, arrivals, &result);
    } else {
        LLVMPositionBuilderAtEnd(t->builder, append_block(t->unit, "unreached"));
        t->halted = true;
    }
    return result;
}
