/* The methods of Kernel and of the JDK that become kernel IR's own operations. Any other is
 * translated from its bytecode, if that can be done. */
#include "front/jvm/translator.h"

#include "base/numbers.h"
#include "ir/arithmetic.h"

#include <string.h>

#define ATOMIC_PACKAGE "java/util/concurrent/atomic/"

static bool is(const char *text, const char *name) {
    return strcmp(text, name) == 0;
}

static bool returning(struct call *call, LLVMValueRef value) {
    call->result = number(stack_type(*result_type(call->descriptor)), value);
    return true;
}

/* Whether the call has this signature, with `receivers` arguments before those that it lists. */
static bool matches(const struct call *call, size_t receivers, const char *name,
                    const char *descriptor) {
    FOR_EACH_ARGUMENT(type, descriptor)
    receivers++;
    return is(call->name, name) && is(call->descriptor, descriptor) && call->count == receivers;
}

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

/* ---- Atomics ---- */

enum atomic_result { GIVES_PREVIOUS, GIVES_NEXT, GIVES_SUCCESS };

static const struct atomic_method {
    const char *name;
    enum atomic_operation operation;
    unsigned arguments;
    int factor; /* of an addend, which is 1 if there is no argument */
    enum atomic_result result;
} ATOMIC_METHODS[] = {
    {"atomicGet", ATOMIC_LOAD, 0, 0, GIVES_PREVIOUS},
    {"atomicSet", ATOMIC_STORE, 1, 0, GIVES_PREVIOUS},
    {"atomicInc", ATOMIC_ADD, 0, 1, GIVES_PREVIOUS},
    {"atomicDec", ATOMIC_ADD, 0, -1, GIVES_PREVIOUS},
    {"atomicAdd", ATOMIC_ADD, 1, 1, GIVES_PREVIOUS},
    {"atomicSub", ATOMIC_ADD, 1, -1, GIVES_PREVIOUS},
    {"atomicXchg", ATOMIC_EXCHANGE, 1, 0, GIVES_PREVIOUS},
    {"atomicMin", ATOMIC_MIN, 1, 0, GIVES_PREVIOUS},
    {"atomicMax", ATOMIC_MAX, 1, 0, GIVES_PREVIOUS},
    {"atomicAnd", ATOMIC_AND, 1, 0, GIVES_PREVIOUS},
    {"atomicOr", ATOMIC_OR, 1, 0, GIVES_PREVIOUS},
    {"atomicXor", ATOMIC_XOR, 1, 0, GIVES_PREVIOUS},
    {"atomicCmpXchg", ATOMIC_COMPARE_EXCHANGE, 2, 0, GIVES_PREVIOUS},
    {"get", ATOMIC_LOAD, 0, 0, GIVES_PREVIOUS},
    {"intValue", ATOMIC_LOAD, 0, 0, GIVES_PREVIOUS},
    {"longValue", ATOMIC_LOAD, 0, 0, GIVES_PREVIOUS},
    {"set", ATOMIC_STORE, 1, 0, GIVES_PREVIOUS},
    {"lazySet", ATOMIC_STORE, 1, 0, GIVES_PREVIOUS},
    {"getAndSet", ATOMIC_EXCHANGE, 1, 0, GIVES_PREVIOUS},
    {"getAndIncrement", ATOMIC_ADD, 0, 1, GIVES_PREVIOUS},
    {"getAndDecrement", ATOMIC_ADD, 0, -1, GIVES_PREVIOUS},
    {"getAndAdd", ATOMIC_ADD, 1, 1, GIVES_PREVIOUS},
    {"incrementAndGet", ATOMIC_ADD, 0, 1, GIVES_NEXT},
    {"decrementAndGet", ATOMIC_ADD, 0, -1, GIVES_NEXT},
    {"addAndGet", ATOMIC_ADD, 1, 1, GIVES_NEXT},
    {"compareAndExchange", ATOMIC_COMPARE_EXCHANGE, 2, 0, GIVES_PREVIOUS},
    {"compareAndSet", ATOMIC_COMPARE_EXCHANGE, 2, 0, GIVES_SUCCESS},
};

/* The field of AtomicInteger and of AtomicLong. */
static const struct member INT_VALUE = {.name = "value", .descriptor = "I"};
static const struct member LONG_VALUE = {.name = "value", .descriptor = "J"};

struct atomic_call {
    const struct atomic_method *method;
    const struct operand *values; /* the arguments after the variable */
    char type;
    struct field *field;
};

static struct operand build_atomic_call(struct translator *t, const struct atomic_call *call,
                                        LLVMValueRef address) {
    const struct atomic_method *method = call->method;
    LLVMValueRef value = method->arguments ? call->values[method->arguments - 1].value
                                           : const_int(memory_type(t, call->type), 1);
    LLVMValueRef expected = method->arguments == 2 ? call->values[0].value : NULL;
    if (method->factor < 0)
        value = LLVMBuildNeg(t->builder, value, "");
    LLVMValueRef previous = build_atomic(t->unit, method->operation, address, value, expected);
    if (method->operation == ATOMIC_STORE)
        return zero_of(t, 'V');
    if (method->result == GIVES_SUCCESS)
        return from_memory(t, 'Z', compare(t, LLVMIntEQ, previous, expected));
    return number(call->type, method->result == GIVES_NEXT
                                  ? LLVMBuildAdd(t->builder, previous, value, "")
                                  : previous);
}

static struct operand act_on_object(struct translator *t, struct operand object, void *context) {
    const struct atomic_call *call = context;
    change_set changes = change_by(call->method->operation);
    return build_atomic_call(t, call, field_address(t, object, call->field, changes));
}

/* The variable is the argument `first`: an atomic object, or an array and then an index. */
static bool call_atomic(struct translator *t, struct call *call, size_t first, bool in_array,
                        char type) {
    size_t values = first + 1 + in_array;
    struct atomic_call atomic = {NULL, call->arguments + values, type, NULL};
    for (size_t i = 0; i < COUNT_OF(ATOMIC_METHODS); i++)
        if (is(call->name, ATOMIC_METHODS[i].name) &&
            call->count == values + ATOMIC_METHODS[i].arguments)
            atomic.method = &ATOMIC_METHODS[i];
    if (!atomic.method)
        return false;
    for (size_t i = first; i < call->count; i++)
        require_well_formed(t, call->arguments[i].type == (i == first   ? 'L'
                                                           : i < values ? 'I'
                                                                        : type));

    struct operand variable = call->arguments[first];
    if (!in_array) {
        const char *class =
            type == 'I' ? ATOMIC_PACKAGE "AtomicInteger" : ATOMIC_PACKAGE "AtomicLong";
        atomic.field = field_of(t, class_named(t, class), type == 'I' ? &INT_VALUE : &LONG_VALUE);
        call->result =
            for_each_origin(t, require_object(t, variable, call->name), act_on_object, &atomic);
        return true;
    }
    for (size_t i = 0; i < variable.origins.count; i++)
        if (variable.origins.items[i]->kind == ORIGIN_ALLOCATED)
            refuse(t, "an atomic operation on an array that belongs to the work item");
    LLVMValueRef address = element_address(t, variable, call->arguments[first + 1].value, type,
                                           change_by(atomic.method->operation));
    if (!t->halted)
        call->result = build_atomic_call(t, &atomic, address);
    return true;
}

/* AtomicInteger, AtomicLong and their arrays. Their bytecode would see a stale value. */
static bool call_atomic_class(struct translator *t, struct call *call, const char *class) {
    char type = strncmp(class, "AtomicLong", strlen("AtomicLong")) == 0 ? 'J' : 'I';
    bool is_array = is(class, "AtomicIntegerArray") || is(class, "AtomicLongArray");
    /* Such as java.util.Random's seed, which other threads use too, and all items would fight for.
     */
    if (is_library(t->frame->method->owner))
        refuse(t, "state that all threads share");
    if (is_array && call->count && call->arguments[0].type == 'L') {
        struct field *field = resolve_field(t, class_named(t, call->owner), "array", NULL);
        require_well_formed(t, field && !field->declared->is_static);
        call->arguments[0] = read_field(t, call->arguments[0], field);
        if (t->halted)
            return true;
        if (matches(call, 1, "length", "()I"))
            return returning(call, array_length(t, call->arguments[0]));
    }
    if (!(is_array || is(class, "AtomicInteger") || is(class, "AtomicLong")) ||
        !call_atomic(t, call, 0, is_array, type))
        refuse(t, "a call to %s.%s", dotted(t, call->owner), call->name);
    char result = *result_type(call->descriptor);
    if (call->result.type && (result == 'I' || result == 'J')) /* intValue and longValue convert */
        returning(call, LLVMBuildIntCast2(t->builder, call->result.value, memory_type(t, result),
                                          true, ""));
    return true;
}

/* ---- Enums ---- */

/* Enum.compareTo, whose bytecode asks for classes. A constant with a body has a class of its own.
 */
static struct operand compare_ordinals(struct translator *t, struct operand constant, void *other) {
    struct class *base = class_named(t, "java/lang/Enum"), *class = only_origin(constant)->class;
    struct field *ordinal = resolve_field(t, base, "ordinal", "I");
    require_well_formed(t, ordinal && class && class != base && is_subtype(t, class, base));
    if (superclass_of(t, class) != base)
        class = superclass_of(t, class);
    struct operand own = read_field(t, constant, ordinal);
    struct operand others = read_field(t, cast(t, *(struct operand *)other, class), ordinal);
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
        t->program->differs_from_bytecode |=
            is(call->name, NAMES[builtin]) &&
            (builtin == BUILTIN_LOCAL_ID || builtin == BUILTIN_GROUP_ID);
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
    if (strncmp(call->name, "atomic", strlen("atomic")) == 0)
        return call_atomic(t, call, 1, call->descriptor[1] == '[', 'I');
    if (!call_geometry(t, call))
        return call->count && call_real_math(t, call, 1, false);
    t->program->differs_from_bytecode |= only_origin(call->arguments[0]) != t->kernel;
    return true;
}

static bool sorts_numbers(struct translator *t, const struct call *call) {
    for (const char *type = "BCSIJFD"; *type && is(call->name, "sort"); type++)
        if (matches(call, 0, "sort", arena_format(t->arena, "([%c)V", *type)) ||
            matches(call, 0, "sort", arena_format(t->arena, "([%cII)V", *type)))
            return true;
    return false;
}

bool call_intrinsic(struct translator *t, struct call *call) {
    const char *owner = call->owner;
    bool strict = is(owner, "java/lang/StrictMath");
    if (strict || is(owner, "java/lang/Math"))
        return call_integer_math(t, call) || call_real_math(t, call, 0, strict);
    if (is(owner, "java/lang/Integer") || is(owner, "java/lang/Long") ||
        is(owner, "java/lang/Float") || is(owner, "java/lang/Double"))
        return call_bit_method(t, call);
    if (strncmp(owner, ATOMIC_PACKAGE, strlen(ATOMIC_PACKAGE)) == 0)
        return call_atomic_class(t, call, owner + strlen(ATOMIC_PACKAGE));
    if (is(owner, "java/lang/Object"))
        return matches(call, 1, "<init>", "()V");
    if (is(owner, "java/lang/Enum") && matches(call, 1, "compareTo", "(Ljava/lang/Enum;)I")) {
        call->result =
            for_each_origin(t, call->arguments[0], compare_ordinals, &call->arguments[1]);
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
    if (is(owner, "java/util/Arrays") && sorts_numbers(t, call)) {
        sort_elements(t, call->arguments, call->count);
        return true;
    }
    return false;
}
