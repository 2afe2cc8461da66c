/* The methods of Kernel and of the JDK that become kernel IR's own operations. Any other is
 * translated from its bytecode, if that can be done. */
#include "front/jvm/intrinsics.h"

#include "base/numbers.h"
#include "ir/arithmetic.h"

#include <string.h>

/* ---- Math ---- */

static const struct math_method {
    const char *java, *library; /* the library's name is Java's unless it is given */
    bool exact;                 /* so that StrictMath may use it too */
} MATH_METHODS[] = {
    // clang-format off
    {"abs", "fabs", true}, {"min", "fminimum", true}, {"max", "fmaximum", true},
    {"sqrt", NULL, true}, {"floor", NULL, true}, {"ceil", NULL, true}, {"rint", NULL, true},
    {"round", "round_half_up", true}, {"IEEEremainder", "remainder", true}, {"fma", NULL, true},
    {"signum", NULL, true}, {"ulp", NULL, true}, {"nextUp", "nextup", true},
    {"nextDown", "nextdown", true}, {"nextAfter", "nextafter_double", true},
    {"getExponent", "raw_exponent", true}, {"scalb", "ldexp", true},
    {"copySign", "copysign", false}, {"pow", "pow_indeterminate", false},
    {.java = "exp"}, {.java = "exp2"}, {.java = "exp10"}, {.java = "expm1"}, {.java = "log"},
    {.java = "log2"}, {.java = "log10"}, {.java = "log1p"}, {.java = "cbrt"}, {.java = "hypot"},
    {.java = "sin"}, {.java = "cos"}, {.java = "tan"}, {.java = "asin"}, {.java = "acos"},
    {.java = "atan"}, {.java = "atan2"}, {.java = "sinh"}, {.java = "cosh"}, {.java = "tanh"},
    {.java = "sinpi"}, {.java = "cospi"}, {.java = "tanpi"}, {.java = "asinpi"},
    {.java = "acospi"}, {.java = "atanpi"}, {.java = "atan2pi"},
    // clang-format on
};

static bool call_real_math(struct translator *t, struct call *call, size_t receivers, bool strict) {
    for (const struct math_method *method = MATH_METHODS;
         method < MATH_METHODS + COUNT_OF(MATH_METHODS); method++) {
        if (!is(call->name, method->java) || (strict && !method->exact))
            continue;
        LLVMValueRef value = call_math(t, method->library ? method->library : method->java,
                                       call->arguments + receivers, call->count - receivers);
        char result = *result_type(call->descriptor);
        if (!value || !strchr("IJFD", result))
            return false;
        t->program->differs_from_bytecode |= !method->exact;
        if (is(call->name, "round") && (result == 'I' || result == 'J'))
            value = build_float_to_integer(t->unit, value, memory_type(t, result), true);
        return LLVMTypeOf(value) == memory_type(t, result) && returning(call, value);
    }
    return false;
}

static bool matches_integers(const struct call *call, const char *name, const char *of_ints,
                             const char *of_longs) {
    return matches(call, 0, name, of_ints) || matches(call, 0, name, of_longs);
}

/* As selects, which fold where the arguments are constants. */
static bool call_integer_math(struct translator *t, struct call *call) {
    const struct operand *arguments = call->arguments;
    if (matches_integers(call, "abs", "(I)I", "(J)J")) {
        LLVMValueRef x = arguments[0].value;
        LLVMValueRef negative = compare(t, LLVMIntSLT, x, LLVMConstNull(LLVMTypeOf(x)));
        return returning(call, choose(t, negative, LLVMBuildNeg(t->builder, x, ""), x));
    }
    bool least = matches_integers(call, "min", "(II)I", "(JJ)J");
    if (!least && !matches_integers(call, "max", "(II)I", "(JJ)J"))
        return false;
    LLVMValueRef a = arguments[0].value, b = arguments[1].value;
    return returning(call, choose(t, compare(t, least ? LLVMIntSLT : LLVMIntSGT, a, b), a, b));
}

static bool call_bit_method(struct translator *t, struct call *call) {
    static const struct {
        const char *java, *llvm;
    } COUNTS[] = {{"bitCount", "llvm.ctpop"},
                  {"numberOfLeadingZeros", "llvm.ctlz"},
                  {"numberOfTrailingZeros", "llvm.cttz"}};
    const struct operand *arguments = call->arguments;
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++)
        if (matches_integers(call, COUNTS[i].java, "(I)I", "(J)I")) {
            LLVMValueRef count = build_simple_intrinsic(
                t->unit, COUNTS[i].llvm, (LLVMValueRef[]){arguments[0].value, truth(t, false)});
            return returning(call, LLVMBuildTrunc(t->builder, count, t->unit->i32, ""));
        }
    bool quotient = matches_integers(call, "divideUnsigned", "(II)I", "(JJ)J");
    if (quotient || matches_integers(call, "remainderUnsigned", "(II)I", "(JJ)J"))
        return returning(call, divide(t, quotient ? LLVMUDiv : LLVMURem, arguments[0].value,
                                      arguments[1].value));
    if (matches(call, 0, "floatToRawIntBits", "(F)I") ||
        matches(call, 0, "intBitsToFloat", "(I)F") ||
        matches(call, 0, "doubleToRawLongBits", "(D)J") ||
        matches(call, 0, "longBitsToDouble", "(J)D"))
        return returning(call,
                         LLVMBuildBitCast(t->builder, arguments[0].value,
                                          memory_type(t, *result_type(call->descriptor)), ""));
    return false;
}

/* ---- Enums ---- */

/* Enum.compareTo, whose bytecode asks for classes. */
static struct operand compare_ordinals(struct translator *t, struct operand constant, void *other) {
    struct class *class = enum_of(t, only_origin(constant)->class);
    require_well_formed(t, class);
    struct operand own = read_ordinal(t, constant);
    struct operand others = read_ordinal(t, cast(t, *(struct operand *)other, class));
    return t->halted ? own : number('I', LLVMBuildSub(t->builder, own.value, others.value, ""));
}

/* ---- Kernel ---- */

static bool call_geometry(struct translator *t, struct call *call) {
    static const char *const NAMES[] = {
        [BUILTIN_GLOBAL_ID] = "getGlobalId", [BUILTIN_GLOBAL_SIZE] = "getGlobalSize",
        [BUILTIN_LOCAL_ID] = "getLocalId",   [BUILTIN_LOCAL_SIZE] = "getLocalSize",
        [BUILTIN_GROUP_ID] = "getGroupId",   [BUILTIN_GROUP_COUNT] = "getNumGroups",
    };
    for (enum builtin builtin = 0; builtin < COUNT_OF(NAMES); builtin++) {
        if (matches(call, 1, NAMES[builtin], "()I"))
            return returning(call, build_geometry(t->unit, builtin, 0));
        if (matches(call, 1, NAMES[builtin], "(I)I")) {
            LLVMValueRef dimension = call->arguments[1].value;
            check_index(t, dimension, const_i32(t->unit, 3), "the dimensions", NO_PARAMETER);
            return returning(call, build_geometry_of(t->unit, builtin, dimension));
        }
    }
    return matches(call, 1, "getPassId", "()I") && returning(call, build_pass(t->unit));
}

bool call_kernel_method(struct translator *t, struct call *call) {
    if (matches(call, 1, "localBarrier", "()V") || matches(call, 1, "globalBarrier", "()V") ||
        matches(call, 1, "localGlobalBarrier", "()V")) {
        t->program->differs_from_bytecode = true;
        build_barrier(t->unit, add_site(t, SITE_BARRIER, "", NO_PARAMETER));
        return true;
    }
    if (starts_with(call->name, "atomic"))
        return call_kernel_atomic(t, call);
    if (!call_geometry(t, call))
        return call->count && call_real_math(t, call, 1, false);
    t->program->differs_from_bytecode |= only_origin(call->arguments[0]) != t->kernel;
    return true;
}

/* ---- The JDK ---- */

/* Those that recurse, or whose new array would have to have room for the whole of the old one. */
static bool call_arrays_method(struct translator *t, struct call *call) {
    const struct operand *arguments = call->arguments;
    if (!is_array_of_numbers(call->descriptor + 1))
        return false;
    char type = call->descriptor[2];
    if (matches(call, 0, "sort", arena_format(t->arena, "([%c)V", type)) ||
        matches(call, 0, "sort", arena_format(t->arena, "([%cII)V", type))) {
        sort_elements(t, arguments, call->count);
    } else if (matches(call, 0, "copyOf", arena_format(t->arena, "([%cI)[%c", type, type))) {
        call->result = copy_range(t, arguments[0], const_i32(t->unit, 0), arguments[1].value);
    } else if (matches(call, 0, "copyOfRange", arena_format(t->arena, "([%cII)[%c", type, type))) {
        throw_if(t, compare(t, LLVMIntSGT, arguments[1].value, arguments[2].value),
                 "java/lang/IllegalArgumentException", "copyOfRange: from > to");
        call->result = copy_range(t, arguments[0], arguments[1].value, arguments[2].value);
    } else {
        return false;
    }
    return true;
}

bool call_intrinsic(struct translator *t, struct call *call) {
    const char *owner = call->owner;
    bool strict = is(owner, "java/lang/StrictMath");
    if (strict || is(owner, "java/lang/Math"))
        return call_integer_math(t, call) || call_real_math(t, call, 0, strict);
    if (is(owner, "java/lang/Integer") || is(owner, "java/lang/Long") ||
        is(owner, "java/lang/Float") || is(owner, "java/lang/Double"))
        return call_bit_method(t, call);
    if (starts_with(owner, ATOMIC_PACKAGE))
        return call_atomic_class(t, call);
    if (is(owner, "java/lang/Object"))
        return matches(call, 1, "<init>", "()V");
    if (is(owner, "java/lang/Enum") && matches(call, 1, "compareTo", "(Ljava/lang/Enum;)I")) {
        call->result =
            for_each_origin(t, call->arguments[0], compare_ordinals, &call->arguments[1]);
        return true;
    }
    if (is(owner, "java/lang/String") &&
        matches(call, 0, "valueOf", "(Ljava/lang/Object;)Ljava/lang/String;")) {
        call->result = text_of(t, call->arguments[0]);
        return true;
    }
    if (is(owner, "java/util/Objects") && matches(call, 0, "checkIndex", "(II)I")) {
        check_list_index(t, call->arguments[0].value, call->arguments[1].value);
        return returning(call, call->arguments[0].value);
    }
    if (*owner == '[' && matches(call, 1, "clone", "()Ljava/lang/Object;")) {
        call->result = clone_array(t, call->arguments[0]);
        return true;
    }
    if (is(owner, "java/lang/System") &&
        matches(call, 0, "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V")) {
        copy_elements(t, call->arguments);
        return true;
    }
    return is(owner, "java/util/Arrays") && call_arrays_method(t, call);
}
