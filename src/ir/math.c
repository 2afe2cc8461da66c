#include "ir/math.h"

#include "base/numbers.h"
#include "ir/values.h"

#include <string.h>

enum { MOST_PARAMETERS = 3 };

#define AS_ENTRY(name, signature) {#name, signature},
static const struct {
    const char *name, *signature;
} FUNCTIONS[] = {MATH_FUNCTIONS(AS_ENTRY)};

static LLVMTypeRef type_of_letter(const struct unit *unit, char letter, LLVMTypeRef real) {
    switch (letter) {
    case 'i': return unit->i32;
    case 'l': return unit->i64;
    case 'd': return unit->f64;
    default: return real;
    }
}

static LLVMTypeRef type_of_signature(const struct unit *unit, const char *signature,
                                     LLVMTypeRef real) {
    LLVMTypeRef parameters[MOST_PARAMETERS];
    unsigned count = 0;
    for (const char *letter = signature + strlen("r("); *letter != ')'; letter++)
        parameters[count++] = type_of_letter(unit, *letter, real);
    return LLVMFunctionType(type_of_letter(unit, signature[0], real), parameters, count, false);
}

LLVMTypeRef math_type(const struct unit *unit, const char *name) {
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        size_t length = strlen(FUNCTIONS[i].name);
        if (strncmp(name, FUNCTIONS[i].name, length) != 0)
            continue;
        const char *suffix = name + length;
        if (!*suffix || strcmp(suffix, "f") == 0)
            return type_of_signature(unit, FUNCTIONS[i].signature, *suffix ? unit->f32 : unit->f64);
    }
    return NULL;
}

LLVMValueRef math_function(struct unit *unit, const char *name) {
    LLVMTypeRef type = math_type(unit, name);
    if (!type)
        return NULL;
    return declare_function(unit, arena_format(unit->arena, MATH_PREFIX "%s", name), type,
                            EFFECTS_NONE);
}
