/* Decides which method a call runs, and inlines it. */
#include "front/jvm/translator.h"

#include <ctype.h>
#include <string.h>

static const char HOST_ONLY[] = "Lcom/aparapi/Kernel$NoCL;";
static const char SUBSTITUTES[] = "com/aparapi/internal/engine/Substitutes";

enum { MAX_ARGUMENTS = 256 };

static void pop_arguments(struct translator *t, struct call *call, bool has_receiver) {
    char types[MAX_ARGUMENTS] = {'L'};
    size_t count = has_receiver;
    FOR_EACH_ARGUMENT (type, call->descriptor) {
        require_well_formed(t, count < MAX_ARGUMENTS);
        types[count++] = *type;
    }
    struct operand *arguments = ARENA_NEW(t->arena, struct operand, count);
    call->arguments = arguments;
    call->count = count;
    while (count--)
        arguments[count] = pop(t, types[count]);
}

_Noreturn static void refuse_call(struct translator *t, const struct call *call) {
    refuse(t, "a call to %s.%s", dotted(t, call->owner), call->name);
}

/* The annotation covers every overload. */
static bool is_host_only(const struct method *method) {
    member_list methods = method->owner->file->methods;
    for (size_t i = 0; i < methods.count; i++)
        if (has_name(methods.items[i].annotations, HOST_ONLY) &&
            strcmp(methods.items[i].name, method->member->name) == 0)
            return true;
    return false;
}

/* The field `x` that a method `getX()` stands for, or null. */
static struct field *field_of_getter(struct translator *t, struct method *method) {
    const char *name = method->member->name, *descriptor = method->member->descriptor;
    if (!starts_with(name, "get") || !name[3] || descriptor[1] != ')' ||
        method->member->access & ACCESS_STATIC)
        return NULL;
    char *field_name = arena_format(t->arena, "%c%s", tolower((unsigned char)name[3]), name + 4);
    struct field *field = resolve_field(t, method->owner, field_name, result_type(descriptor));
    return field && !field->declared->is_static ? field : NULL;
}

/* The method of the jar's class Substitutes that stands in for one of the JDK's, or the method. */
static struct method *substitute(struct translator *t, struct method *method) {
    const char *name = method->member->name, *descriptor = method->member->descriptor;
    if (strcmp(method->owner->name, "java/util/ImmutableCollections$AbstractImmutableList") == 0 &&
        strcmp(name, "iterator") == 0)
        descriptor = "(Ljava/util/List;)Ljava/util/Iterator;";
    else if (strcmp(method->owner->name, "java/util/Arrays") != 0 ||
             !(method->member->access & ACCESS_STATIC))
        return method;
    struct class *class = find_class(t, t->kernel->class, SUBSTITUTES);
    struct method *found = resolve_method(t, class, name, descriptor);
    return found ? found : method;
}

static struct operand call_method(struct translator *t, struct method *method, struct call call) {
    if (!method)
        refuse_call(t, &call);
    if (method->owner->lambda)
        return call_lambda(t, &call);
    call.owner = method->owner->name;
    if (is_kernel_base(method->owner) ? call_kernel_method(t, &call) : call_intrinsic(t, &call))
        return call.result;
    if (is_host_only(method)) {
        t->program->differs_from_bytecode = true;
        struct field *field = field_of_getter(t, method);
        if (field)
            return read_field(t, call.arguments[0], field);
        if (*result_type(call.descriptor) == 'V')
            return zero_of(t, 'V');
    }
    if (!method->member->code.bytes || is_text_class(t, method->owner))
        refuse_call(t, &call);
    if (method->member->access & ACCESS_SYNCHRONIZED)
        refuse(t, "a call to the synchronized method %s.%s", dotted(t, call.owner), call.name);
    return interpret_method(t, substitute(t, method), call.arguments, call.count);
}

struct virtual_call {
    struct call call;
    struct method *resolved;
};

static struct operand call_on(struct translator *t, struct operand receiver, void *context) {
    const struct virtual_call *virtual = context;
    struct call call = virtual->call;
    struct operand *arguments = arena_copy(t->arena, call.arguments, call.count * sizeof receiver);
    arguments[0] = receiver;
    call.arguments = arguments;
    struct class *class = receiver.origins.items[0]->class;
    return call_method(t, select_method(t, class, virtual->resolved), call);
}

static struct operand call_virtual(struct translator *t, struct method *resolved,
                                   struct call call) {
    origin_set origins = call.arguments[0].origins;
    struct method **methods = ARENA_NEW(t->arena, struct method *, origins.count);
    origin_set *groups = ARENA_NEW(t->arena, origin_set, origins.count);
    size_t count = 0;
    if (may_be_overridden(resolved))
        note_tested(t, call.arguments[0]);
    for (size_t i = 0; i < origins.count; i++) {
        size_t group = 0;
        methods[count] = select_method(t, origins.items[i]->class, resolved);
        while (methods[group] != methods[count])
            group++;
        groups[group] = unite(t, groups[group], set_of(t, origins.items[i]));
        count += group == count;
    }
    struct virtual_call virtual = {call, resolved};
    return for_each_group(t, call.arguments[0], groups, count, call_on, &virtual);
}

struct operand dispatch_call(struct translator *t, struct method *method, struct call call) {
    if (!(method->member->access & ACCESS_STATIC))
        return call_virtual(t, method, call);
    initialize_class(t, method->owner);
    return t->halted ? zero_of(t, 'V') : call_method(t, method, call);
}

/* A call to a superclass's method starts looking just above the caller, whichever it names. */
static struct class *class_to_search(struct translator *t, enum opcode opcode,
                                     const struct constant *name) {
    struct class *named = class_named(t, name->owner), *caller = t->frame->method->owner;
    bool calls_super = opcode == OP_INVOKESPECIAL && name->tag == CONSTANT_METHOD &&
                       named != caller && *name->name != '<';
    return calls_super ? superclass_of(t, caller) : named;
}

static struct operand call_resolved(struct translator *t, enum opcode opcode,
                                    const struct constant *name, struct call call) {
    struct method *method =
        resolve_method(t, class_to_search(t, opcode, name), name->name, name->descriptor);
    if (!method)
        refuse_call(t, &call);
    require_well_formed(t,
                        (opcode == OP_INVOKESTATIC) == !!(method->member->access & ACCESS_STATIC));
    return opcode == OP_INVOKESPECIAL ? call_method(t, method, call)
                                      : dispatch_call(t, method, call);
}

void invoke(struct translator *t, enum opcode opcode, const struct constant *name) {
    bool is_dynamic = opcode == OP_INVOKEDYNAMIC;
    bool has_receiver = !is_dynamic && opcode != OP_INVOKESTATIC;
    require_well_formed(t, is_dynamic ? name->tag == CONSTANT_INVOKE_DYNAMIC
                                      : name->tag == CONSTANT_METHOD ||
                                            name->tag == CONSTANT_INTERFACE_METHOD);
    struct call call = {.owner = name->owner, .name = name->name, .descriptor = name->descriptor};
    pop_arguments(t, &call, has_receiver);
    if (is_dynamic) {
        push(t, call_dynamic(t, name, &call));
        return;
    }
    if (has_receiver)
        call.arguments[0] = require_object(t, call.arguments[0], name->name);
    if (t->halted)
        return;
    if (call_intrinsic(t, &call))
        push(t, call.result);
    else if (is_text_class(t, class_named(t, name->owner)))
        call_text_method(t, name, call.arguments, has_receiver ? call.count : 0);
    else
        push(t, call_resolved(t, opcode, name, call));
}
