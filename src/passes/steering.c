#include "passes/steering.h"

#include "analysis/cfg.h"
#include "ir/builtins.h"
#include "ir/values.h"

struct search {
    struct unit *unit;
    const struct cfg *cfg;
    struct map foldable; /* integers that are constants once every source is one */
    struct map sources;  /* one more than the source that a value is */
    struct map seen;
    struct steering *steering;
};

static bool is_integer(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind;
}

static bool is_foldable(const struct search *search, LLVMValueRef value) {
    return LLVMIsConstant(value) || map_get(&search->foldable, value);
}

static bool is_arithmetic(LLVMValueRef value) {
    return LLVMIsAInstruction(value) && (is_integer(value) || is_pointer(value)) &&
           !LLVMIsALoadInst(value) && builtin_called(value) == NOT_A_BUILTIN;
}

static void add_source(struct search *search, LLVMValueRef value, uintptr_t source) {
    map_put(search->unit->arena, &search->sources, value, (void *)(source + 1));
    map_put(search->unit->arena, &search->foldable, value, value);
}

static void classify(struct search *search, LLVMValueRef instruction) {
    if (builtin_called(instruction) == BUILTIN_GLOBAL_SIZE)
        add_source(search, instruction, SIZE_SOURCE + builtin_selector(instruction));
    if (!is_arithmetic(instruction) || LLVMIsAPHINode(instruction))
        return;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (!is_foldable(search, LLVMGetOperand(instruction, i)))
            return;
    map_put(search->unit->arena, &search->foldable, instruction, instruction);
}

static void keep(struct steering *steering, LLVMValueRef value, unsigned source) {
    for (unsigned i = 0; i < steering->count; i++)
        if (steering->sources[i] == source)
            return;
    if (steering->count == MAX_STEERING)
        return;
    steering->sources[steering->count] = (uint16_t)source;
    steering->masks[steering->count++] =
        UINT64_MAX >> (64 - LLVMGetIntTypeWidth(LLVMTypeOf(value)));
}

/* Keeps the sources that a value is computed from. */
static void trace(struct search *search, LLVMValueRef start) {
    struct arena *arena = search->unit->arena;
    value_list pending = {0};
    LIST_PUSH(arena, pending, start);
    while (pending.count) {
        LLVMValueRef value = pending.items[--pending.count];
        if (map_get(&search->seen, value))
            continue;
        map_put(arena, &search->seen, value, value);
        uintptr_t source = (uintptr_t)map_get(&search->sources, value);
        if (source)
            keep(search->steering, value, (unsigned)source - 1);
        for (int i = 0; is_arithmetic(value) && i < LLVMGetNumOperands(value); i++)
            LIST_PUSH(arena, pending, LLVMGetOperand(value, i));
    }
}

static void trace_bounds_and_divisors(struct search *search, LLVMValueRef instruction) {
    if (is_integer_division(instruction) && is_foldable(search, LLVMGetOperand(instruction, 1)))
        trace(search, LLVMGetOperand(instruction, 1));
    if (!LLVMIsABranchInst(instruction) || !LLVMIsConditional(instruction))
        return;
    const struct block *block = cfg_block_of(search->cfg, instruction);
    for (size_t i = 0; i < block->successors.count; i++)
        if (!loop_contains(block->loop, block->successors.items[i]))
            trace(search, LLVMGetCondition(instruction));
}

static void trace_strides_and_conditions(struct search *search, LLVMValueRef instruction) {
    if (is_foldable(search, instruction))
        return;
    LLVMOpcode opcode = opcode_of(instruction);
    bool shifts = opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (map_get(&search->foldable, operand) &&
            (opcode == LLVMMul || (shifts && i == 1) || LLVMTypeOf(operand) == search->unit->i1))
            trace(search, operand);
    }
}

static void visit_all(struct search *search, void (*visit)(struct search *, LLVMValueRef)) {
    for (size_t b = 0; b < search->cfg->blocks.count; b++) {
        FOR_EACH_INSTRUCTION (instruction, search->cfg->blocks.items[b]->ref)
            visit(search, instruction);
    }
}

void find_steering(struct unit *unit, struct steering *steering) {
    LLVMValueRef function = unit_kernel(unit);
    struct search search = {.unit = unit, .cfg = cfg_build(unit, function), .steering = steering};
    for (unsigned slot = 0; slot < LLVMCountParams(function); slot++)
        if (is_integer(LLVMGetParam(function, slot)))
            add_source(&search, LLVMGetParam(function, slot), slot);
    visit_all(&search, classify);
    visit_all(&search, trace_bounds_and_divisors);
    visit_all(&search, trace_strides_and_conditions);
}

static void fix_size(struct unit *unit, unsigned dimension, uint64_t size) {
    value_list instructions = list_instructions(unit, unit_kernel(unit));
    for (size_t i = 0; i < instructions.count; i++)
        if (builtin_called(instructions.items[i]) == BUILTIN_GLOBAL_SIZE &&
            builtin_selector(instructions.items[i]) == dimension)
            replace_instruction(instructions.items[i], const_i32(unit, (int64_t)size));
}

void fix_steering(struct unit *unit, const struct steering *steering,
                  const struct fixed_values *fixed) {
    for (unsigned i = 0; i < steering->count; i++) {
        if (!bits_has(&fixed->which, i))
            continue;
        if (steering->sources[i] >= SIZE_SOURCE) {
            fix_size(unit, steering->sources[i] - SIZE_SOURCE, fixed->values[i]);
            continue;
        }
        LLVMValueRef slot = LLVMGetParam(unit_kernel(unit), steering->sources[i]);
        LLVMReplaceAllUsesWith(slot, LLVMConstInt(LLVMTypeOf(slot), fixed->values[i], false));
    }
}
