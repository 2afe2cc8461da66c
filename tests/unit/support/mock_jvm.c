#include "mock_jvm.h"

#include "base/error.h"
#include "class_writer.h"
#include "front/jvm/bytecode.h"
#include "front/jvm/descriptor.h"
#include "front/jvm/translate.h"
#include "ir/verify.h"

#include <string.h>

enum { VALUE_OF_EVERY_FIELD = 3, MAX_NAME = 1024 };

struct jvm_host_class {
    const char *name;
};

struct mock {
    struct jvm_host host;
    struct arena *arena;
    struct bytes file;
    LIST(jvm_class) classes; /* the file's is the first */
    LIST(jvm_class) pools;   /* and all else that has an id */
    struct jvm_program program;
    bool is_valid;
};

static jvm_class class_named(struct mock *mock, const char *name, size_t length) {
    for (size_t i = 0; i < mock->classes.count; i++)
        if (strncmp(mock->classes.items[i]->name, name, length) == 0 &&
            !mock->classes.items[i]->name[length])
            return mock->classes.items[i];
    jvm_class class = ARENA_NEW(mock->arena, struct jvm_host_class, 1);
    class->name = arena_copy(mock->arena, name, length);
    LIST_PUSH(mock->arena, mock->classes, class);
    return class;
}

static jvm_class class_of_type(struct mock *mock, const char *type) {
    return *type == 'L' ? class_named(mock, type + 1, strlen(type) - 2)
                        : class_named(mock, type, strlen(type));
}

static weft_status find_class(struct jvm_host *host, jvm_class from, const char *name,
                              jvm_class *found) {
    (void)from;
    if (strlen(name) > MAX_NAME || (*name == '[' && !is_field_descriptor(name)))
        return fail(WEFT_ERROR_KERNEL, "a class that cannot be loaded");
    *found = class_named((struct mock *)host, name, strlen(name));
    return WEFT_OK;
}

static const char *class_name(struct jvm_host *host, jvm_class class) {
    (void)host;
    return class->name;
}

static void write_kernel_methods(struct class_writer *writer) {
    uint16_t id = write_reference(writer, KERNEL_CLASS, "getGlobalId", "()I");
    uint16_t value = write_reference(writer, KERNEL_CLASS, "value", "(I)J");
    write_method(writer, "getGlobalId", "()I", NULL, 0);
    write_method(writer, "value", "(I)J", NULL, 0);
    write_method(writer, "run", "()V",
                 CODE(OP_ALOAD, 0, OP_DUP, OP_INVOKEVIRTUAL, U2(id), OP_INVOKEVIRTUAL, U2(value),
                      OP_RETURN));
}

static weft_status read_class(struct jvm_host *host, jvm_class class, struct bytes *file) {
    struct mock *mock = (struct mock *)host;
    if (class == mock->classes.items[0])
        return bytes_copy(mock->file.data, mock->file.size, file);
    if (strlen(class->name) > MAX_NAME)
        return fail(WEFT_ERROR_KERNEL, "a class with no file");
    bool is_kernel = strcmp(class->name, KERNEL_CLASS) == 0;
    struct class_writer writer = {0};
    struct byte_run written;
    if (is_kernel)
        write_kernel_methods(&writer);
    write_class(&writer, class->name, is_kernel ? "java/lang/Object" : KERNEL_CLASS, &written);
    return bytes_copy(written.data, written.size, file);
}

static weft_status describe_lambda(struct jvm_host *host, jvm_class class,
                                   struct jvm_lambda *lambda) {
    (void)host;
    (void)class;
    (void)lambda;
    return fail(WEFT_ERROR_KERNEL, "a lambda whose target is not known");
}

static bool is_subtype(struct jvm_host *host, jvm_class class, jvm_class supertype) {
    (void)host;
    if (strcmp(supertype->name, "java/lang/Throwable") == 0)
        return strstr(class->name, "Exception") || strstr(class->name, "Error");
    return *class->name != '[' && strcmp(supertype->name, KERNEL_CLASS) == 0;
}

static bool initialize(struct jvm_host *host, jvm_class class) {
    (void)host;
    return !strstr(class->name, "Broken");
}

static weft_status read_space(struct jvm_host *host, const struct jvm_field *field,
                              struct jvm_space *space) {
    static const char LETTERS[] = "_CLPS"; /* that start the names of fields in each space */
    const char *letter = *field->name ? strchr(LETTERS, *field->name) : NULL;
    (void)host;
    *space = (struct jvm_space){letter ? letter - LETTERS : 0, VALUE_OF_EVERY_FIELD, 0, 0};
    return WEFT_OK;
}

static weft_status observe(struct jvm_host *host, const struct jvm_path *path, jvm_class *class,
                           uint64_t *value) {
    struct mock *mock = (struct mock *)host;
    *class = path->field ? class_of_type(mock, path->field->descriptor) : mock->classes.items[0];
    *value = VALUE_OF_EVERY_FIELD;
    return WEFT_OK;
}

static bool are_same(struct jvm_host *host, const struct jvm_path *a, const struct jvm_path *b) {
    (void)host;
    return a == b;
}

static bool is_always_pooled(struct jvm_host *host, jvm_class class) {
    (void)host;
    return strcmp(class->name, "[S") == 0;
}

static int32_t add_id(struct mock *mock, jvm_class class) {
    LIST_PUSH(mock->arena, mock->pools, class);
    return (int32_t)mock->pools.count - 1;
}

static weft_status find_root(struct jvm_host *host, const struct jvm_path *path, jvm_class class,
                             struct jvm_root *root) {
    int32_t id = add_id((struct mock *)host, class);
    *root = (struct jvm_root){id, id, path->number % 2};
    return WEFT_OK;
}

static weft_status find_column(struct jvm_host *host, int32_t pool, const struct jvm_field *field,
                               int32_t *id) {
    (void)pool;
    (void)field;
    *id = add_id((struct mock *)host, NULL);
    return WEFT_OK;
}

static weft_status find_link(struct jvm_host *host, int32_t pool, const struct jvm_field *field,
                             struct jvm_link *link) {
    struct mock *mock = (struct mock *)host;
    jvm_class target =
        class_of_type(mock, field ? field->descriptor : mock->pools.items[pool]->name + 1);
    int32_t id = add_id(mock, target);
    *link = (struct jvm_link){id, id % 2, id % 2 == 0, 1, {{id, target}}};
    return WEFT_OK;
}

static weft_status limit_length(struct jvm_host *host, int32_t pool, int32_t *limit) {
    (void)host;
    (void)pool;
    *limit = VALUE_OF_EVERY_FIELD;
    return WEFT_OK;
}

static weft_status verify(struct unit *unit, void *context) {
    const struct kernel_image *image = context;
    TRY(unit_read_bitcode(unit, image->bitcode, image->bitcode_size));
    return verify_kernel(unit, image, STAGE_FRONT_END);
}

static weft_status run(struct arena *arena, void *context) {
    struct mock *mock = context;
    struct class_file file;
    TRY(class_file_read(arena, mock->file.data, mock->file.size, &file));
    if (*file.name == '[')
        return fail(WEFT_ERROR_KERNEL, "an array is no kernel");
    class_named(mock, file.name, strlen(file.name));
    weft_status status = jvm_translate(&mock->host, "run", arena, &mock->program);
    mock->is_valid = status == WEFT_OK || !mock->program.image.name; /* a refusal has no image */
    TRY(status);
    status = unit_run(verify, &mock->program.image);
    mock->is_valid = status != WEFT_ERROR_KERNEL;
    return status;
}

weft_status translate_class_file(const void *data, size_t size, bool *is_valid) {
    struct arena arena = {0};
    struct mock mock = {
        .host = {find_class, class_name, read_class, describe_lambda, is_subtype, initialize,
                 read_space, observe, are_same, is_always_pooled, find_root, find_column, find_link,
                 limit_length, .has_rows_in_place = size % 2, .keeps_lines = size % 3 == 0},
        .arena = &arena,
        .file = {(uint8_t *)data, size},
        .is_valid = true,
    };
    weft_status status = arena_guard(&arena, run, &mock);
    arena_release(&arena);
    *is_valid = mock.is_valid;
    return status;
}
