/* How much room a new array needs when its length differs between work items. */
#include "front/jvm/translator.h"

#include "base/numbers.h"
#include "ir/limits.h"

enum { MAX_STEPS = 200 };

/* The low 32 bits of a value are those of factor * unknown + a number from `least` to `most`.
 * Keeping one unknown lets it cancel, as in (i + 1) * 6 - i * 6. */
struct span {
    LLVMValueRef unknown; /* null if the factor is 0 */
    uint32_t factor;
    int64_t least, most;
};

struct search {
    struct translator *t;
    unsigned steps;
    value_list parameters; /* that it has met */
};

static struct span span_of(struct search *search, LLVMValueRef value);

static struct span opaque(LLVMValueRef value) {
    return (struct span){value, 1, 0, 0};
}

static struct span between(int64_t least, int64_t most) {
    return (struct span){NULL, 0, least, most};
}

/* Any int, unless the span is known. */
static struct span operand_range(struct search *search, LLVMValueRef value, unsigned operand) {
    struct span span = span_of(search, LLVMGetOperand(value, operand));
    return span.factor ? between(INT32_MIN, INT32_MAX) : span;
}

static struct span scaled(struct span span, int64_t by) {
    return (struct span){span.unknown, span.factor * (uint32_t)by,
                         MIN(span.least * by, span.most * by),
                         MAX(span.least * by, span.most * by)};
}

static struct span span_of_arithmetic(struct search *search, LLVMValueRef value) {
    struct span a = span_of(search, LLVMGetOperand(value, 0));
    struct span b = span_of(search, LLVMGetOperand(value, 1));
    if (opcode_of(value) == LLVMMul) {
        if (!b.factor && b.least == b.most)
            return scaled(a, b.most);
        if (!a.factor && a.least == a.most)
            return scaled(b, a.most);
        bool are_sizes = !a.factor && !b.factor && a.least >= 0 && b.least >= 0;
        return are_sizes ? between(a.least * b.least, a.most * b.most) : opaque(value);
    }
    if (opcode_of(value) == LLVMSub)
        b = scaled(b, -1);
    if (a.factor && b.factor && a.unknown != b.unknown)
        return opaque(value);
    return (struct span){a.factor ? a.unknown : b.unknown, a.factor + b.factor, a.least + b.least,
                         a.most + b.most};
}

/* Of an i32 and a number that is not negative. */
static struct span span_of_part(struct search *search, LLVMValueRef value) {
    struct span a = operand_range(search, value, 0), b = operand_range(search, value, 1);
    if (LLVMTypeOf(value) != search->t->unit->i32 || b.least < 0)
        return opaque(value);
    if (opcode_of(value) == LLVMAnd)
        return between(0, b.most);
    if (opcode_of(value) == LLVMSRem)
        return between(a.least < 0 ? -b.most : 0, MAX(b.most - 1, 0));
    return between(MIN(a.least, 0), MAX(a.most, 0) / MAX(b.least, 1));
}

static struct span span_of_choice(struct search *search, LLVMValueRef value) {
    unsigned first = LLVMIsASelectInst(value) ? 1 : 0;
    struct span all = between(INT32_MAX, INT32_MIN);
    int64_t lowest_most = INT32_MAX;
    for (unsigned i = first; i < (unsigned)LLVMGetNumOperands(value); i++) {
        struct span one = operand_range(search, value, i);
        all = between(MIN(all.least, one.least), MAX(all.most, one.most));
        lowest_most = MIN(lowest_most, one.most);
    }
    LLVMValueRef test = LLVMGetOperand(value, 0);
    bool is_minimum = first && LLVMTypeOf(value) == search->t->unit->i32 && LLVMIsAICmpInst(test) &&
                      LLVMGetICmpPredicate(test) == LLVMIntSLT &&
                      LLVMGetOperand(test, 0) == LLVMGetOperand(value, 1) &&
                      LLVMGetOperand(test, 1) == LLVMGetOperand(value, 2);
    return is_minimum ? between(all.least, lowest_most) : all;
}

static struct span span_of_instruction(struct search *search, LLVMValueRef value) {
    switch (opcode_of(value)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul: return span_of_arithmetic(search, value);
    case LLVMAnd:
    case LLVMSDiv:
    case LLVMSRem: return span_of_part(search, value);
    case LLVMPHI:
        /* A loop's header has not yet had the values from its back edges. */
        if (*OF_ROUND(search->t, bool, LLVMGetInstructionParent(value), "header"))
            return opaque(value);
        return span_of_choice(search, value);
    case LLVMSelect: return span_of_choice(search, value);
    case LLVMTrunc:
    case LLVMSExt: {
        LLVMValueRef source = LLVMGetOperand(value, 0);
        bool keeps_int = LLVMGetIntTypeWidth(LLVMTypeOf(source)) >= 32 &&
                         LLVMGetIntTypeWidth(LLVMTypeOf(value)) >= 32;
        return keeps_int ? span_of(search, source) : opaque(value);
    }
    default:
        return builtin_called(value) == BUILTIN_LOCAL_SIZE ? between(1, MAX_GROUP_SIZE)
                                                           : opaque(value);
    }
}

static struct span span_of(struct search *search, LLVMValueRef value) {
    struct translator *t = search->t;
    int64_t constant;
    if (is_constant_int(value, &constant))
        return between((int32_t)constant, (int32_t)constant);
    if (++search->steps > MAX_STEPS)
        return opaque(value);
    if (map_get(&t->round.input_of_placeholder, value))
        LIST_PUSH(t->arena, search->parameters, value);
    const struct origin *array = *OF_ROUND(t, const struct origin *, value, "length of");
    if (array)
        return between(0, array->kind == ORIGIN_POOL ? longest_in_pool(t, array)
                                                     : (int32_t)array->length);
    struct span span = span_of_instruction(search, value);
    return span.least >= INT32_MIN && span.most <= INT32_MAX ? span : opaque(value);
}

void note_length(struct translator *t, LLVMValueRef length, const struct origin *array) {
    if (!LLVMIsConstant(length))
        *OF_ROUND(t, const struct origin *, length, "length of") = array;
}

int64_t room_for_length(struct translator *t, LLVMValueRef length) {
    try_to_make_constant(t, length);
    struct search search = {.t = t};
    struct span span = span_of(&search, length);
    if (!span.factor && span.most <= MAX_PRIVATE_BYTES)
        return MAX(span.most, 0);
    for (size_t i = 0; i < search.parameters.count; i++)
        try_to_make_constant(t, search.parameters.items[i]);
    refuse(t, "a new array whose length has no known bound");
}
