/* Lambdas and method references, whether a work item creates them or the host has. Each kind is a
 * class of its own, as in the JVM. */
#include "front/jvm/translator.h"

#include <string.h>

enum { INTERFACE_TYPE, TARGET, BOOTSTRAP_ARGUMENTS = 3 };
enum { HANDLE_INVOKES_SPECIAL = 7 };

void define_lambda(struct translator *t, struct class *class, const struct class *maker,
                   struct jvm_lambda lambda) {
    struct class_file *file = ARENA_NEW(t->arena, struct class_file, 1);
    file->name = class->name;
    file->superclass = "java/lang/Object";
    LIST_PUSH(t->arena, file->interfaces, lambda.interface);
    LIST_PUSH(t->arena, file->methods,
              (struct member){ACCESS_PUBLIC, lambda.name, .descriptor = lambda.descriptor});
    FOR_EACH_ARGUMENT (type, lambda.captures) {
        struct member field = {
            ACCESS_FINAL, arena_format(t->arena, "arg$%zu", file->fields.count + 1),
            .descriptor = arena_copy(t->arena, type, (size_t)(skip_type(type) - type))};
        LIST_PUSH(t->arena, file->fields, field);
    }
    class->file = file;
    class->is_initialized = true;
    class->lambda = arena_copy(t->arena, &lambda, sizeof lambda);
    class->maker = maker;
}

static struct method *target_of(struct translator *t, const struct class *class) {
    const struct jvm_lambda *lambda = class->lambda;
    struct method *target = resolve_method(t, find_class(t, class->maker, lambda->target_owner),
                                           lambda->target_name, lambda->target_descriptor);
    if (!target)
        refuse(t, "a call to %s.%s", dotted(t, lambda->target_owner), lambda->target_name);
    return target;
}

/* ---- Creating ---- */

/* To the JVM it is its interface, which has the same supertypes. */
static void define_from_bootstrap(struct translator *t, struct class *class,
                                  const struct call *call, const struct bootstrap *bootstrap) {
    if (bootstrap->arguments.count != BOOTSTRAP_ARGUMENTS)
        refuse(t, "a lambda that is serializable, or has several interfaces");
    const struct constant *type = bootstrap->arguments.items[INTERFACE_TYPE];
    const struct constant *target = bootstrap->arguments.items[TARGET];
    const char *result = result_type(call->descriptor);
    require_well_formed(t, *result == 'L' && type->tag == CONSTANT_METHOD_TYPE &&
                               is_method_descriptor(type->text) &&
                               target->tag == CONSTANT_METHOD_HANDLE &&
                               is_method_descriptor(target->descriptor));
    const struct class *interface = class_named(t, class_name_of(t, result));
    require_well_formed(t, *interface->name != '[');
    class->handle = interface->handle;
    class->name = interface->name;
    define_lambda(t, class, t->frame->method->owner,
                  (struct jvm_lambda){interface->name, call->name, type->text, call->descriptor,
                                      target->owner, target->name, target->descriptor});
    if (target->first == HANDLE_INVOKES_SPECIAL &&
        !(target_of(t, class)->member->access & ACCESS_PRIVATE))
        refuse(t, "a reference to a superclass's method");
}

struct operand create_lambda(struct translator *t, const struct call *call,
                             const struct bootstrap *bootstrap) {
    struct class *class = FACT(t, struct class, "lambda", t->frame->at);
    if (!class->file)
        define_from_bootstrap(t, class, call, bootstrap);
    require_well_formed(t, !is_text_class(t, class));
    /* They have left the stack, but their storage is in use. */
    for (size_t i = 0; i < call->count; i++)
        push(t, call->arguments[i]);
    struct operand lambda = allocate_object(t, class);
    for (size_t i = call->count; i--;)
        initialize_field(t, lambda, field_of(t, class, &class->file->fields.items[i]),
                         pop(t, call->arguments[i].type));
    return lambda;
}

/* ---- Calling ---- */

static struct operand convert(struct translator *t, const struct class *maker, struct operand value,
                              const char *type) {
    static const char WIDER[] = "IJFD";
    char wanted = stack_type(*type);
    if (t->halted || !wanted)
        return zero_of(t, *type);
    if (value.type == 'L' && wanted == 'L')
        return cast(t, value, find_class(t, maker, class_name_of(t, type)));
    if (value.type == 'L' || wanted == 'L')
        refuse(t, "a method reference that boxes or unboxes a number");
    require_well_formed(t, value.type && strchr(WIDER, value.type) <= strchr(WIDER, wanted));
    LLVMTypeRef to = memory_type(t, wanted);
    return number(wanted, wanted == value.type ? value.value
                          : wanted == 'J'      ? LLVMBuildSExt(t->builder, value.value, to, "")
                          : value.type == 'F'  ? LLVMBuildFPExt(t->builder, value.value, to, "")
                                               : LLVMBuildSIToFP(t->builder, value.value, to, ""));
}

static struct operand *collect_arguments(struct translator *t, const struct call *call,
                                         struct class *class, size_t *count) {
    member_list captures = class->file->fields;
    *count = captures.count + call->count - 1;
    struct operand *arguments = ARENA_NEW(t->arena, struct operand, *count);
    for (size_t i = 0; i < *count; i++)
        arguments[i] = i < captures.count ? read_field(t, call->arguments[0],
                                                       field_of(t, class, &captures.items[i]))
                                          : call->arguments[i - captures.count + 1];
    return arguments;
}

struct operand call_lambda(struct translator *t, const struct call *call) {
    struct class *class = call->arguments[0].origins.items[0]->class;
    struct method *target = target_of(t, class);
    struct call inner = {target->owner->name, target->member->name,
                         .descriptor = target->member->descriptor};
    if (*inner.name == '<')
        refuse(t, "a reference to a constructor");
    inner.arguments = collect_arguments(t, call, class, &inner.count);
    if (t->halted)
        return zero_of(t, 'V');
    size_t next = 0;
    if (!(target->member->access & ACCESS_STATIC)) {
        require_well_formed(t, inner.count && inner.arguments[next++].type == 'L');
        inner.arguments[0] =
            require_object(t, cast(t, inner.arguments[0], target->owner), inner.name);
    }
    FOR_EACH_ARGUMENT (type, inner.descriptor) {
        require_well_formed(t, next < inner.count);
        inner.arguments[next] = convert(t, class->maker, inner.arguments[next], type);
        next++;
    }
    require_well_formed(t, next == inner.count);
    if (t->halted)
        return zero_of(t, 'V');
    if (++t->round.lambda_depth > MAX_CALL_DEPTH)
        refuse(t, "calls that nest more than %d deep", MAX_CALL_DEPTH);
    struct operand result = dispatch_call(t, target, inner);
    t->round.lambda_depth--;
    return convert(t, class->maker, result, result_type(call->descriptor));
}
