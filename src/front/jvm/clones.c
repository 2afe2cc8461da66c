/* What a kernel's own clone() does. It may give each Java thread an array of its own, on which
 * compiled items would race. */
#include "front/jvm/translator.h"

#include <string.h>

typedef LIST(struct method) method_list;

/* From every class of the kernel, since any may have the one that runs. */
static void add_methods_named(struct translator *t, method_list *found, const char *name) {
    for (struct class *class = t->kernel->class; class && !is_kernel_base(class);
         class = superclass_of(t, class)) {
        member_list methods = file_of(t, class)->methods;
        for (size_t i = 0; i < methods.count; i++) {
            const struct member *member = &methods.items[i];
            if (strcmp(member->name, name) != 0 || !member->code.bytes)
                continue;
            bool *is_found = FACT(t, bool, member, "cloning");
            struct method method = {class, .member = member};
            if (!*is_found && !decode_body(t->arena, &member->code, &method.body))
                LIST_PUSH(t->arena, *found, method);
            *is_found = true;
        }
    }
}

static bool is_class_of_kernel(struct translator *t, const char *name) {
    struct class *class = t->kernel->class;
    while (class && strcmp(class->name, name) != 0)
        class = superclass_of(t, class);
    return class;
}

static void note_clone_instruction(struct translator *t, const struct class *class,
                                   const struct instruction *at, method_list *methods,
                                   name_list *assigned) {
    const struct constant *name = constant_at(class->file, (uint32_t)at->operand);
    if (at->opcode == OP_PUTFIELD && name->tag == CONSTANT_FIELD)
        LIST_PUSH(t->arena, *assigned, name->name);
    else if (opcode_between(at->opcode, OP_INVOKEVIRTUAL, OP_INVOKESTATIC) &&
             name->tag == CONSTANT_METHOD && is_class_of_kernel(t, name->owner))
        add_methods_named(t, methods, name->name);
}

name_list find_cloned_fields(struct translator *t) {
    name_list assigned = {0};
    method_list methods = {0};
    add_methods_named(t, &methods, "clone");
    for (size_t m = 0; m < methods.count; m++) {
        struct method method = methods.items[m];
        for (size_t i = 0; i < method.body.blocks.count; i++)
            for (const struct instruction *at = method.body.blocks.items[i]->first;
                 at <= method.body.blocks.items[i]->last; at++)
                note_clone_instruction(t, method.owner, at, &methods, &assigned);
    }
    return assigned;
}
