#include "passes/footprint/values.h"

#include "analysis/pointers.h"
#include "base/numbers.h"
#include "ir/builtins.h"
#include "passes/footprint/divisions.h"

_Static_assert((unsigned)INPUT_PASS == BUILTIN_PASS, "inputs are numbered as built-ins are");

static const struct {
    LLVMOpcode opcode;
    const char *intrinsic;
    enum operation operation;
    unsigned detail;
} ARITHMETIC[] = {
    {LLVMAdd, NULL, OP_ADD, 0},
    {LLVMSub, NULL, OP_SUBTRACT, 0},
    {LLVMMul, NULL, OP_MULTIPLY, 0},
    {LLVMSDiv, NULL, OP_DIVIDE, SIGNED},
    {LLVMUDiv, NULL, OP_DIVIDE, 0},
    {LLVMSRem, NULL, OP_REMAINDER, SIGNED},
    {LLVMURem, NULL, OP_REMAINDER, 0},
    {LLVMShl, NULL, OP_SHIFT_LEFT, 0},
    {LLVMAShr, NULL, OP_SHIFT_RIGHT, SIGNED},
    {LLVMLShr, NULL, OP_SHIFT_RIGHT, 0},
    {LLVMAnd, NULL, OP_AND, 0},
    {LLVMOr, NULL, OP_OR, 0},
    {LLVMXor, NULL, OP_XOR, 0},
    {LLVMCall, "llvm.smin", OP_MIN, SIGNED},
    {LLVMCall, "llvm.umin", OP_MIN, 0},
    {LLVMCall, "llvm.smax", OP_MAX, SIGNED},
    {LLVMCall, "llvm.umax", OP_MAX, 0},
};

static const unsigned RELATIONS[] = {
    [LLVMIntEQ] = EQUAL,
    [LLVMIntNE] = UNEQUAL,
    [LLVMIntUGT] = GREATER,
    [LLVMIntUGE] = GREATER | EQUAL,
    [LLVMIntULT] = LESS,
    [LLVMIntULE] = LESS | EQUAL,
    [LLVMIntSGT] = SIGNED | GREATER,
    [LLVMIntSGE] = SIGNED | GREATER | EQUAL,
    [LLVMIntSLT] = SIGNED | LESS,
    [LLVMIntSLE] = SIGNED | LESS | EQUAL,
};

/* 0 for a value that has no term. */
static unsigned width_of(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return is_pointer(value) ? 64 : 0;
    return LLVMGetIntTypeWidth(type) <= 64 ? LLVMGetIntTypeWidth(type) : 0;
}

/* Null if an index is too wide. */
static const struct term *describe_address(struct kernel_values *values, LLVMValueRef pointer) {
    struct terms *terms = &values->terms;
    struct address address = decompose_address(values->unit, pointer);
    const struct term *offset = term_offset(terms, term_of(values, address.base), address.constant);
    for (size_t i = 0; i < address.terms.count; i++) {
        const struct term *index = term_of(values, address.terms.items[i].index);
        if (!index)
            return NULL;
        offset = term_add(terms, offset, address.terms.items[i].scale,
                          term_resize(terms, index, 64, true));
    }
    return offset;
}

const struct term *term_of(struct kernel_values *values, LLVMValueRef value) {
    const struct term *term = map_get(&values->by_value, value);
    unsigned width = width_of(value);
    if (term || !width)
        return term;
    int64_t constant = 0;
    if (is_constant_int(value, &constant) || LLVMIsAGlobalVariable(value) || LLVMIsNull(value))
        return term_constant(&values->terms, width, constant);
    if (LLVMIsAConstant(value) && opcode_of(value) == LLVMGetElementPtr)
        term = describe_address(values, value);
    /* Each use of an undefined value may see another number, so each gets its own atom. */
    return term ? term
                : term_unknown(&values->terms, width, arena_allocate(values->unit->arena, 1, 1),
                               values->blocks.items[values->blocks.count - 1]);
}

static const struct term *operand_term(struct kernel_values *values, LLVMValueRef user,
                                       unsigned index) {
    return term_of(values, LLVMGetOperand(user, index));
}

const value_list *roots_of(struct kernel_values *values, LLVMValueRef pointer) {
    while (opcode_of(pointer) == LLVMGetElementPtr)
        pointer = LLVMGetOperand(pointer, 0);
    value_list *roots = map_get(&values->roots, pointer);
    if (!roots) {
        roots = ARENA_NEW(values->unit->arena, value_list, 1);
        *roots = pointer_roots(values->unit, pointer);
        map_put(values->unit->arena, &values->roots, pointer, roots);
    }
    return roots;
}

/* ---- Inductions ---- */

static bool is_inside(const struct kernel_values *values, const struct loop *loop,
                      LLVMValueRef value) {
    return loop_contains(loop, cfg_block_of(values->cfg, value));
}

/* If `*value` is another value plus something that the loop does not change, moves to that other
 * value and returns what was added. */
static const struct term *peel_increment(struct kernel_values *values, const struct loop *loop,
                                         LLVMValueRef *value) {
    bool adds = is_addition(*value);
    if (!adds && opcode_of(*value) != LLVMSub)
        return NULL;
    unsigned fixed = adds && is_inside(values, loop, LLVMGetOperand(*value, 1)) ? 0 : 1;
    LLVMValueRef increment = LLVMGetOperand(*value, fixed);
    if (is_inside(values, loop, increment))
        return NULL;
    *value = LLVMGetOperand(*value, 1 - fixed);
    return term_scale(&values->terms, term_of(values, increment), adds ? 1 : -1);
}

static const struct term *find_step(struct kernel_values *values, const struct loop *loop,
                                    LLVMValueRef phi) {
    enum { MAX_INCREMENTS = 32 };
    const struct term *step = term_constant(&values->terms, width_of(phi), 0);
    LLVMValueRef value = phi_value_from(phi, loop->latch->ref);
    for (int i = 0; value != phi; i++) {
        const struct term *increment = NULL;
        if (i < MAX_INCREMENTS && is_inside(values, loop, value))
            increment = peel_increment(values, loop, &value);
        if (!increment)
            return NULL;
        step = term_add(&values->terms, step, 1, increment);
    }
    return step;
}

static const struct term *describe_phi(struct kernel_values *values, LLVMValueRef phi,
                                       const struct block *block) {
    if (LLVMCountIncoming(phi) == 1)
        return term_of(values, LLVMGetIncomingValue(phi, 0));
    const struct loop *loop = simple_loop_at(block);
    const struct term *step = loop ? find_step(values, loop, phi) : NULL;
    if (!step)
        return NULL;
    struct terms *terms = &values->terms;
    map_put(terms->arena, &values->steps, phi, (void *)step);
    return term_add(
        terms, term_of(values, phi_value_from(phi, loop->preheader->ref)), 1,
        term_apply(terms, OP_MULTIPLY, 0, step, term_counter(terms, loop, step->width)));
}

const struct term *induction_step(const struct kernel_values *values, LLVMValueRef phi) {
    return map_get(&values->steps, phi);
}

/* ---- Other instructions ---- */

static const struct term *describe_comparison(struct kernel_values *values,
                                              LLVMValueRef comparison) {
    struct terms *terms = &values->terms;
    LLVMValueRef a = LLVMGetOperand(comparison, 0), b = LLVMGetOperand(comparison, 1);
    unsigned relation = RELATIONS[LLVMGetICmpPredicate(comparison)];
    if (!is_pointer(a))
        return width_of(a) ? term_compare(terms, term_of(values, a), relation, term_of(values, b))
                           : NULL;
    if (!LLVMIsAArgument(a) || !LLVMIsNull(b) || relation_is_ordered(relation))
        return NULL;
    const struct term *is_null = term_input(terms, INPUT_IS_NULL, argument_number(a), 1);
    return relation == EQUAL ? is_null : term_not(terms, is_null);
}

static const struct term *describe_arithmetic(struct kernel_values *values,
                                              LLVMValueRef instruction) {
    struct terms *terms = &values->terms;
    LLVMOpcode opcode = is_addition(instruction) ? LLVMAdd : opcode_of(instruction);
    for (size_t i = 0; i < COUNT_OF(ARITHMETIC); i++)
        if (ARITHMETIC[i].opcode == opcode &&
            (opcode != LLVMCall || calls_intrinsic(instruction, ARITHMETIC[i].intrinsic)))
            return term_apply(terms, ARITHMETIC[i].operation, ARITHMETIC[i].detail,
                              operand_term(values, instruction, 0),
                              operand_term(values, instruction, 1));
    return NULL;
}

static const struct term *describe_call(struct kernel_values *values, LLVMValueRef call) {
    struct terms *terms = &values->terms;
    unsigned width = width_of(call);
    enum builtin builtin = builtin_called(call);
    if (builtin <= BUILTIN_PASS)
        return term_input(terms, (enum input)builtin,
                          builtin == BUILTIN_PASS ? 0 : builtin_selector(call), width);
    if (calls_intrinsic(call, "llvm.abs"))
        return term_apply(terms, OP_ABSOLUTE, 0, operand_term(values, call, 0), NULL);
    if (calls_intrinsic(call, "llvm.usub.sat")) {
        const struct term *a = operand_term(values, call, 0), *b = operand_term(values, call, 1);
        return term_select(terms, term_compare(terms, a, LESS, b), term_constant(terms, width, 0),
                           term_add(terms, a, -1, b));
    }
    return describe_arithmetic(values, call);
}

/* Null where nothing is known. An operation with a flag is read as one that gives the same result
 * while the flag holds: the program never depends on the poison that it is otherwise. */
static const struct term *describe(struct kernel_values *values, LLVMValueRef instruction,
                                   const struct block *block) {
    struct terms *terms = &values->terms;
    LLVMOpcode opcode = opcode_of(instruction);
    switch (opcode) {
    case LLVMPHI: return describe_phi(values, instruction, block);
    case LLVMAlloca: return term_constant(terms, 64, 0);
    case LLVMGetElementPtr: return describe_address(values, instruction);
    case LLVMFreeze: return operand_term(values, instruction, 0);
    case LLVMCall: return describe_call(values, instruction);
    case LLVMSelect:
        return term_select(terms, operand_term(values, instruction, 0),
                           operand_term(values, instruction, 1),
                           operand_term(values, instruction, 2));
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt: {
        const struct term *source = operand_term(values, instruction, 0);
        bool is_signed = opcode != LLVMZExt || LLVMGetNNeg(instruction);
        return source ? term_resize(terms, source, width_of(instruction), is_signed) : NULL;
    }
    case LLVMICmp: return describe_comparison(values, instruction);
    default: return describe_arithmetic(values, instruction);
    }
}

const struct term *edge_condition(struct kernel_values *values, const struct block *from,
                                  const struct block *to) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(from->ref);
    struct block *const *targets = from->successors.items;
    if (opcode_of(branch) != LLVMBr || !LLVMIsConditional(branch) || targets[0] == targets[1])
        return term_constant(&values->terms, 1, true);
    const struct term *condition = term_of(values, LLVMGetCondition(branch));
    return to == targets[0] ? condition : term_not(&values->terms, condition);
}

struct kernel_values *describe_values(struct unit *unit) {
    struct arena *arena = unit->arena;
    LLVMValueRef kernel = unit_kernel(unit);
    struct kernel_values *values = ARENA_NEW(arena, struct kernel_values, 1);
    *values =
        (struct kernel_values){.unit = unit, .cfg = cfg_build(unit, kernel), .terms.arena = arena};
    size_t count = values->cfg->blocks.count;
    values->blocks = (block_list){ARENA_NEW(arena, struct block *, count), count};
    for (size_t i = 0; i < count; i++)
        values->blocks.items[values->cfg->blocks.items[i]->tree_entry] =
            values->cfg->blocks.items[i];

    for (unsigned slot = 0; slot < LLVMCountParams(kernel); slot++) {
        LLVMValueRef parameter = LLVMGetParam(kernel, slot);
        unsigned width = width_of(parameter);
        if (width)
            map_put(arena, &values->by_value, parameter,
                    (void *)(is_pointer(parameter)
                                 ? term_constant(&values->terms, width, 0)
                                 : term_input(&values->terms, INPUT_SLOT, slot, width)));
    }
    for (size_t i = 0; i < count; i++) {
        const struct block *block = values->blocks.items[i];
        FOR_EACH_INSTRUCTION (instruction, block->ref) {
            unsigned width = width_of(instruction);
            if (!width)
                continue;
            const struct term *term = describe(values, instruction, block);
            term = term ? simplify_divisions(&values->terms, term)
                        : term_unknown(&values->terms, width, instruction, block);
            map_put(arena, &values->by_value, instruction, (void *)term);
        }
    }
    return values;
}
