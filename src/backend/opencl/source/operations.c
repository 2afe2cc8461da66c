/* Arithmetic, as expressions. Integers are unsigned, so that they wrap, and turn signed only for
 * the operations that look at a sign. */
#include "analysis/pointers.h"
#include "backend/opencl/source/writer.h"
#include "base/numbers.h"

const char WIDE_INTEGER_FUNCTIONS[] =
    "ulong2 wide_add(ulong2 a, ulong2 b) {\n"
    "    return (ulong2)(a.x + b.x, a.y + b.y + (a.x + b.x < a.x));\n"
    "}\n"
    "ulong2 wide_sub(ulong2 a, ulong2 b) { return (ulong2)(a.x - b.x, a.y - b.y - (a.x < b.x)); }\n"
    "ulong2 wide_mul(ulong2 a, ulong2 b) {\n"
    "    return (ulong2)(a.x * b.x, mul_hi(a.x, b.x) + a.x * b.y + a.y * b.x);\n"
    "}\n"
    "ulong2 wide_shl(ulong2 a, ulong n) {\n"
    "    return n & 64 ? (ulong2)(0ul, a.x << n) : (ulong2)(a.x << n, a.y << n | a.x >> 1 >> ~n);\n"
    "}\n"
    "ulong2 wide_lshr(ulong2 a, ulong n) {\n"
    "    return n & 64 ? (ulong2)(a.y >> n, 0ul) : (ulong2)(a.x >> n | a.y << 1 << ~n, a.y >> n);\n"
    "}\n"
    "ulong2 wide_from(long a) { return (ulong2)((ulong)a, (ulong)(a >> 63)); }\n"
    "ulong2 wide_ashr(ulong2 a, ulong n) {\n"
    "    ulong2 sign = wide_from((long)a.y >> 63);\n"
    "    return wide_lshr(a ^ sign, n) ^ sign;\n"
    "}\n"
    "int wide_compare(ulong2 a, ulong2 b) {\n"
    "    return a.y != b.y ? (a.y > b.y) - (a.y < b.y) : (a.x > b.x) - (a.x < b.x);\n"
    "}\n"
    "int wide_compare_signed(ulong2 a, ulong2 b) {\n"
    "    ulong2 sign = (ulong2)(0ul, 1ul << 63);\n"
    "    return wide_compare(a ^ sign, b ^ sign);\n"
    "}";

static const struct binary {
    const char *symbol;
    const char *wide; /* the function, where the symbol will not do for a ulong2 */
    bool is_signed;
    bool stays_in_width;
} BINARIES[] = {
    [LLVMAdd] = {"+", "wide_add", false, false},   [LLVMSub] = {"-", "wide_sub", false, false},
    [LLVMMul] = {"*", "wide_mul", false, false},   [LLVMUDiv] = {"/", NULL, false, true},
    [LLVMURem] = {"%", NULL, false, true},         [LLVMSDiv] = {"/", NULL, true, false},
    [LLVMSRem] = {"%", NULL, true, false},         [LLVMShl] = {"<<", "wide_shl", false, false},
    [LLVMLShr] = {">>", "wide_lshr", false, true}, [LLVMAShr] = {">>", "wide_ashr", true, false},
    [LLVMAnd] = {"&", NULL, false, true},          [LLVMOr] = {"|", NULL, false, true},
    [LLVMXor] = {"^", NULL, false, true},          [LLVMFAdd] = {"+", NULL, false, true},
    [LLVMFSub] = {"-", NULL, false, true},         [LLVMFMul] = {"*", NULL, false, true},
    [LLVMFDiv] = {"/", NULL, false, true},
};

/* Clears the bits of a variable that lie above the type's. */
static const char *cut_to_width(struct writer *writer, const char *text, LLVMTypeRef type) {
    unsigned bits = width_of(type);
    if (bits == 32 || bits == 64 || bits == 128)
        return text;
    return TEXT(writer, "(%s) & %s", text, operand_text(writer, LLVMConstAllOnes(type)));
}

static const char *integer_text(struct writer *writer, LLVMValueRef value, bool is_signed) {
    return is_signed ? signed_text(writer, value) : operand_text(writer, value);
}

static const char *binary_text(struct writer *writer, LLVMValueRef value) {
    LLVMOpcode opcode = opcode_of(value);
    const struct binary *binary = &BINARIES[opcode];
    bool is_shift = opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr;
    const char *a = integer_text(writer, LLVMGetOperand(value, 0), binary->is_signed);
    const char *b = integer_text(writer, LLVMGetOperand(value, 1), binary->is_signed && !is_shift);
    const char *text = width_of(LLVMTypeOf(value)) > 64 && binary->wide
                           ? TEXT(writer, "%s(%s, %s%s)", binary->wide, a, b, is_shift ? ".x" : "")
                           : TEXT(writer, "%s %s %s", a, binary->symbol, b);
    return binary->stays_in_width ? text : cut_to_width(writer, text, LLVMTypeOf(value));
}

static const char *integer_comparison_text(struct writer *writer, LLVMValueRef value) {
    static const char *const SYMBOLS[] = {"==", "!=", ">", ">=", "<", "<=", ">", ">=", "<", "<="};
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(value);
    bool is_signed = predicate >= LLVMIntSGT;
    const char *symbol = SYMBOLS[predicate - LLVMIntEQ];
    const char *a = integer_text(writer, LLVMGetOperand(value, 0), is_signed);
    const char *b = integer_text(writer, LLVMGetOperand(value, 1), is_signed);
    if (width_of(LLVMTypeOf(LLVMGetOperand(value, 0))) <= 64)
        return TEXT(writer, "%s %s %s", a, symbol, b);
    return TEXT(writer, "wide_compare%s(%s, %s) %s 0", is_signed ? "_signed" : "", a, b, symbol);
}

/* A predicate that holds for NaN is the opposite of one that does not. */
static const char *ordered_text(struct writer *writer, LLVMRealPredicate predicate, const char *a,
                                const char *b) {
    static const char *const SYMBOLS[] = {"==", ">", ">=", "<", "<="};
    switch (predicate) {
    case LLVMRealPredicateFalse: return "0";
    case LLVMRealONE: return TEXT(writer, "(%s < %s) | (%s > %s)", a, b, a, b);
    case LLVMRealORD: return TEXT(writer, "(%s == %s) & (%s == %s)", a, a, b, b);
    default: return TEXT(writer, "%s %s %s", a, SYMBOLS[predicate - LLVMRealOEQ], b);
    }
}

static const char *real_comparison_text(struct writer *writer, LLVMValueRef value) {
    LLVMRealPredicate predicate = LLVMGetFCmpPredicate(value);
    const char *a = operand_at(writer, value, 0), *b = operand_at(writer, value, 1);
    if (predicate <= LLVMRealORD)
        return ordered_text(writer, predicate, a, b);
    return TEXT(writer, "!(%s)", ordered_text(writer, LLVMRealPredicateTrue - predicate, a, b));
}

static const char *resized_text(struct writer *writer, LLVMValueRef value, LLVMTypeRef type,
                                bool is_signed) {
    unsigned from = width_of(LLVMTypeOf(value)), to = width_of(type);
    const char *text = integer_text(writer, value, is_signed);
    if (from <= 64 && to > 64)
        text = is_signed ? TEXT(writer, "wide_from(%s)", text)
                         : TEXT(writer, "(ulong2)((ulong)%s, 0ul)", text);
    else if (to <= 64)
        text = TEXT(writer, "(%s)%s%s", variable_type(writer, type), text, from > 64 ? ".x" : "");
    return is_signed || to < from ? cut_to_width(writer, text, type) : text;
}

static const char *offset_text(struct writer *writer, LLVMValueRef pointer) {
    struct address address = decompose_address(writer->unit, pointer);
    const char *text = operand_text(writer, address.base);
    for (size_t i = 0; i < address.terms.count; i++) {
        const struct address_term *term = &address.terms.items[i];
        text = TEXT(writer, "%s + %s * %s", text,
                    resized_text(writer, term->index, writer->unit->i64, true),
                    address_text(writer, (uint64_t)term->scale));
    }
    return address.constant
               ? TEXT(writer, "%s + %s", text, address_text(writer, (uint64_t)address.constant))
               : text;
}

/* The intrinsics that expand_for_opencl leaves. */
static const char *call_text(struct writer *writer, LLVMValueRef call) {
    static const char *const FUNCTIONS[][2] = {
        {"llvm.ctpop", "popcount"}, {"llvm.copysign", "copysign"}, {"llvm.sqrt", "sqrt"},
        {"llvm.fma", "fma"},        {"llvm.fmuladd", "fma"},       {"llvm.floor", "floor"},
        {"llvm.ceil", "ceil"},      {"llvm.trunc", "trunc"},       {"llvm.rint", "rint"},
        {"llvm.nearbyint", "rint"}, {"llvm.roundeven", "rint"},    {"llvm.round", "round"},
        {"llvm.minnum", "fmin"},    {"llvm.maxnum", "fmax"},
    };
    const char *arguments = operand_at(writer, call, 0);
    if (calls_intrinsic(call, "llvm.ctlz")) {
        unsigned bits = width_of(LLVMTypeOf(call));
        return TEXT(writer, "clz(%s) - %u", arguments, (bits <= 32 ? 32 : 64) - bits);
    }
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
        arguments = TEXT(writer, "%s, %s", arguments, operand_at(writer, call, i));
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (calls_intrinsic(call, FUNCTIONS[i][0]))
            return TEXT(writer, "%s(%s)", FUNCTIONS[i][1], arguments);
    return "unlisted_intrinsic"; /* which the driver's compiler then names */
}

static const char *insertion_text(struct writer *writer, LLVMValueRef value) {
    const char *type = variable_type(writer, LLVMTypeOf(value));
    const char *pair = operand_at(writer, value, 0), *member = operand_at(writer, value, 1);
    return *LLVMGetIndices(value) ? TEXT(writer, "(%s){%s.value, %s}", type, pair, member)
                                  : TEXT(writer, "(%s){%s, %s.flag}", type, member, pair);
}

/* Devices may be lax about floats, though never about doubles. */
static void note_float_needs(struct writer *writer, LLVMValueRef value) {
    LLVMTypeRef f32 = writer->unit->f32;
    LLVMOpcode opcode = opcode_of(value);
    bool only_moves_bits = opcode == LLVMSelect || opcode == LLVMFreeze || opcode == LLVMBitCast;
    if (only_moves_bits || (LLVMTypeOf(LLVMGetOperand(value, 0)) != f32 && opcode != LLVMFPTrunc))
        return;
    if (LLVMCanValueUseFastMathFlags(value) && LLVMGetFastMathFlags(value) & LLVMFastMathApproxFunc)
        return;
    writer->program.needs |= FEATURE_SUBNORMALS;
    if (opcode == LLVMFDiv || calls_intrinsic(value, "llvm.sqrt"))
        writer->program.needs |= FEATURE_ROUNDED_DIVISION;
}

const char *operation_text(struct writer *writer, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef first = LLVMGetOperand(value, 0);
    const char *type_name = variable_type(writer, type), *a = operand_text(writer, first);
    note_float_needs(writer, value);
    switch (opcode_of(value)) {
    case LLVMFreeze: return a;
    case LLVMSelect:
        return TEXT(writer, "%s ? %s : %s", a, operand_at(writer, value, 1),
                    operand_at(writer, value, 2));
    case LLVMICmp: return integer_comparison_text(writer, value);
    case LLVMFCmp: return real_comparison_text(writer, value);
    case LLVMFNeg: return TEXT(writer, "-%s", a);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMPtrToInt: return resized_text(writer, first, type, false);
    case LLVMSExt: return resized_text(writer, first, type, true);
    case LLVMFPTrunc:
    case LLVMFPExt:
    case LLVMUIToFP: return TEXT(writer, "(%s)%s", type_name, a);
    case LLVMSIToFP: return TEXT(writer, "(%s)%s", type_name, signed_text(writer, first));
    case LLVMFPToUI: return cut_to_width(writer, TEXT(writer, "(%s)%s", type_name, a), type);
    case LLVMFPToSI:
        return cut_to_width(writer,
                            TEXT(writer, "(%s)%s", width_of(type) <= 32 ? "int" : "long", a), type);
    case LLVMBitCast: return TEXT(writer, "as_%s(%s)", type_name, a);
    case LLVMGetElementPtr: return offset_text(writer, value);
    case LLVMExtractValue:
        return TEXT(writer, "%s.%s", a, *LLVMGetIndices(value) ? "flag" : "value");
    case LLVMInsertValue: return insertion_text(writer, value);
    case LLVMCall: return call_text(writer, value);
    default: return binary_text(writer, value);
    }
}
