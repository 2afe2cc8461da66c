#include "ir/builtins.h"

#include "base/text.h"
#include "ir/values.h"

#include <string.h>

static const struct {
    const char *name; /* one that ends in a dot starts a family of names */
    enum memory_effects effects;
} BUILTINS[] = {
    [BUILTIN_GLOBAL_ID] = {"weft.global_id", EFFECTS_NONE},
    [BUILTIN_GLOBAL_SIZE] = {"weft.global_size", EFFECTS_NONE},
    [BUILTIN_LOCAL_ID] = {"weft.local_id", EFFECTS_NONE},
    [BUILTIN_LOCAL_SIZE] = {"weft.local_size", EFFECTS_NONE},
    [BUILTIN_GROUP_ID] = {"weft.group_id", EFFECTS_NONE},
    [BUILTIN_GROUP_COUNT] = {"weft.group_count", EFFECTS_NONE},
    [BUILTIN_PASS] = {"weft.pass", EFFECTS_NONE},
    [BUILTIN_CHECK] = {"weft.check", EFFECTS_HIDDEN},
    [BUILTIN_BARRIER] = {"weft.barrier", EFFECTS_ANY},
    [BUILTIN_POLL] = {"weft.poll", EFFECTS_HIDDEN},
    [BUILTIN_ATOMIC] = {"weft.atomic.", EFFECTS_ANY},
    [BUILTIN_MATH] = {"weft.math.", EFFECTS_NONE},
};

enum builtin builtin_declared(LLVMValueRef function) {
    const char *name = value_name(function);
    if (!starts_with(name, "weft."))
        return NOT_A_BUILTIN;
    for (enum builtin builtin = 0; builtin < NOT_A_BUILTIN; builtin++) {
        const char *known = BUILTINS[builtin].name;
        size_t length = strlen(known);
        if (strncmp(name, known, length) == 0 && (known[length - 1] == '.' || !name[length]))
            return builtin;
    }
    return NOT_A_BUILTIN;
}

enum builtin builtin_called(LLVMValueRef value) {
    LLVMValueRef function = called_function(value);
    return function ? builtin_declared(function) : NOT_A_BUILTIN;
}

unsigned builtin_selector(LLVMValueRef call) {
    return (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
}

LLVMTypeRef builtin_type(const struct unit *unit, enum builtin builtin, LLVMTypeRef value_type) {
    LLVMTypeRef check[] = {unit->i32, unit->i64, unit->i64};
    LLVMTypeRef atomic[] = {unit->i32, unit->pointer, value_type, value_type};
    LLVMTypeRef selector = unit->i32;
    switch (builtin) {
    case BUILTIN_PASS: return LLVMFunctionType(unit->i32, NULL, 0, false);
    case BUILTIN_CHECK: return LLVMFunctionType(unit->void_type, check, 3, false);
    case BUILTIN_BARRIER: return LLVMFunctionType(unit->void_type, &selector, 1, false);
    case BUILTIN_POLL: return LLVMFunctionType(unit->void_type, NULL, 0, false);
    case BUILTIN_ATOMIC: return LLVMFunctionType(value_type, atomic, 4, false);
    default: return LLVMFunctionType(unit->i32, &selector, 1, false);
    }
}

static const char *atomic_suffix(const struct unit *unit, LLVMTypeRef type) {
    if (type == unit->f32 || type == unit->f64)
        return type == unit->f32 ? "f32" : "f64";
    return type == unit->i32 ? "i32" : "i64";
}

static LLVMValueRef call_builtin(struct unit *unit, enum builtin builtin, LLVMTypeRef value_type,
                                 LLVMValueRef *arguments) {
    const char *name = BUILTINS[builtin].name;
    if (value_type)
        name = arena_format(unit->arena, "%s%s", name, atomic_suffix(unit, value_type));
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (!function) {
        function = declare_function(unit, name, builtin_type(unit, builtin, value_type),
                                    BUILTINS[builtin].effects);
        /* Merging two calls would turn their constant selectors into a variable. */
        add_function_attribute(function, "nomerge");
        if (builtin == BUILTIN_BARRIER)
            add_function_attribute(function, "convergent");
    }
    return build_call(unit, function, arguments);
}

LLVMValueRef build_geometry(struct unit *unit, enum builtin builtin, unsigned dimension) {
    return call_builtin(unit, builtin, NULL, (LLVMValueRef[]){const_i32(unit, dimension)});
}

LLVMValueRef build_geometry_of(struct unit *unit, enum builtin builtin, LLVMValueRef dimension) {
    bool is_id =
        builtin == BUILTIN_GLOBAL_ID || builtin == BUILTIN_LOCAL_ID || builtin == BUILTIN_GROUP_ID;
    LLVMValueRef result = const_i32(unit, is_id ? 0 : 1);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef chosen =
            LLVMBuildICmp(unit->builder, LLVMIntEQ, dimension, const_i32(unit, d), "");
        if (LLVMIsNull(chosen))
            continue;
        LLVMValueRef value = build_geometry(unit, builtin, d);
        result = LLVMIsAConstantInt(chosen)
                     ? value
                     : LLVMBuildSelect(unit->builder, chosen, value, result, "");
    }
    return result;
}

LLVMValueRef build_pass(struct unit *unit) {
    return call_builtin(unit, BUILTIN_PASS, NULL, NULL);
}

bool check_always_passes(LLVMValueRef index, LLVMValueRef length) {
    return LLVMIsAConstantInt(index) && LLVMIsAConstantInt(length) &&
           LLVMConstIntGetZExtValue(index) < LLVMConstIntGetZExtValue(length);
}

void build_check(struct unit *unit, unsigned site, LLVMValueRef index, LLVMValueRef length) {
    index = LLVMBuildIntCast2(unit->builder, index, unit->i64, true, "");
    length = LLVMBuildIntCast2(unit->builder, length, unit->i64, true, "");
    if (check_always_passes(index, length))
        return;
    call_builtin(unit, BUILTIN_CHECK, NULL, (LLVMValueRef[]){const_i32(unit, site), index, length});
}

void build_check_nonzero(struct unit *unit, unsigned site, LLVMValueRef value) {
    build_check(unit, site, const_i64(unit, 0),
                LLVMBuildIntCast2(unit->builder, value, unit->i64, false, ""));
}

void build_barrier(struct unit *unit, unsigned site) {
    call_builtin(unit, BUILTIN_BARRIER, NULL, (LLVMValueRef[]){const_i32(unit, site)});
}

void build_poll(struct unit *unit) {
    call_builtin(unit, BUILTIN_POLL, NULL, NULL);
}

LLVMValueRef build_atomic(struct unit *unit, enum atomic_operation operation, LLVMValueRef address,
                          LLVMValueRef value, LLVMValueRef expected) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return call_builtin(unit, BUILTIN_ATOMIC, type,
                        (LLVMValueRef[]){const_i32(unit, operation), address, value,
                                         expected ? expected : LLVMConstNull(type)});
}
