#include "front/c/calls.h"

#include "base/error.h"
#include "base/numbers.h"
#include "front/c/constants.h"
#include "front/c/library.h"
#include "front/c/operations.h"
#include "front/c/printf.h"
#include "front/c/variables.h"
#include "ir/arithmetic.h"
#include "ir/builtins.h"
#include "ir/math.h"

#include <math.h>
#include <string.h>

static const char *const WEFT_FUNCTIONS[] = {
    [BUILTIN_GLOBAL_ID] = "weft_global_id", [BUILTIN_GLOBAL_SIZE] = "weft_global_size",
    [BUILTIN_LOCAL_ID] = "weft_local_id",   [BUILTIN_LOCAL_SIZE] = "weft_local_size",
    [BUILTIN_GROUP_ID] = "weft_group_id",   [BUILTIN_GROUP_COUNT] = "weft_group_count",
    [BUILTIN_PASS] = "weft_pass",           [BUILTIN_BARRIER] = "weft_barrier",
};

enum treatment {
    KEEP,
    KEEP_DEFINED, /* its second argument must not make any result undefined */
    KEEP_PAIR,
    DROP, /* the result is 0 */
    FIRST_ARGUMENT,
    BLOCK_OPERATION,
    START_LIFETIME,
    SATURATE,
    MULTIPLY_ADD,
    SPLIT_EXPONENT,
    MATH,
};

static const struct intrinsic {
    const char *name;
    enum treatment treatment;
    const char *math_name;
} INTRINSICS[] = {
    // clang-format off
    {"llvm.lifetime.start", START_LIFETIME, NULL}, {"llvm.lifetime.end", DROP, NULL},
    {"llvm.memcpy", BLOCK_OPERATION, NULL},        {"llvm.memmove", BLOCK_OPERATION, NULL},
    {"llvm.memset", BLOCK_OPERATION, NULL},
    {"llvm.fptosi.sat", SATURATE, NULL},           {"llvm.fptoui.sat", SATURATE, NULL},
    {"llvm.assume", DROP, NULL},                   {"llvm.prefetch", DROP, NULL},
    {"llvm.stacksave", DROP, NULL},                {"llvm.stackrestore", DROP, NULL},
    {"llvm.is.constant", DROP, NULL},
    {"llvm.expect", FIRST_ARGUMENT, NULL},         {"llvm.threadlocal.address", FIRST_ARGUMENT, NULL},
    {"llvm.expect.with.probability", FIRST_ARGUMENT, NULL},
    {"llvm.abs", KEEP_DEFINED, NULL},              {"llvm.ctlz", KEEP_DEFINED, NULL},
    {"llvm.cttz", KEEP_DEFINED, NULL},
    {"llvm.ctpop", KEEP, NULL}, {"llvm.bswap", KEEP, NULL}, {"llvm.bitreverse", KEEP, NULL},
    {"llvm.fshl", KEEP, NULL},  {"llvm.fshr", KEEP, NULL},  {"llvm.is.fpclass", KEEP, NULL},
    {"llvm.smin", KEEP, NULL},  {"llvm.smax", KEEP, NULL},
    {"llvm.umin", KEEP, NULL},  {"llvm.umax", KEEP, NULL},
    {"llvm.sadd.with.overflow", KEEP_PAIR, NULL},  {"llvm.uadd.with.overflow", KEEP_PAIR, NULL},
    {"llvm.ssub.with.overflow", KEEP_PAIR, NULL},  {"llvm.usub.with.overflow", KEEP_PAIR, NULL},
    {"llvm.smul.with.overflow", KEEP_PAIR, NULL},  {"llvm.umul.with.overflow", KEEP_PAIR, NULL},
    {"llvm.fmuladd", MULTIPLY_ADD, NULL},          {"llvm.frexp", SPLIT_EXPONENT, NULL},
    {"llvm.minnum", MATH, "fmin"},                 {"llvm.maxnum", MATH, "fmax"},
    {"llvm.minimum", MATH, "fminimum"},            {"llvm.maximum", MATH, "fmaximum"},
    // clang-format on
};

/* The functions that give results through pointers, which follow their numbers. */
static const struct split_function {
    const char *name;
    unsigned number_count;
    const char *returned, *stored[2];
} SPLIT_FUNCTIONS[] = {
    {"frexp", 1, "frexp_fraction", {"frexp_exponent"}},
    {"modf", 1, "modf_fraction", {"trunc"}},
    {"remquo", 2, "remainder", {"remquo_quotient"}},
    {"sincos", 1, NULL, {"sin", "cos"}},
};

static enum builtin weft_function(LLVMValueRef function) {
    for (enum builtin builtin = 0; builtin < COUNT_OF(WEFT_FUNCTIONS); builtin++)
        if (WEFT_FUNCTIONS[builtin] && strcmp(value_name(function), WEFT_FUNCTIONS[builtin]) == 0)
            return builtin;
    return NOT_A_BUILTIN;
}

bool is_weft_function(LLVMValueRef function) {
    return weft_function(function) != NOT_A_BUILTIN;
}

static const char *assertion_text(struct unit *unit, LLVMValueRef call) {
    const char *text =
        LLVMGetNumArgOperands(call) ? constant_string(unit, LLVMGetOperand(call, 0)) : NULL;
    return text ? arena_format(unit->arena, "assertion failed: %s", text) : "an assertion failed";
}

bool translate_failure(struct translation *translation, LLVMValueRef call) {
    const char *name = value_name(called_function(call));
    if (strcmp(name, "__assert_fail") == 0)
        build_failure(translation, SITE_FAILURE, assertion_text(translation->unit, call));
    else if (strcmp(name, "abort") == 0)
        build_failure(translation, SITE_FAILURE, "abort was called");
    else if (calls_intrinsic(call, "llvm.trap") || calls_intrinsic(call, "llvm.debugtrap"))
        build_failure(translation, SITE_FAILURE, "reached a trap");
    else
        return false;
    return true;
}

static const char *math_name(struct unit *unit, const char *name, LLVMValueRef first_argument) {
    return LLVMTypeOf(first_argument) == unit->f32 ? arena_format(unit->arena, "%sf", name) : name;
}

LLVMValueRef build_math(struct unit *unit, const char *name, LLVMValueRef *arguments) {
    return build_call(unit, math_function(unit, math_name(unit, name, arguments[0])), arguments);
}

/* Null unless the library has the function, with the type that the call gives it. */
static LLVMValueRef translate_math(struct unit *unit, LLVMValueRef call, const char *name,
                                   LLVMValueRef *arguments) {
    if (math_type(unit, name) != LLVMGetCalledFunctionType(call))
        return NULL;
    return with_fast_math_of(call, build_call(unit, math_function(unit, name), arguments));
}

static bool makes_nan(const struct unit *unit, LLVMValueRef call) {
    const char *name = value_name(called_function(call));
    return LLVMTypeOf(call) == unit->f32
               ? strcmp(name, "nanf") == 0
               : LLVMTypeOf(call) == unit->f64 && strcmp(name, "nan") == 0;
}

static bool calls_split_function(struct unit *unit, LLVMValueRef call,
                                 const struct split_function *function) {
    unsigned count = LLVMGetNumArgOperands(call);
    if (count != function->number_count + (function->stored[1] ? 2 : 1))
        return false;
    LLVMValueRef first = LLVMGetOperand(call, 0);
    LLVMTypeRef real = LLVMTypeOf(first) == unit->f32 ? unit->f32 : unit->f64;
    for (unsigned i = 0; i < count; i++)
        if (LLVMTypeOf(LLVMGetOperand(call, i)) !=
            (i < function->number_count ? real : unit->pointer))
            return false;
    return LLVMTypeOf(call) == (function->returned ? real : unit->void_type) &&
           strcmp(value_name(called_function(call)), math_name(unit, function->name, first)) == 0;
}

static LLVMValueRef translate_split_function(struct unit *unit,
                                             const struct split_function *function,
                                             LLVMValueRef *arguments) {
    for (unsigned i = 0; i < COUNT_OF(function->stored) && function->stored[i]; i++)
        LLVMBuildStore(unit->builder, build_math(unit, function->stored[i], arguments),
                       arguments[function->number_count + i]);
    return function->returned ? build_math(unit, function->returned, arguments) : NULL;
}

static LLVMValueRef keep_intrinsic(struct unit *unit, LLVMValueRef call, LLVMValueRef *arguments) {
    const char *name = value_name(called_function(call));
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (!function)
        function = LLVMAddFunction(unit->module, name, LLVMGetCalledFunctionType(call));
    return build_call(unit, function, arguments);
}

static LLVMValueRef apply_treatment(struct translation *translation, LLVMValueRef call,
                                    const struct intrinsic *intrinsic, LLVMValueRef *arguments) {
    struct unit *unit = translation->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(call);
    switch (intrinsic->treatment) {
    case KEEP: return keep_intrinsic(unit, call, arguments);
    case KEEP_DEFINED:
        arguments[1] = LLVMConstNull(unit->i1);
        return keep_intrinsic(unit, call, arguments);
    case KEEP_PAIR: {
        LLVMValueRef pair = keep_intrinsic(unit, call, arguments);
        LLVMValueRef value = LLVMBuildExtractValue(builder, pair, 0, "");
        return build_pair(unit, type, value, LLVMBuildExtractValue(builder, pair, 1, ""));
    }
    case DROP: return type == unit->void_type ? NULL : LLVMConstNull(type);
    case FIRST_ARGUMENT: return arguments[0];
    case BLOCK_OPERATION:
        arguments[3] = LLVMConstNull(unit->i1); /* not volatile */
        return keep_intrinsic(unit, call, arguments);
    case START_LIFETIME: build_zeroing(unit, arguments[1]); return NULL;
    case SATURATE:
        if (is_wide_integer(call))
            refuse_wide_integer(translation);
        return build_float_to_integer(unit, arguments[0], type,
                                      calls_intrinsic(call, "llvm.fptosi.sat"));
    case MULTIPLY_ADD: {
        LLVMValueRef product = LLVMBuildFMul(builder, arguments[0], arguments[1], "");
        with_fast_math_of(call, product);
        return with_fast_math_of(call, LLVMBuildFAdd(builder, product, arguments[2], ""));
    }
    case SPLIT_EXPONENT: {
        LLVMValueRef fraction = build_math(unit, "frexp_fraction", arguments);
        return build_pair(unit, type, fraction, build_math(unit, "frexp_exponent", arguments));
    }
    default: return with_fast_math_of(call, build_math(unit, intrinsic->math_name, arguments));
    }
}

static weft_status translate_intrinsic(struct translation *translation, LLVMValueRef call,
                                       LLVMValueRef *arguments, LLVMValueRef *result) {
    struct unit *unit = translation->unit;
    unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = 0; i < count; i++)
        if (!is_scalar_type(LLVMTypeOf(LLVMGetOperand(call, i))))
            return refuse_type(translation, LLVMTypeOf(LLVMGetOperand(call, i)));
    for (size_t i = 0; i < COUNT_OF(INTRINSICS); i++) {
        if (calls_intrinsic(call, INTRINSICS[i].name)) {
            *result = apply_treatment(translation, call, &INTRINSICS[i], arguments);
            return WEFT_OK;
        }
    }
    /* The rest of the math intrinsics have C's names: llvm.sin.f32. */
    const char *full_name = value_name(called_function(call)) + strlen("llvm.");
    const char *name = arena_copy(unit->arena, full_name, strcspn(full_name, "."));
    if (count)
        *result = translate_math(unit, call, math_name(unit, name, arguments[0]), arguments);
    if (*result)
        return WEFT_OK;
    return refuse(translation, "write it in standard C",
                  "a kernel cannot use this built-in function (%s)", full_name);
}

static LLVMValueRef translate_weft_function(struct translation *translation, enum builtin builtin,
                                            LLVMValueRef *arguments) {
    struct unit *unit = translation->unit;
    if (builtin_has_dimension(builtin))
        return build_geometry_of(unit, builtin, arguments[0]);
    if (builtin == BUILTIN_PASS)
        return build_pass(unit);
    build_barrier(unit, site_here(translation, SITE_BARRIER, "", NO_PARAMETER));
    return NULL;
}

weft_status translate_call(struct translation *translation, LLVMValueRef call,
                           LLVMValueRef *arguments, LLVMValueRef *result) {
    struct unit *unit = translation->unit;
    LLVMValueRef function = called_function(call);
    if (LLVMGetIntrinsicID(function))
        return translate_intrinsic(translation, call, arguments, result);
    if (is_weft_function(function)) {
        *result = translate_weft_function(translation, weft_function(function), arguments);
        return WEFT_OK;
    }
    if (is_printing_call(unit, call))
        return translate_printing_call(translation, call, arguments, result);
    for (size_t i = 0; i < COUNT_OF(SPLIT_FUNCTIONS); i++) {
        if (calls_split_function(unit, call, &SPLIT_FUNCTIONS[i])) {
            *result = translate_split_function(unit, &SPLIT_FUNCTIONS[i], arguments);
            return WEFT_OK;
        }
    }
    *result = makes_nan(unit, call) ? LLVMConstReal(LLVMTypeOf(call), NAN)
                                    : translate_math(unit, call, value_name(function), arguments);
    if (*result)
        return WEFT_OK;
    /* The call is at fault, whatever was refused in its arguments. */
    translation->refusal->problem = NULL;
    return refuse_library_call(translation, value_name(function));
}
