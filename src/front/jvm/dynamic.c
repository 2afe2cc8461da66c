/* What javac leaves to a bootstrap method: joining strings, a switch on patterns, and a record's
 * equals. */
#include "front/jvm/translator.h"

#include <string.h>

static const struct bootstrap *bootstrap_of(struct translator *t, const struct constant *constant) {
    const struct class_file *file = t->frame->method->owner->file;
    require_well_formed(t, constant->first < file->bootstraps.count);
    return &file->bootstraps.items[constant->first];
}

/* ---- Switches ---- */

static LLVMValueRef is_enum_constant(struct translator *t, struct operand value, const char *class,
                                     const char *name) {
    struct constant field = {.tag = CONSTANT_FIELD,
                             .owner = class,
                             .name = name,
                             .descriptor = arena_format(t->arena, "L%s;", class)};
    access_field(t, OP_GETSTATIC, &field);
    return t->halted ? truth(t, false) : are_identical(t, value, pop(t, 'L'));
}

/* Of a constant that stands for a call such as ClassDesc.of(name). They count from 1. */
static const struct constant *factory_argument(struct translator *t,
                                               const struct constant *constant, size_t number) {
    if (constant->tag != CONSTANT_DYNAMIC)
        refuse(t, "a switch on patterns that also has numbers or strings");
    const struct bootstrap *bootstrap = bootstrap_of(t, constant);
    require_well_formed(t, number < bootstrap->arguments.count);
    return bootstrap->arguments.items[number];
}

/* A label is a class or a constant of an enum: by name in a switch on that enum, and otherwise as
 * EnumDesc.of(ClassDesc.of(class), name). */
static LLVMValueRef matches_label(struct translator *t, const struct call *call,
                                  const struct constant *label) {
    struct operand value = call->arguments[0];
    if (label->tag == CONSTANT_CLASS)
        return is_instance(t, value, class_named(t, label->text));
    if (label->tag == CONSTANT_STRING && strcmp(call->name, "enumSwitch") == 0)
        return is_enum_constant(t, value, class_name_of(t, call->descriptor + 1), label->text);
    char *class =
        arena_format(t->arena, "%s", factory_argument(t, factory_argument(t, label, 1), 1)->text);
    for (char *dot = class; (dot = strchr(dot, '.'));)
        *dot = '/';
    return is_enum_constant(t, value, class, factory_argument(t, label, 2)->text);
}

/* The number of the first label that matches, from the second argument on; -1 for null. */
static struct operand find_label(struct translator *t, const struct call *call,
                                 const struct bootstrap *bootstrap) {
    if (call->count != 2 || call->arguments[0].type != 'L' || call->arguments[1].type != 'I')
        refuse(t, "a switch on patterns of numbers");
    LLVMValueRef found = const_i32(t->unit, (int32_t)bootstrap->arguments.count);
    spend(t, bootstrap->arguments.count);
    for (size_t i = bootstrap->arguments.count; i-- && !t->halted;) {
        LLVMValueRef label = const_i32(t->unit, (int32_t)i);
        LLVMValueRef matches = matches_label(t, call, bootstrap->arguments.items[i]);
        LLVMValueRef is_open = compare(t, LLVMIntSLE, call->arguments[1].value, label);
        found = choose(t, both(t, matches, is_open), label, found);
    }
    return number('I', choose(t, is_null(t, call->arguments[0]), const_i32(t->unit, -1), found));
}

/* ---- Records ---- */

enum { FIRST_COMPONENT = 2 }; /* after the class and the components' names */

struct comparison {
    struct operand record;
    const struct bootstrap *bootstrap;
};

/* As the boxes' equals would have it: 0.0 is not -0.0, and NaN is NaN. */
static LLVMValueRef are_equal(struct translator *t, struct operand a, struct operand b) {
    if (a.type == 'L') {
        struct method *equals = resolve_method(t, class_named(t, "java/util/Objects"), "equals",
                                               "(Ljava/lang/Object;Ljava/lang/Object;)Z");
        require_well_formed(t, equals);
        struct operand result = interpret_method(t, equals, (struct operand[]){a, b}, 2);
        return t->halted ? truth(t, false)
                         : compare(t, LLVMIntNE, result.value, const_i32(t->unit, 0));
    }
    if (a.type == 'I' || a.type == 'J')
        return compare(t, LLVMIntEQ, a.value, b.value);
    LLVMTypeRef bits = a.type == 'F' ? t->unit->i32 : t->unit->i64;
    LLVMValueRef same = compare(t, LLVMIntEQ, LLVMBuildBitCast(t->builder, a.value, bits, ""),
                                LLVMBuildBitCast(t->builder, b.value, bits, ""));
    return either(t, same,
                  both(t, LLVMBuildFCmp(t->builder, LLVMRealUNO, a.value, a.value, ""),
                       LLVMBuildFCmp(t->builder, LLVMRealUNO, b.value, b.value, "")));
}

static struct operand compare_components(struct translator *t, struct operand other,
                                         void *context) {
    const struct comparison *comparison = context;
    struct class *class = t->frame->method->owner;
    if (only_origin(other)->class != class)
        return zero_of(t, 'Z');
    LLVMValueRef equal = truth(t, true);
    spend(t, comparison->bootstrap->arguments.count);
    for (size_t i = FIRST_COMPONENT; i < comparison->bootstrap->arguments.count; i++) {
        const struct constant *getter = comparison->bootstrap->arguments.items[i];
        require_well_formed(t, getter->tag == CONSTANT_METHOD_HANDLE);
        struct field *field = resolve_field(t, class, getter->name, getter->descriptor);
        require_well_formed(t, field && !field->declared->is_static);
        struct operand a = read_field(t, comparison->record, field);
        struct operand b = read_field(t, other, field);
        if (!t->halted)
            equal = both(t, equal, are_equal(t, a, b));
    }
    return from_memory(t, 'Z', equal);
}

static struct operand call_record_method(struct translator *t, const struct call *call,
                                         const struct bootstrap *bootstrap) {
    if (strcmp(call->name, "equals") != 0)
        refuse(t, "a record's own %s", call->name);
    require_well_formed(t, call->count == 2 && call->arguments[0].type == 'L' &&
                               call->arguments[1].type == 'L');
    struct comparison comparison = {call->arguments[0], bootstrap};
    return for_each_origin(t, call->arguments[1], compare_components, &comparison);
}

struct operand call_dynamic(struct translator *t, const struct constant *name,
                            const struct call *call) {
    const struct bootstrap *bootstrap = bootstrap_of(t, name);
    const char *owner = bootstrap->handle->owner;
    if (strcmp(owner, "java/lang/invoke/StringConcatFactory") == 0 && bootstrap->arguments.count)
        return concatenate(t, call, bootstrap);
    if (strcmp(owner, "java/lang/runtime/SwitchBootstraps") == 0)
        return find_label(t, call, bootstrap);
    if (strcmp(owner, "java/lang/runtime/ObjectMethods") == 0)
        return call_record_method(t, call, bootstrap);
    if (strcmp(owner, "java/lang/invoke/LambdaMetafactory") == 0)
        return create_lambda(t, call, bootstrap);
    refuse(t, "a call through %s", dotted(t, owner));
}
