/* Finds classes, fields and methods as the JVM does (JVMS 5.4). */
#include "front/jvm/translator.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_HIERARCHY_DEPTH = 128 };

struct class *class_of_handle(struct translator *t, jvm_class handle) {
    struct class *class = FACT(t, struct class, t->host, handle);
    if (!class->handle) {
        class->handle = handle;
        class->name = t->host->class_name(t->host, handle);
    }
    return class;
}

struct class *find_class(struct translator *t, const struct class *from, const char *name) {
    struct class **known = FACT(t, struct class *, &from->name, name);
    if (!*known) {
        jvm_class handle;
        require_ok(t, t->host->find_class(t->host, from->handle, name, &handle));
        *known = class_of_handle(t, handle);
    }
    return *known;
}

struct class *class_named(struct translator *t, const char *name) {
    return find_class(t, t->frame->method->owner, name);
}

const char *class_name_of(struct translator *t, const char *type) {
    const char **name = FACT(t, const char *, "class of", type);
    size_t length = (size_t)(skip_type(type) - type);
    if (!*name)
        *name = *type == 'L' ? arena_copy(t->arena, type + 1, length - 2)
                             : arena_copy(t->arena, type, length);
    return *name;
}

struct class *component_class(struct translator *t, const struct class *array) {
    return find_class(t, array, class_name_of(t, array->name + 1));
}

/* The one method of Object that compiles: `return this == other`. */
static struct member identity_equals(void) {
    static const uint8_t CODE[] = {0x2a, 0x2b, 0xa6, 0, 5, 0x04, 0xac, 0x03, 0xac};
    return (struct member){
        .access = ACCESS_PUBLIC,
        .name = "equals",
        .descriptor = "(Ljava/lang/Object;)Z",
        .code = {.max_stack = 2, .max_locals = 2, .bytes = CODE, .size = sizeof CODE}};
}

static void read_file(struct translator *t, struct class *class) {
    const char *suffix = *class->name == '[' ? NULL : strstr(class->name, "$$Lambda");
    if (suffix && strchr(suffix, '/')) { /* which marks a hidden class */
        struct jvm_lambda lambda;
        require_ok(t, t->host->describe_lambda(t->host, class->handle, &lambda));
        define_lambda(t, class, class, lambda);
        return;
    }
    struct class_file *file = ARENA_NEW(t->arena, struct class_file, 1);
    if (strcmp(class->name, "java/lang/Object") == 0) {
        LIST_PUSH(t->arena, file->methods, identity_equals());
        /* So that a call finds the overrides. */
        LIST_PUSH(t->arena, file->methods,
                  (struct member){ACCESS_PUBLIC, "hashCode", .descriptor = "()I"});
    } else if (*class->name != '[') {
        struct bytes bytes;
        require_ok(t, t->host->read_class(t->host, class->handle, &bytes));
        arena_defer(t->arena, free, bytes.data);
        if (class_file_read(t->arena, bytes.data, bytes.size, file) != WEFT_OK)
            refuse(t, "a use of %s, which has %s", dotted(t, class->name), weft_last_error());
        if (strcmp(file->name, class->name) != 0)
            refuse(t, "a use of %s, whose class file is that of %s", dotted(t, class->name),
                   dotted(t, file->name));
    }
    class->file = file;
}

static const struct class_file *file_at_depth(struct translator *t, struct class *class,
                                              unsigned depth) {
    spend(t, 1);
    require_well_formed(t, depth < MAX_HIERARCHY_DEPTH);
    if (!class->file)
        read_file(t, class);
    return class->file;
}

const struct class_file *file_of(struct translator *t, struct class *class) {
    return file_at_depth(t, class, 0);
}

struct class *superclass_of(struct translator *t, struct class *class) {
    const char *name = file_of(t, class)->superclass;
    return name ? find_class(t, class, name) : NULL;
}

struct class *enum_of(struct translator *t, struct class *class) {
    for (int depth = 0; class && depth < 2; depth++, class = superclass_of(t, class)) {
        const char *above = file_of(t, class)->superclass;
        if (above && strcmp(above, "java/lang/Enum") == 0)
            return class;
    }
    return NULL;
}

bool is_subtype(struct translator *t, const struct class *class, const struct class *supertype) {
    return class == supertype || t->host->is_subtype(t->host, class->handle, supertype->handle);
}

bool is_kernel_base(const struct class *class) {
    return strcmp(class->name, "com/aparapi/Kernel") == 0;
}

bool is_library(const struct class *class) {
    return is_kernel_base(class) || starts_with(class->name, "com/aparapi/internal/") ||
           starts_with(class->name, "java/") || starts_with(class->name, "jdk/") ||
           starts_with(class->name, "sun/");
}

const char *dotted(struct translator *t, const char *class_name) {
    char **name = FACT(t, char *, "dotted", class_name);
    if (!*name) {
        *name = arena_copy(t->arena, class_name, strlen(class_name));
        for (char *slash = *name; (slash = strchr(slash, '/'));)
            *slash = '.';
    }
    return *name;
}

/* ---- Fields ---- */

struct field *field_of(struct translator *t, struct class *owner, const struct member *member) {
    struct field *field = FACT(t, struct field, owner, member);
    if (!field->owner) {
        field->owner = owner;
        field->access = member->access;
        field->declared = ARENA_NEW(t->lasting, struct jvm_field, 1);
        *field->declared =
            (struct jvm_field){owner->handle, lasting_text(t, member->name),
                               lasting_text(t, member->descriptor), member->access & ACCESS_STATIC};
    }
    return field;
}

static struct field *search_field(struct translator *t, struct class *class, const char *name,
                                  const char *descriptor, unsigned depth) {
    if (!class)
        return NULL;
    const struct class_file *file = file_at_depth(t, class, depth);
    const struct member *member = find_member(file->fields, name, descriptor);
    struct field *field = member ? field_of(t, class, member) : NULL;
    for (size_t i = 0; !field && i < file->interfaces.count; i++)
        field = search_field(t, find_class(t, class, file->interfaces.items[i]), name, descriptor,
                             depth + 1);
    return field ? field : search_field(t, superclass_of(t, class), name, descriptor, depth + 1);
}

struct field *resolve_field(struct translator *t, struct class *class, const char *name,
                            const char *descriptor) {
    return search_field(t, class, name, descriptor, 0);
}

/* ---- Methods ---- */

static struct method *declared_method(struct translator *t, struct class *class, const char *name,
                                      const char *descriptor) {
    const struct member *member = find_member(file_of(t, class)->methods, name, descriptor);
    if (!member)
        return NULL;
    struct method *method = FACT(t, struct method, class, member);
    method->owner = class;
    method->member = member;
    return method;
}

static bool is_virtual(const struct method *method) {
    return method && !(method->member->access & (ACCESS_PRIVATE | ACCESS_STATIC));
}

static bool is_more_specific(struct translator *t, const struct method *method,
                             const struct method *best) {
    if (!best || is_subtype(t, method->owner, best->owner))
        return true;
    return !best->member->code.bytes && !is_subtype(t, best->owner, method->owner);
}

/* Keeps the most specific method among all the class's interfaces. */
static void search_interfaces(struct translator *t, struct class *class, const char *name,
                              const char *descriptor, unsigned depth, struct method **best) {
    for (; class; class = superclass_of(t, class)) {
        const struct class_file *file = file_at_depth(t, class, depth++);
        for (size_t i = 0; i < file->interfaces.count; i++) {
            struct class *interface = find_class(t, class, file->interfaces.items[i]);
            struct method *method = declared_method(t, interface, name, descriptor);
            if (is_virtual(method) && is_more_specific(t, method, *best))
                *best = method;
            search_interfaces(t, interface, name, descriptor, depth, best);
        }
    }
}

struct method *resolve_method(struct translator *t, struct class *class, const char *name,
                              const char *descriptor) {
    struct method *method = NULL;
    for (struct class *above = class; above && !method; above = superclass_of(t, above))
        method = declared_method(t, above, name, descriptor);
    if (!method)
        search_interfaces(t, class, name, descriptor, 0, &method);
    return method;
}

static size_t package_length(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? (size_t)(slash - name) : 0;
}

static bool can_override(const struct class *class, const struct method *method) {
    size_t length = package_length(class->name);
    return method->member->access & (ACCESS_PUBLIC | ACCESS_PROTECTED) ||
           (length == package_length(method->owner->name) &&
            strncmp(class->name, method->owner->name, length) == 0);
}

/* The last override of `resolved` from its class down to this one; null if only an interface has
 * the method. */
static struct method *search_overrides(struct translator *t, struct class *class,
                                       struct method *resolved, unsigned depth) {
    if (!class || class == resolved->owner)
        return class ? resolved : NULL;
    file_at_depth(t, class, depth);
    struct method *above = search_overrides(t, superclass_of(t, class), resolved, depth + 1);
    struct method *own =
        declared_method(t, class, resolved->member->name, resolved->member->descriptor);
    return is_virtual(own) && can_override(class, above ? above : resolved) ? own : above;
}

bool may_be_overridden(const struct method *method) {
    return is_virtual(method) &&
           !((method->member->access | method->owner->file->access) & ACCESS_FINAL);
}

struct method *select_method(struct translator *t, struct class *receiver,
                             struct method *resolved) {
    if (!may_be_overridden(resolved))
        return resolved;
    struct method *method = search_overrides(t, receiver, resolved, 0);
    if (!method)
        search_interfaces(t, receiver, resolved->member->name, resolved->member->descriptor, 0,
                          &method);
    return method;
}
